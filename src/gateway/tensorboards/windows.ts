import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, SlipwayError } from '../../contract/errors';
import { type BoardAddress, boardPages } from '../../contract/tensorboards';
import { textOf } from '../io/http';
import { memoize, memoizeFor } from '../io/memo';
import { mayForward, PortForwardAgent } from '../kubernetes/port-forward';
import { ManagedObjects } from '../managed/objects';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { ask, type IBoardServer, passOn, passOnForFrame } from './pages';

const PORT = 6006;
/** Its pod counts as ready before it has imported TensorFlow. */
const START_MS = 90_000;
const POD_FRESH_MS = 5000;

/**
 * Shows a namespace's TensorBoards through port-forwards. A page under Jupyter's own address could
 * run code in the server, so it gets one only where whoever can change its pod could do that anyway.
 */
export class Windows {
  private readonly finders = new Map<string, () => Promise<IBoardServer>>();
  private readonly key = randomBytes(24).toString('hex');

  constructor(private readonly target: ClusterTarget) {}

  async open(name: string): Promise<BoardAddress> {
    const { client } = this.target;
    await new ManagedObjects(client, 'tensorboard').require(name);
    if (!(await mayForward(client))) {
      throw new SlipwayError(
        'forbidden',
        `This account may not port-forward to pods in "${client.namespace}"; open it from Kubeflow's dashboard, or ask an admin for that right.`
      );
    }
    for (const deadline = Date.now() + START_MS; ; await sleep(500)) {
      try {
        await textOf((await ask(await this.find(name), 'data/environment')).body);
        break;
      } catch (error) {
        if (Date.now() > deadline) {
          throw error;
        }
      }
    }
    return (await this.isNeighbour())
      ? { path: boardPages.cluster(name), port: null }
      : { path: `${this.key}/${name}/`, port: await this.loopbackPort() };
  }

  /** For a page under Jupyter's address. */
  async neighbour(name: string): Promise<IBoardServer> {
    if (!(await this.isNeighbour())) {
      throw new SlipwayError(
        'forbidden',
        "Only a TensorBoard of this server's own namespace is shown here; open it from the Slipway panel."
      );
    }
    return this.find(name);
  }

  private async isNeighbour(): Promise<boolean> {
    return (await this.target.namespace.serverPod()) !== null;
  }

  private find(name: string): Promise<IBoardServer> {
    const { client } = this.target;
    let last: { pod: string; agent: PortForwardAgent } | undefined;
    const locate = async () => {
      const pods = await new ManagedObjects(client, 'tensorboard').pods(name);
      const pod = pods.find(
        ({ metadata, status }) => status?.phase === 'Running' && !metadata?.deletionTimestamp
      )?.metadata?.name;
      if (pod !== last?.pod) {
        last?.agent.destroy();
        last = pod ? { pod, agent: new PortForwardAgent(client, pod, PORT) } : undefined;
      }
      if (!last) {
        throw new SlipwayError(
          'unreachable',
          `The TensorBoard "${name}" has no running pod; see its events.`
        );
      }
      return { url: new URL(`http://localhost:${PORT}/`), agent: last.agent };
    };
    this.finders.set(name, this.finders.get(name) ?? memoizeFor(POD_FRESH_MS, locate));
    return this.finders.get(name)!();
  }

  /** Any user of this machine can connect, so an address must begin with the key. */
  private readonly loopbackPort = memoize(async () => {
    const server = createServer((request, response) => {
      const [, key, name, page] = /^\/(\w+)\/([a-z0-9-]+)\/(.*)$/.exec(request.url!) ?? [];
      const passing =
        key === this.key
          ? this.find(name).then(board =>
              /^(\?|$)/.test(page)
                ? passOnForFrame(board, page, response)
                : passOn(board, page, request, response)
            )
          : Promise.reject(new Error('This address has expired; open the TensorBoard again.'));
      passing.catch((error: unknown) =>
        response.headersSent
          ? response.destroy()
          : response
              .writeHead(key === this.key ? 502 : 403, { 'content-type': 'text/plain' })
              .end(messageOf(error))
      );
    });
    await once(server.listen(0, '127.0.0.1').unref(), 'listening');
    return (server.address() as AddressInfo).port;
  });
}
