import { rm } from 'node:fs/promises';
import path from 'node:path';
import { messageOf } from '../../contract/errors';
import { type PipelinesConnection, PipelinesCredential } from '../../contract/pipelines';
import { TOKEN_PATH } from '../../core/pipelines/pod-default';
import type { IHost } from '../host/host';
import { readText, sha256, unlessMissing, writeAtomically } from '../io/files';
import { readJsonOrNull } from '../io/json';
import type { IEndpoint } from './endpoint';
import { ConnectionFault } from './faults';

const VARIABLES = {
  bearer: 'SLIPWAY_PIPELINES_TOKEN',
  cookie: 'SLIPWAY_PIPELINES_COOKIE'
} as const;

export interface ICredential {
  kind: PipelinesConnection['credential'];
  /** For messages, such as "the token in /var/run/…". */
  label: string;
  /** How the user replaces it. */
  renewal: string;
  value: string;
}

export function headersOf({ kind, value }: ICredential): Record<string, string> {
  return kind === 'none'
    ? {}
    : kind === 'cookie'
      ? { cookie: value }
      : { authorization: `Bearer ${value}` };
}

/** What proves the user to one endpoint. Tokens rotate, so it is read for each request. */
export class PipelinesCredentials {
  /** Named by the endpoint, so that a changed address is never sent the old one's secret. */
  private readonly file: string;

  constructor(
    private readonly host: IHost,
    private readonly endpoint: IEndpoint
  ) {
    this.file = path.join(host.home, 'pipelines-credentials', `${sha256(endpoint.key)}.json`);
  }

  async read(): Promise<ICredential> {
    const { env } = this.host;
    for (const kind of PipelinesCredential.shape.kind.options) {
      const name = VARIABLES[kind];
      if (env[name]?.trim()) {
        return given({ kind, value: env[name] }, `in ${name}`, `set ${name} to a new one`);
      }
    }
    const saved = await this.saved();
    if (saved) {
      return given(saved, 'that was saved', 'give a new one in the Slipway panel');
    }
    const file = env.KF_PIPELINES_SA_TOKEN_PATH || TOKEN_PATH;
    const projected = await readToken(file);
    if (projected) {
      return checked({
        kind: 'projected',
        label: `the token in ${file}`,
        renewal: env.KUBERNETES_SERVICE_HOST
          ? 'restart the notebook server, so that Kubernetes renews it'
          : 'write a new one to that file',
        value: projected
      });
    }
    const own = this.endpoint.accountToken && (await readToken(this.endpoint.accountToken));
    const renewal = 'give a token of your own in the Slipway panel';
    return own
      ? checked({ kind: 'account', label: "the token of this pod's account", renewal, value: own })
      : { kind: 'none', label: file, renewal, value: '' };
  }

  saved(): Promise<PipelinesCredential | null> {
    return readJsonOrNull(this.file, PipelinesCredential);
  }

  async save({ kind, value }: PipelinesCredential): Promise<void> {
    await writeAtomically(this.file, JSON.stringify({ kind, value }), { mode: 0o600 });
  }

  forget(): Promise<void> {
    return rm(this.file, { force: true });
  }
}

/** People paste a whole header as often as its value. */
export function given(
  { kind, value }: PipelinesCredential,
  where: string,
  renewal: string
): ICredential {
  const header = kind === 'cookie' ? /^cookie:\s*/i : /^(authorization:\s*)?(bearer\s+)?/i;
  const label = `the ${kind === 'cookie' ? 'cookie' : 'token'} ${where}`;
  return checked({ kind, label, renewal, value: value.trim().replace(header, '') });
}

function checked(credential: ICredential): ICredential {
  const { kind, label, value } = credential;
  const [form, wanted] =
    kind === 'cookie'
      ? [/^[!-<>-~]+=[ -~]+$/, 'name=value on one line, such as oauth2_proxy_kubeflow=…']
      : [/^[!-~]+$/, 'the token alone, with no spaces or line breaks'];
  if (!form.test(value)) {
    throw new ConnectionFault(
      'settings',
      `Kubeflow Pipelines cannot be sent ${label}; give ${wanted}.`
    );
  }
  return credential;
}

async function readToken(file: string): Promise<string | undefined> {
  try {
    return (await unlessMissing(readText(file)))?.trim();
  } catch (error) {
    throw new ConnectionFault(
      'settings',
      `The token file ${file} cannot be read (${messageOf(error)}); correct its rights, or KF_PIPELINES_SA_TOKEN_PATH.`
    );
  }
}
