import type { TargetKey } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import { AccessMode } from '../../contract/volumes';
import { isDnsLabel } from '../kubernetes/names';

const DAY_MS = 24 * 3600_000;
const CERTIFICATE = /-----BEGIN CERTIFICATE-----([^-]+)-----END CERTIFICATE-----/g;
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\]|0\.0\.0\.0)$/;

export interface ITrust {
  /** PEM. */
  ca?: string;
  insecure: boolean;
}

export interface IRemoteLogin extends ITrust {
  server: string;
  namespace: string;
  token: string;
}

/** The S3 server through which inputs and results pass. */
export interface IExchangeAddress extends ITrust {
  uri: string;
  endpoint: string;
  /** As the other cluster's pods reach it. */
  remoteEndpoint: string;
  region: string;
  accessKey: string;
  secretKey: string;
  sessionToken?: string;
}

export interface ITargetOptions {
  defaultImage: string;
  accessMode: string;
  storageClass: string;
  /** Null leaves the user id to Slipway, or to OpenShift. */
  user: number | null;
  keepInputsMs: number;
}

export const DEFAULT_OPTIONS: ITargetOptions = {
  defaultImage: '',
  accessMode: 'ReadWriteMany',
  storageClass: '',
  user: null,
  keepInputsMs: 7 * DAY_MS
};

export type TargetValues = Partial<Record<string, string>>;

/** Whether a Secret is meant as a target, complete or not. */
export function isTarget(values: TargetValues): boolean {
  return ['remote-host', 'remote-token', 'remote-namespace'].some(key => key in values);
}

/** Reads a target's Secret. A refusal names the key, and never quotes a credential. */
export class TargetSecret {
  constructor(
    private readonly name: string,
    private readonly values: TargetValues
  ) {}

  /** `namespace` is that of the Secret itself. */
  login(namespace: string): IRemoteLogin {
    const server = this.address('remote-host', "the other cluster's API server");
    // A token that was wrapped or pasted from a header is still that token.
    const token = this.required('remote-token', 'the token of a service account there')
      .replace(/^Bearer\s+/i, '')
      .replace(/\s/g, '');
    if (!/^[!-~]+$/.test(token)) {
      throw this.wrong('remote-token', 'holds characters that no token has', 'paste it again');
    }
    const remote = this.text('remote-namespace') || namespace;
    if (!isDnsLabel(remote) || remote.length > 63) {
      throw this.wrong('remote-namespace', `is "${remote}"`, "give a namespace's name");
    }
    return { server, namespace: remote, token, ...this.trust('remote-ca', 'remote-insecure') };
  }

  hasStoreKeys(): boolean {
    return Boolean(this.text('minio-accesskey') || this.text('minio-secretkey'));
  }

  /** `keys` are Kubeflow's own, for a Secret that has none. */
  exchange(keys?: { accessKey: string; secretKey: string } | null): IExchangeAddress {
    const both = 'an S3 server that both clusters reach';
    const apart = this.text('minio-remote-url') && this.address('minio-remote-url', both);
    const endpoint =
      apart && !this.text('minio-url')
        ? 'http://minio-service.kubeflow:9000'
        : this.address('minio-url', both);
    const remoteEndpoint = apart || endpoint;
    if (LOOPBACK.test(new URL(remoteEndpoint).hostname)) {
      throw this.wrong(
        apart ? 'minio-remote-url' : 'minio-url',
        `is ${remoteEndpoint}, which in a pod is that pod itself`,
        'give the address that the other cluster reaches as "minio-remote-url"'
      );
    }
    const bucket = this.text('minio-bucket') || 'mlpipeline';
    if (!/^[\w.-]+$/.test(bucket)) {
      throw this.wrong('minio-bucket', `is "${bucket}"`, "give a bucket's name alone");
    }
    const folders = (this.text('minio-job-folder') || 'jobs').split('/').filter(Boolean);
    // In an access policy these would stand for other folders.
    if (folders.some(folder => /^\.\.?$|[*?$\p{Cc}]/u.test(folder))) {
      throw this.wrong('minio-job-folder', 'holds "..", "*", "?" or "$"', 'name a plain folder');
    }
    return {
      uri: `s3://${[bucket, ...folders, 'slipway'].join('/')}`,
      endpoint,
      remoteEndpoint,
      region: this.text('minio-region') || 'us-east-1',
      accessKey: keys?.accessKey ?? this.required('minio-accesskey', "the store's access key"),
      secretKey: keys?.secretKey ?? this.required('minio-secretkey', "the store's secret key"),
      ...this.trust('minio-ca', 'minio-insecure')
    };
  }

