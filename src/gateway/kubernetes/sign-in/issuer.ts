import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { SlipwayError } from '../../../contract/errors';
import { send, textOf } from '../../io/http';
import { type IAsking, SourceError } from './source';

const SILENCE_MS = 10_000;
const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';

const Discovery = z.object({
  token_endpoint: z.url(),
  device_authorization_endpoint: z.url().optional().catch(undefined)
});
const Tokens = z.object({ id_token: z.string().min(1), refresh_token: z.string().nullish() });
export type Tokens = z.infer<typeof Tokens>;
const DeviceCode = z.object({
  device_code: z.string(),
  user_code: z.string(),
  verification_uri: z.string(),
  verification_uri_complete: z.string().nullish(),
  interval: z.coerce.number().positive().catch(5)
});

type Reply = Record<string, unknown>;

/** An OpenID Connect issuer, as the `oidc` auth-provider of a kubeconfig names it. */
export class Issuer {
  private constructor(
    private readonly config: Record<string, string>,
    private readonly signal: AbortSignal,
    private readonly endpoints: z.infer<typeof Discovery>
  ) {}

  static async discover(config: Record<string, string>, signal: AbortSignal): Promise<Issuer> {
    const url = `${config['idp-issuer-url']}`.replace(/\/?$/, '/.well-known/openid-configuration');
    const found = URL.canParse(url) && Discovery.safeParse(await ask(config, url, signal)).data;
    if (!found) {
      throw new SourceError('does not describe itself', {
        fix: 'check idp-issuer-url in the kubeconfig'
      });
    }
    return new Issuer(config, signal, found);
  }

  get offersDeviceCode(): boolean {
    return Boolean(this.endpoints.device_authorization_endpoint);
  }

  /** The issuer's name for its refusal, where it gives no tokens. */
  async refresh(refresh_token: string): Promise<Tokens | string> {
    const form = { grant_type: 'refresh_token', refresh_token };
    return tokensIn(await this.post(this.endpoints.token_endpoint, form));
  }

  /** The user confirms a code in any browser. */
  async byDeviceCode({ show }: IAsking): Promise<Tokens | string> {
    const scopes = ['openid', 'offline_access', ...(this.config['extra-scopes'] ?? '').split(',')];
    const scope = [...new Set(scopes.filter(Boolean))].join(' ');
    const reply = await this.post(this.endpoints.device_authorization_endpoint!, { scope });
    const code = DeviceCode.safeParse(reply).data;
    if (!code) {
      return refusalIn(reply);
    }
    const link = code.verification_uri_complete ?? code.verification_uri;
    show(`Open ${link} and confirm the code ${code.user_code}\n`);
    for (let seconds = code.interval; ;) {
      await sleep(seconds * 1000, undefined, { signal: this.signal });
      const form = { grant_type: DEVICE_GRANT, device_code: code.device_code };
      const answer = tokensIn(await this.post(this.endpoints.token_endpoint, form));
      if (answer === 'slow_down') {
        seconds += 5;
      } else if (answer !== 'authorization_pending') {
        return answer;
      }
    }
  }

  /** Issuers differ in where they take the client's secret. */
  private async post(url: string, form: Record<string, string>): Promise<Reply> {
    const { config, signal } = this;
    const { 'client-id': client_id, 'client-secret': client_secret } = config;
    if (!client_secret) {
      return ask(config, url, signal, { ...form, client_id });
    }
    const auth = [client_id, client_secret].map(encodeURIComponent).join(':');
    const reply = await ask(config, url, signal, { ...form, client_id }, auth);
    return ['invalid_client', 'invalid_request'].includes(String(reply.error))
      ? ask(config, url, signal, { ...form, client_id, client_secret })
      : reply;
  }
}

function tokensIn(reply: Reply): Tokens | string {
  return Tokens.safeParse(reply).data ?? refusalIn(reply);
}

function refusalIn({ error }: Reply): string {
  return typeof error === 'string' && /^\w{1,40}$/.test(error) ? error : 'no ID token';
}

async function ask(
  config: Record<string, string>,
  url: string,
  signal: AbortSignal,
  form?: Record<string, string>,
  auth?: string
): Promise<Reply> {
  const { 'idp-certificate-authority': file, 'idp-certificate-authority-data': data } = config;
  const ca = data ? Buffer.from(data, 'base64') : file ? await readFile(file) : undefined;
  let status: number, text: string;
  try {
    const reply = await send(new URL(url), {
      method: form ? 'POST' : 'GET',
      headers: {
        accept: 'application/json',
        ...(form && { 'content-type': 'application/x-www-form-urlencoded' })
      },
      body: form && Buffer.from(String(new URLSearchParams(form))),
      auth,
      ca,
      signal,
      silenceMs: SILENCE_MS,
      explain: fault => new SlipwayError('unreachable', fault)
    });
    [status, text] = [reply.status, await textOf(reply.body)];
  } catch (error) {
    throw away((error as Error).message);
  }
  if (status >= 500 || status === 429) {
    throw away(`HTTP ${status}`);
  }
  try {
    return { ...JSON.parse(text) };
  } catch {
    return {};
  }
}

function away(fault: string): SourceError {
  const fix = /certificate/i.test(fault)
    ? 'give its CA as idp-certificate-authority in the kubeconfig'
    : 'check the network or VPN';
  return new SourceError(`cannot be reached (${fault})`, { fix, kind: 'outage' });
}
