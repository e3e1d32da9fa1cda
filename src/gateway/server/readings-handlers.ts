import type { readingsOperations } from '../../contract/readings';
import { readSettings } from '../host/settings';
import { prometheusReadings } from '../prometheus/pod-readings';
import { NamespaceReader } from '../readings/namespace';
import { ownPodIn, reservedGpus } from '../readings/own-pod';
import { Rounds } from '../readings/rounds';
import { samplesFolder } from '../readings/sample-file';
import { ServerSampler } from '../readings/server';
import { StepPods } from '../readings/step-pods';
import type { ClusterTarget } from '../targets/cluster/cluster';
import type { Handlers } from './handlers';
import type { Session } from './session';

export function readingsHandlers(
  session: Session
): Pick<Handlers, keyof typeof readingsOperations> {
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
    runningPods: () => session.runningPods(),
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
