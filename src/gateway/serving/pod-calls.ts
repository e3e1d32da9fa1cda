import type { V1Pod } from '@kubernetes/client-node';
import { messageOf, SlipwayError } from '../../contract/errors';
import type { ModelAnswer } from '../../contract/serving';
import { isAnswering, isPredictor, RUNTIME_CONTAINER } from '../../core/serving/kind';
import { protocolOf } from '../../core/serving/protocol';
import { versionWarning } from '../../core/serving/runtime-log';
import type { IService } from '../../core/serving/service';
import { send, startOf, textOf } from '../io/http';
import { tolerating } from '../kubernetes/client';
import { mayForward, PortForwardAgent } from '../kubernetes/port-forward';
import type { ManagedObjects } from '../managed/objects';

const DEFAULT_PORT = 8080;
const PATIENCE_MS = 60_000;
const LONGEST_ANSWER = 1 << 18;
const LOG_START_BYTES = 1 << 16;

/** It goes through the API server to the pod itself, which works from anywhere and passes no mesh. */
export async function predict(
  objects: ManagedObjects<IService>,
  name: string,
  body: string
): Promise<ModelAnswer> {
  try {
    JSON.parse(body);
  } catch (error) {
    throw new SlipwayError('invalid', `The request is not JSON (${messageOf(error)}); correct it.`);
  }
  const { object, pods } = await objects.see(name);
  const entrance = object.spec.transformer ? 'transformer' : 'predictor';
  const pod = pods.findLast(
    one => isAnswering(one) && (one.metadata?.labels?.component ?? 'predictor') === entrance
  );
  if (!pod) {
    throw new SlipwayError(
      'conflict',
      `No replica of "${name}" is ready; wait for one or, if it has scaled to zero, raise its minimum to 1.`
    );
  }
  const { client } = objects;
  if (!(await mayForward(client))) {
    throw new SlipwayError(
      'forbidden',
      `This account may not port-forward to pods in "${client.namespace}"; ask for that right, or call the model's URL yourself.`
    );
  }
  const port = portOf(pod);
  const agent = new PortForwardAgent(client, pod.metadata!.name!, port);
  try {
    const began = performance.now();
    const reply = await send(new URL(`http://localhost:${port}`), {
      agent,
      method: 'POST',
      path: protocolOf(object).path,
      headers: { 'content-type': 'application/json' },
      body: Buffer.from(body),
      silenceMs: PATIENCE_MS,
      explain: fault =>
        new SlipwayError('unreachable', `"${name}" did not answer (${fault}); see its log.`)
    });
    const answer = await startOf(reply.body, LONGEST_ANSWER + 1);
    return {
      status: reply.status,
      body: answer.subarray(0, LONGEST_ANSWER).toString(),
      isCut: answer.length > LONGEST_ANSWER,
      milliseconds: Math.round(performance.now() - began)
    };
  } finally {
    agent.destroy();
  }
}

function portOf({ spec }: V1Pod): number {
  const { ports = [] } =
    spec!.containers.find(({ name }) => name === RUNTIME_CONTAINER) ?? spec!.containers[0];
  return ports.find(({ name }) => !/grpc|h2c/.test(name ?? ''))?.containerPort ?? DEFAULT_PORT;
}

/** What the newest replica's runtime doubted as it loaded the model. */
export async function loadWarnings(
  objects: ManagedObjects<IService>,
  name: string
): Promise<string[]> {
  const { client } = objects;
  const pod = (await objects.see(name)).pods.findLast(one => isPredictor(one) && isAnswering(one));
  const query = { container: RUNTIME_CONTAINER, limitBytes: String(LOG_START_BYTES) };
  const log =
    pod &&
    (await tolerating(
      [400, 403, 404],
      client.stream('GET', `${client.path('pods', pod.metadata!.name)}/log`, { query })
    ));
  const warning = log && versionWarning(await textOf(log));
  return warning ? [warning] : [];
}
