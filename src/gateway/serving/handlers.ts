import { SlipwayError } from '../../contract/errors';
import type { ServingCompute } from '../../contract/notebook';
import type { servingOperations } from '../../contract/serving';
import { describeService } from '../../core/serving/describe';
import { likelyFormats, whyUnservable } from '../../core/serving/formats';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import { modelOfArtifact } from './model';
import { loadWarnings, predict } from './pod-calls';
import { settleCompute } from './profile';
import { type IProposal, Services } from './services';
import { readTraffic } from './traffic';

const LIBRARIES = /^(scikit.learn|xgboost|lightgbm|torch|tensorflow|transformers|onnx)$/i;

export function servingHandlers(session: Session): HandlersOf<typeof servingOperations> {
  const { cluster, host } = session;
  const services = () => new Services(cluster.require());
  const settle = (compute: ServingCompute) =>
    settleCompute(host, compute, async () => cluster.require().client);
  return {
    models: async () => cluster.view().managed.list('inferenceservice', describeService),
    async modelOffer({ id }) {
      const found = await session.library().find(id);
      const [{ shape }, origin] = await Promise.all([modelOfArtifact(found), found.origin()]);
      const formats = likelyFormats(shape);
      const used = Object.entries(origin?.packages ?? {}).filter(([name]) => LIBRARIES.test(name));
      return {
        formats,
        problem: formats.length ? null : whyUnservable(shape),
        libraries: Object.fromEntries(used)
      };
    },
    async deploy({ artifact, replace, dryRun, ...deployment }) {
      const own = services();
      const wanted = { ...deployment, compute: await settle(deployment.compute) };
      const model = await modelOfArtifact(await session.library().find(artifact));
      return carryOut(await own.propose(wanted, model, replace), dryRun);
    },
    async updateModel({ name, dryRun, compute, ...replicas }) {
      const change = { ...replicas, compute: compute && (await settle(compute)) };
      return carryOut(await services().proposeChange(name, change), dryRun);
    },
    async startModel({ name }) {
      await services().start(name);
      return {};
    },
    deleteModel: async ({ name }) => ({ notes: await services().delete(name) }),
    modelWarnings: async ({ name }) => ({ notes: await loadWarnings(services().objects, name) }),
    predict: async ({ name, body }) => predict(services().objects, name, body),
    modelTraffic: async ({ name, seconds }) =>
      readTraffic(host, cluster.require().client.namespace, name, seconds)
  };
}

async function carryOut({ room, notes, apply }: IProposal, dryRun: boolean) {
  if (room && room.verdict !== 'fits') {
    throw new SlipwayError(room.verdict === 'busy' ? 'conflict' : 'invalid', room.message!);
  }
  await (dryRun ? undefined : apply());
  return { notes, unchecked: room?.unchecked ?? [] };
}
