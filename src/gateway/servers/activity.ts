import { setTimeout as sleep } from 'node:timers/promises';
import type { V1Pod } from '@kubernetes/client-node';
import pLimit from 'p-limit';
import * as z from 'zod';
import { serverPath } from '../../core/servers/types';
import { send, textOf } from '../io/http';
import type { KubernetesClient } from '../kubernetes/client';
import { PortForwardAgent } from '../kubernetes/port-forward';

const JUPYTER_PORT = 8888;
const FRESH_MS = 60_000;
const SILENCE_MS = 3000;
/** A list waits so long for the first answers. Later ones come with the next list. */
const PATIENCE_MS = 1500;
const MOST_BYTES = 1 << 20;

const Status = z.object({ last_activity: z.string() });
const Kernels = z.array(z.object({ execution_state: z.string().optional() }));

/** Asks Jupyter servers when they were last used. The controller records that only where it culls. */
export class Activity {
  private readonly answers = new Map<string, { askedAt: number; time: number | null }>();
  private readonly limit = pLimit(4);

  constructor(private readonly client: KubernetesClient) {}

  /** By name. One that wants a token, or does not answer, is left out. */
  async of(servers: { name: string; pod: V1Pod }[]): Promise<Map<string, number>> {
    const { answers } = this;
    const uidOf = ({ pod }: (typeof servers)[number]) => pod.metadata!.uid!;
    const wanted = new Set(servers.map(uidOf));
    [...answers.keys()].forEach(uid => wanted.has(uid) || answers.delete(uid));
    const asking = servers.flatMap(server => {
      const answer = answers.get(uidOf(server)) ?? { askedAt: 0, time: null };
      // One that has only just started does not listen yet.
      if (Date.now() - answer.askedAt < (answer.time ? FRESH_MS : FRESH_MS / 4)) {
        return [];
      }
      answers.set(uidOf(server), Object.assign(answer, { askedAt: Date.now() }));
      return this.limit(async () => {
        answer.time = await this.ask(server.name, server.pod).catch(() => null);
      });
    });
    await Promise.race([Promise.all(asking), sleep(PATIENCE_MS)]);
    return new Map(
      servers.flatMap(server => {
        const time = answers.get(uidOf(server))?.time;
        return time ? [[server.name, time]] : [];
      })
    );
  }

  private async ask(name: string, pod: V1Pod): Promise<number | null> {
    const agent = new PortForwardAgent(this.client, pod.metadata!.name!, JUPYTER_PORT);
    const get = async (route: string): Promise<unknown> => {
      const { headers, body } = await send(new URL('http://localhost'), {
        agent,
        path: `${serverPath(this.client.namespace, name)}api/${route}?no_track_activity=1`,
        silenceMs: SILENCE_MS,
        explain: fault => new Error(fault)
      });
      return Number(headers['content-length']) <= MOST_BYTES && JSON.parse(await textOf(body));
    };
    try {
      const { last_activity } = Status.parse(await get('status'));
      // A cell that prints nothing leaves no trace of activity.
      const isBusy = Kernels.parse(await get('kernels')).some(
        one => one.execution_state === 'busy'
      );
      return isBusy ? Date.now() : Date.parse(last_activity) || null;
    } finally {
      agent.destroy();
    }
  }
}
