import { URLExt } from '@jupyterlab/coreutils';
import { ServerConnection } from '@jupyterlab/services';
import type { TranslationBundle } from '@jupyterlab/translation';
import { Problem, SlipwayError } from '../../contract/errors';
import { LIMITS } from '../../contract/limits';
import {
  type OperationName,
  operations,
  type Output,
  type Request,
  ROUTE_PREFIX,
  streams
} from '../../contract/operations';

const RETRY_PAUSES_MS = [300, 1000, 3000];

interface IRoute {
  method: string;
  path: string;
}

/** The request got no answer from the gateway, so it may or may not have been carried out. */
class NoAnswer extends SlipwayError {}

/** The one door to the server. */
export class Client {
  constructor(
    private readonly settings: ServerConnection.ISettings,
    private readonly trans: TranslationBundle
  ) {}

  async call<N extends OperationName>(name: N, input: Request<N>): Promise<Output<N>> {
    const operation = operations[name];
    for (let tries = 0; ; tries += 1) {
      try {
        const reply = await (await this.send(operation, input)).json();
        return operation.output.parse(reply) as Output<N>;
      } catch (error) {
        const pause = RETRY_PAUSES_MS.at(tries);
        if (pause && error instanceof SlipwayError && error.code === 'asleep' && name !== 'wake') {
          await this.call('wake', { store: true });
        } else if (pause && error instanceof NoAnswer && 'requestId' in input) {
          await new Promise(resolve => setTimeout(resolve, pause));
        } else {
          throw error;
        }
      }
    }
  }

  events(listener: string, signal: AbortSignal): Promise<Response> {
    return this.send(streams.events, { listener }, signal);
  }

  fileUrl(id: string, name: string, step: string): string {
    return this.linkTo(streams.file, { id, name, step });
  }

  artifactUrl(id: string, file?: string): string {
    return this.linkTo(streams.artifact, { id, file });
  }

  private linkTo(route: IRoute, input: object): string {
    // A plain link cannot send the header that Jupyter asks of cookie-authenticated requests.
    const xsrf = /(?:^|; )_xsrf=([^;]*)/.exec(document.cookie)?.[1];
    return this.locate(route, { ...input, ...(xsrf && { _xsrf: xsrf }) }).url;
  }

  private locate({ method, path }: IRoute, input: object): { url: string; body?: string } {
    const fields = Object.fromEntries(
      Object.entries(input).filter(([, value]) => value !== undefined)
    );
    const route = path.replace(/:(\w+)/g, (_, name: string) => {
      const value = encodeURIComponent(String(fields[name]));
      delete fields[name];
      return value;
    });
    const url = URLExt.join(this.settings.baseUrl, ROUTE_PREFIX, route);
    const query = String(
      new URLSearchParams(method === 'POST' ? {} : (fields as Record<string, string>))
    );
    return {
      url: query ? `${url}?${query}` : url,
      body: method === 'POST' ? JSON.stringify(fields) : undefined
    };
  }

  private async send(route: IRoute, input: object, signal?: AbortSignal): Promise<Response> {
    const { trans } = this;
    const { url, body } = this.locate(route, input);
    if (body && body.length > LIMITS.requestBytes) {
      throw new SlipwayError(
        'invalid',
        trans.__(
          "The request has more than %1 MB, which is the limit; clear the notebook's outputs, or send less.",
          LIMITS.requestBytes / 1e6
        )
      );
    }
    const response = await ServerConnection.makeRequest(
      url,
      { method: route.method, body, signal },
      this.settings
    ).catch(() => {
      throw new NoAnswer(
        'unreachable',
        trans.__('The Jupyter server does not answer; runs go on without it.')
      );
    });
    if (response.ok) {
      return response;
    }
    const problem = Problem.safeParse(await response.json().catch(() => null)).data;
    if (problem) {
      const died = response.status === 503 && problem.code === 'unreachable';
      throw new (died ? NoAnswer : SlipwayError)(problem.code, problem.message);
    }
    if (response.status === 404) {
      throw new SlipwayError(
        'gateway-missing',
        trans.__(
          'The server half of Slipway is not loaded; run "jupyter server extension enable jupyterlab_slipway" and restart JupyterLab.'
        )
      );
    }
    throw response.status < 500
      ? new SlipwayError(
          'forbidden',
          trans.__(
            'The Jupyter server refused the request (%1); reload the page and sign in again.',
            response.status
          )
        )
      : new NoAnswer(
          'unreachable',
          trans.__('The Jupyter server answered with status %1; try again.', response.status)
        );
  }
}
