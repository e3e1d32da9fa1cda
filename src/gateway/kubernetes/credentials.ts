import { readFile, stat } from 'node:fs/promises';
import type { Agent, RequestOptions } from 'node:https';
import { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { messageOf, SlipwayError } from '../../contract/errors';
import { findContext, type IContext, readContexts } from './contexts';

/** The options that authenticate a request. Tokens rotate, so their files are read each time. */
export class Credentials {
  private loaded: { stamp: string; context: IContext; config: KubeConfig } | null = null;
  private agent: { identity: string; agent: Agent } | null = null;
  private readonly files: string[];

  constructor(
    private readonly env: NodeJS.ProcessEnv,
    private readonly contextName: string
  ) {
    this.files = readContexts(env).files;
  }

  /** Drop what a credential plugin has cached. */
  forget(): void {
    this.loaded = null;
  }

  async options(): Promise<RequestOptions & { headers: Record<string, string> }> {
    try {
      const { context, config } = await this.load();
      const options: RequestOptions & { headers: Record<string, string> } = { headers: {} };
      await config.applyToHTTPSOptions(options);
      const { tokenFile, token } = context.user;
      const bearer = tokenFile ? await readFile(String(tokenFile), 'utf8') : token;
      if (bearer) {
        options.headers.Authorization = `Bearer ${String(bearer).trim()}`;
      }
      return { ...options, agent: this.reuse(options) };
    } catch (error) {
      throw error instanceof SlipwayError
        ? error
        : new SlipwayError(
            'forbidden',
            `The credentials of context "${this.contextName}" cannot be loaded (${messageOf(error).trim().split('\n')[0]}); sign in again, or repair the kubeconfig.`
          );
    }
  }

  private async load() {
    const times = this.files.map(file =>
      stat(file).then(
        ({ mtimeMs, size }) => [mtimeMs, size],
        () => 0
      )
    );
    const stamp = JSON.stringify(await Promise.all(times));
    if (this.loaded?.stamp !== stamp) {
      const context = findContext(this.env, this.contextName);
      const config = new KubeConfig();
      // The library takes plain HTTP, as `kubectl proxy` serves it, only with this flag.
      const plain = context.server.startsWith('http:') && { 'insecure-skip-tls-verify': true };
      config.loadFromString(
        JSON.stringify({
          clusters: [
            { name: 'it', cluster: { ...context.cluster, server: context.server, ...plain } }
          ],
          users: [{ name: 'it', user: context.user }],
          contexts: [{ name: 'it', context: { cluster: 'it', user: 'it' } }],
          'current-context': 'it'
        })
      );
      this.loaded = { stamp, context, config };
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
