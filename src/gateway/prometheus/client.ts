import { SlipwayError } from '../../contract/errors';
import type { Window } from '../../contract/usage';
import { Answer, figureOf, type ISeries, valuesIn } from '../../core/prometheus/answers';
import { tryJson } from '../../core/text/json';
import type { IHost } from '../host/host';
import { readSettings } from '../host/settings';
import { type Chunks, send, startOf } from '../io/http';
import { findEndpoint, type IEndpoint } from './endpoint';
import { explainNetwork, explainReply } from './refusals';

const DEADLINE_MS = 15_000;
const MOST_MIB = 8;
/** Proxies refuse long addresses, and some refuse a POST, so each is used only where it must be. */
const LONGEST_GET = 6000;

/** Null when none is configured. It contacts nothing. */
export async function openPrometheus(host: IHost): Promise<Prometheus | null> {
  const endpoint = await findEndpoint(await readSettings(host), host.env);
  return endpoint && new Prometheus(endpoint);
}

/** The query API of Prometheus. Redirects are not followed, so credentials go nowhere else. */
export class Prometheus {
  readonly address: string;

  constructor(
    private readonly endpoint: IEndpoint,
    private readonly deadlineMs = DEADLINE_MS
  ) {
    this.address = endpoint.address;
  }

  async instant(query: string): Promise<{ labels: ISeries['labels']; value: number | null }[]> {
    const result = await this.ask('query', { query });
    return result.map(({ metric, value }) => ({ labels: metric, value: figureOf(value) }));
  }

  /** The query's value at the end of each interval. */
  async range(query: string, window: Window): Promise<ISeries[]> {
    const { start, step, count } = window;
    const result = await this.ask('query_range', {
      query,
      start: String((start + step) / 1000),
      end: String((start + step * count) / 1000),
      step: String(step / 1000)
    });
    return result.map(({ metric, values = [] }) => ({
      labels: metric,
      values: valuesIn(window, values)
    }));
  }

  private async ask(route: string, fields: Record<string, string>) {
    const { endpoint, deadlineMs } = this;
    const form = String(new URLSearchParams({ ...fields, timeout: String(deadlineMs / 1000) }));
    const isLong = form.length > LONGEST_GET;
    const authorization = await endpoint.authorization();
    const signal = AbortSignal.timeout(deadlineMs);
    const reply = await send(
      new URL(`${this.address}/api/v1/${route}${isLong ? '' : `?${form}`}`),
      {
        method: isLong ? 'POST' : 'GET',
        headers: {
          accept: 'application/json',
          ...(authorization && { authorization }),
          ...(isLong && { 'content-type': 'application/x-www-form-urlencoded' })
        },
        body: isLong ? Buffer.from(form) : undefined,
        ca: endpoint.ca,
        signal,
        silenceMs: deadlineMs,
        explain: fault =>
          explainNetwork(
            endpoint,
            signal.aborted ? `no answer within ${deadlineMs / 1000} s` : fault
          )
      }
    );
    const answer = Answer.safeParse(tryJson(await this.bounded(reply.body))).data;
    if (answer?.status !== 'success') {
      throw explainReply(endpoint, reply, Boolean(authorization), answer?.error);
    }
    return answer.data.result;
  }

  private async bounded(body: Chunks): Promise<string> {
    const most = MOST_MIB * 2 ** 20;
    const bytes = await startOf(body, most + 1);
    if (bytes.length > most) {
      throw new SlipwayError(
        'invalid',
        `${this.address} answered with more than ${MOST_MIB} MiB; check the address in ${this.endpoint.source}.`
      );
    }
    return bytes.toString();
  }
}
