import { stat } from 'node:fs/promises';
import type { Agent, RequestOptions } from 'node:https';
import type { KubeConfig } from '@kubernetes/client-node';
import { messageOf, NotSignedIn, SlipwayError } from '../../contract/errors';
import { readText } from '../io/files';
import { findContext, type IContext, readContexts } from './contexts';
import type { Login } from './sign-in/login';
import { logins } from './sign-in/logins';
import type { IGrant } from './sign-in/source';
import { sourceOf } from './sign-in/sources';

export type IAuthenticated = RequestOptions & { headers: Record<string, string> };

export interface ICredentials {
  options(): Promise<IAuthenticated>;
  /** The cluster has answered these options, or else the latest, with 401. */
  forget(used?: IAuthenticated): void;
  /** It has not. */
  confirm?(used: IAuthenticated): void;
  /** Wait for the credential plugin, however long the user takes. */
  signIn?(anew: boolean): Promise<void>;
}

/** The options that authenticate a request. Tokens rotate, so their files are read each time. */
export class Credentials implements ICredentials {
  private loaded: {
    stamp: string;
    context: IContext;
    config: KubeConfig;
    login: Login | null;
  } | null = null;
  private agent: { identity: string; agent: Agent } | null = null;
  private readonly grants = new WeakMap<IAuthenticated, IGrant>();
  private readonly files: string[];

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly contextName: string
  ) {
    this.files = readContexts(env).files;
  }

  forget(used?: IAuthenticated): void {
    if (this.loaded?.login) {
      this.loaded.login.reject(used && this.grants.get(used));
    } else {
      this.loaded = null;
    }
  }

  confirm(used: IAuthenticated): void {
    const grant = this.grants.get(used);
    if (grant) {
      this.loaded?.login?.accept(grant);
    }
  }

  async signIn(anew: boolean): Promise<void> {
    const { login, context } = await this.explained(this.load());
    if (await login?.signIn(anew)) {
      await logins.noteSignIn(context);
    }
  }

  options(): Promise<IAuthenticated> {
    return this.explained(this.authenticate());
  }

  private async authenticate(): Promise<IAuthenticated> {
    const { context, config, login } = await this.load();
    const grant = await login?.get();
    const options: IAuthenticated = {
      headers: {},
      ...(grant?.cert && { cert: grant.cert, key: grant.key })
    };
    await config.applyToHTTPSOptions(options);
    const { tokenFile, token } = context.user;
    const bearer = tokenFile ? await readText(String(tokenFile)) : token || grant?.token;
    if (bearer) {
      options.headers.Authorization = `Bearer ${this.tokenIn(String(bearer))}`;
    }
    options.agent = this.reuse(options);
    if (grant) {
      this.grants.set(options, grant);
    }
    return options;
  }

  /** People paste one with its header's word, or wrapped by their terminal. */
  private tokenIn(saved: string): string {
    const token = saved.trim().replace(/^Bearer\s+/i, '');
    if (/[^ -~]/.test(token)) {
      throw new SlipwayError(
        'forbidden',
        `The token of context "${this.contextName}" holds a line break or a character that no token has; save it alone, on one line.`
      );
    }
    return token;
  }

  private explained<T>(work: Promise<T>): Promise<T> {
    return work.catch((error: unknown) => {
      if (error instanceof SlipwayError) {
        const isKept = error.code !== 'forbidden' || error instanceof NotSignedIn;
        throw isKept ? error : new NotSignedIn(error.message);
      }
      throw new NotSignedIn(
        `The credentials of context "${this.contextName}" cannot be loaded (${messageOf(error).trim().split('\n')[0]}); sign in again, or repair the kubeconfig.`
      );
    });
  }

  private async load() {
    // Loaded on demand: it takes longer than all else of a command, and a local run has no use for it.
    const library = await import('@kubernetes/client-node/dist/config.js');
    const times = this.files.map(file =>
      stat(file).then(
        ({ mtimeMs, size }) => [mtimeMs, size],
        () => 0
      )
    );
    const stamp = JSON.stringify(await Promise.all(times));
    if (this.loaded?.stamp !== stamp) {
      const context = findContext(this.env, this.contextName);
      const source = sourceOf(context, this.env);
      // The library would run plugins itself, unseen and for each request that is waiting.
      const provider = source ? undefined : context.user['auth-provider'];
      const user = { ...context.user, exec: undefined, 'auth-provider': provider };
      const config = new library.KubeConfig();
      // The library takes plain HTTP, as `kubectl proxy` serves it, only with this flag.
      const plain = context.server.startsWith('http:') && { 'insecure-skip-tls-verify': true };
      config.loadFromString(
        JSON.stringify({
          clusters: [
            { name: 'it', cluster: { ...context.cluster, server: context.server, ...plain } }
          ],
          users: [{ name: 'it', user }],
          contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
          'current-context': 'it'
        })
      );
      if (!source) {
        logins.release(context.name);
      }
      this.loaded = { stamp, context, config, login: source && logins.of(context, source) };
    }
    return this.loaded;
  }

  /** The library makes a new agent for each request, which costs a TLS handshake each time. */
  private reuse(options: RequestOptions): Agent {
    const identity = [options.ca, options.cert, options.rejectUnauthorized].join('\0');
    if (this.agent?.identity !== identity) {
      this.agent = { identity, agent: Object.assign(options.agent as Agent, { keepAlive: true }) };
    }
    return this.agent.agent;
  }
}
