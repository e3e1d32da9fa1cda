import http from 'node:http';
import https from 'node:https';
import { rootCertificates } from 'node:tls';
import { SlipwayError } from '../../contract/errors';
import type { IRemoteLogin } from '../../core/burst/definition';
import type { Chunks } from '../io/http';
import { type ICall, KubernetesClient, KubernetesError } from '../kubernetes/client';
import { isAboutCertificate, untrusted } from './certificate';

/** A cluster that a Secret leads to. Its refusals say what to change in that Secret. */
export class RemoteClient extends KubernetesClient {
  constructor(
    private readonly secret: string,
    { server, namespace, token, ca, insecure }: IRemoteLogin
  ) {
    const agent = server.startsWith('https:')
      ? new https.Agent({
          keepAlive: true,
          ca: ca && [...rootCertificates, ca],
          rejectUnauthorized: !insecure
        })
      : new http.Agent({ keepAlive: true });
    const cluster = { 'insecure-skip-tls-verify': insecure };
    super({}, { name: secret, namespace, server, cluster, user: {} }, namespace, {
      options: async () => ({ agent, headers: { Authorization: `Bearer ${token}` } }),
      forget: () => undefined
    });
  }

  override async stream(method: string, path: string, call?: ICall): Promise<Chunks> {
    try {
      return await super.stream(method, path, call, false);
    } catch (error) {
      const keys = { ca: 'remote-ca', insecure: 'remote-insecure' };
      throw isAboutCertificate(error)
        ? await untrusted(this.server, error, this.secret, keys)
        : error;
    }
  }

  override refusal(status: number, detail: string): KubernetesError {
    const general = super.refusal(status, detail);
    const say = (message: string) => new KubernetesError(status, detail, general.code, message);
    const where = `The cluster at ${this.server.origin}`;
    const denied = /cannot (\w+) resource "(.*?)"/.exec(detail);
    if (status === 401) {
      return say(
        `${where} does not accept the token of the target "${this.secret}", which may have expired or been revoked; put a new one in its Secret as "remote-token".`
      );
    }
    if (status === 403 && denied) {
      return say(
        `The token of the target "${this.secret}" may not ${denied[1]} ${denied[2]} in namespace "${this.namespace}"; check "remote-namespace" in its Secret, or ask that cluster's admin for the right.`
      );
    }
    return status === 404 && detail.startsWith('namespaces ')
      ? say(
          `${where} has no namespace "${this.namespace}"; correct "remote-namespace" in the Secret "${this.secret}".`
        )
      : general;
  }

  protected override unreachable(cause: string): SlipwayError {
    return new SlipwayError(
      'unreachable',
      `The cluster at ${this.server.origin} cannot be reached (${cause}); check the network, and "remote-host" in the Secret "${this.secret}".`
    );
  }
}
