import type { readingsOperations } from '../../contract/readings';
import { readSettings } from '../host/settings';
import { prometheusReadings } from '../prometheus/pod-readings';
import type { HandlersOf } from '../server/handlers-of';
import type { Session } from '../server/session';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { NamespaceReader } from './namespace';
import { ownPodIn, reservedGpus } from './own-pod';
import { Rounds } from './rounds';
import { samplesFolder } from './sample-file';
import { ServerSampler } from './server';
import { StepPods } from './step-pods';

export function readingsHandlers(session: Session): HandlersOf<typeof readingsOperations> {
  const connected = () => session.cluster.current?.target;
  const server = new ServerSampler({
    env: session.host.env,
    root: session.root,
    reservedGpus: () => reservedGpus(connected())
  });
  let current: { target: ClusterTarget | undefined; rounds: Rounds } | undefined;
  return {
    serverUsage: async () => (await server.sample()).usage,
    async podReadings() {
      const target = connected();
      if (!current || current.target !== target) {
        current = { target, rounds: roundsOf(session, server, target) };
      }
      return current.rounds.readings();
    }
  };
}

function roundsOf(session: Session, sampler: ServerSampler, target?: ClusterTarget): Rounds {
  const { host } = session;
  const folder = samplesFolder(host.home, target?.client);
  const server = () => sampler.sample();
  if (!target) {
    return new Rounds({ folder, server, namespace: null });
  }
  const { client } = target;
  const namespace = {
    runningPods: async () => session.cluster.view().runningPods(),
    steps: new StepPods(() => target.store()),
    ownPod: ownPodIn(target),
    reader: new NamespaceReader({
      client,
      folder,
      samplePods: async () => (await readSettings(host)).samplePods,
      prometheus: () => prometheusReadings(host, client.namespace)
    })
  };
  return new Rounds({ folder, server, namespace });
}