  options(): ITargetOptions {
    const accessMode = this.text('access-mode') || DEFAULT_OPTIONS.accessMode;
    if (!AccessMode.safeParse(accessMode).success) {
      throw this.wrong('access-mode', `is "${accessMode}"`, 'write ReadWriteMany or ReadWriteOnce');
    }
    const days = this.number('keep-inputs-days', /^\d+(\.\d+)?$/, 'a number of days');
    return {
      defaultImage: this.text('default-image'),
      accessMode,
      storageClass: this.text('storage-class'),
      user: this.number('remote-user', /^\d{1,10}$/, 'a numeric user id'),
      keepInputsMs: days === null ? DEFAULT_OPTIONS.keepInputsMs : days * DAY_MS
    };
  }

  private text(key: TargetKey): string {
    return this.values[key]?.trim() ?? '';
  }

  private required(key: TargetKey, meaning: string): string {
    if (!this.text(key)) {
      throw new SlipwayError(
        'invalid',
        `The Secret "${this.name}" has no value for "${key}"; add that key, with ${meaning}.`
      );
    }
    return this.text(key);
  }

  private address(key: TargetKey, meaning: string): string {
    const text = this.required(key, `the address of ${meaning}`);
    const whole = text.includes('://') ? text : `https://${text}`;
    const url = URL.canParse(whole) ? new URL(whole) : null;
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
      throw this.wrong(key, 'is not a plain address', 'write it like https://example.com:6443');
    }
    return url.origin + url.pathname.replace(/\/+$/, '');
  }

  private number(key: TargetKey, form: RegExp, meaning: string): number | null {
    const text = this.text(key);
    if (text && !form.test(text)) {
      throw this.wrong(key, `is "${text}"`, `give ${meaning}`);
    }
    return text ? Number(text) : null;
  }

  private trust(caKey: TargetKey, insecureKey: TargetKey): ITrust {
    const flag = this.text(insecureKey);
    if (!/^(true|false|yes|no|1|0|)$/i.test(flag)) {
      throw this.wrong(insecureKey, `is "${flag}"`, 'write true or false');
    }
    const given = this.text(caKey);
    // A kubeconfig holds the same text in base64.
    const ca = given && (toPem(given) || toPem(fromBase64(given)));
    if (given && !ca) {
      throw this.wrong(caKey, 'holds no certificate', 'give it as PEM, from BEGIN to END');
    }
    return { ...(ca && { ca }), insecure: /^(true|yes|1)$/i.test(flag) };
  }

  private wrong(key: TargetKey, fault: string, fix: string): SlipwayError {
    return new SlipwayError('invalid', `In the Secret "${this.name}", "${key}" ${fault}; ${fix}.`);
  }
}

/** Line breaks may have been lost or indented on their way through YAML. */
function toPem(text: string): string {
  return [...text.replaceAll('\\n', '\n').matchAll(CERTIFICATE)]
    .map(([, body]) => body.replace(/\s/g, '').replace(/.{1,64}/g, '$&\n'))
    .map(body => `-----BEGIN CERTIFICATE-----\n${body}-----END CERTIFICATE-----\n`)
    .join('');
}

function fromBase64(text: string): string {
  try {
    return atob(text);
  } catch {
    return '';
  }
}
