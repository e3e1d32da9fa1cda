import type { Check } from '../../contract/connection';
import { SlipwayError, toProblem } from '../../contract/errors';
import type { PipelinesConnection, PipelinesCredential } from '../../contract/pipelines';
import { causeAndFix } from '../doctor/checks';
import type { IHost } from '../host/host';
import { readSettings } from '../host/settings';
import type { Namespace } from '../targets/cluster/namespace';
import type { IServer, PipelinesClient } from './client';
import { given, type ICredential, PipelinesCredentials } from './credentials';
import { findEndpoint } from './discovery';
import type { IEndpoint } from './endpoint';
import { ConnectionFault } from './faults';
import { admit, askServer } from './handshake';
import { Transport } from './transport';

const TRUSTED_MS = 60_000;
const NAME_ONE =
  "if it has one, name its address in Slipway's settings or in KF_PIPELINES_ENDPOINT";

/** How far an attempt to connect came. */
interface IProgress {
  endpoint?: IEndpoint;
  server?: IServer;
}

/** The way from one namespace to its Kubeflow Pipelines. Creating one contacts nothing. */
export class PipelinesLink {
  private kept: { key: string; since: number; client: Promise<PipelinesClient | null> } | null =
    null;

  constructor(
    private readonly host: IHost,
    private readonly namespace: Namespace
  ) {}

  /** Null where the cluster has none. Throws where it has one that cannot be used. */
  find(): Promise<PipelinesClient | null> {
    return this.connect(null);
  }

  async require(): Promise<PipelinesClient> {
    return (await this.find()) ?? Promise.reject(noneFound());
  }

  /** Always asks anew. */
  async describe(): Promise<PipelinesConnection> {
    const progress: IProgress = {};
    const problem = await this.connect(progress).then(
      () => null,
      (error: unknown) => {
        if (!(error instanceof SlipwayError)) {
          throw error;
        }
        const plain = error.code === 'invalid' ? 'settings' : 'unreachable';
        return {
          ...toProblem(error),
          fault: error instanceof ConnectionFault ? error.fault : plain
        };
      }
    );
    const { endpoint, server } = progress;
    const credentials = endpoint && new PipelinesCredentials(this.host, endpoint);
    const credential = (await credentials?.read().catch(() => null))?.kind ?? 'none';
    return {
      state: problem ? 'problem' : endpoint ? 'ready' : 'none',
      namespace: this.namespace.client.namespace,
      endpoint: endpoint?.address ?? null,
      version: server?.tag ?? null,
      multiUser: server?.multiUser ?? null,
      credential,
      hasSavedCredential: Boolean(await credentials?.saved()),
      problem,
      needsPodDefault:
        this.isInPod &&
        (problem?.fault === 'no-token' ||
          (problem?.fault === 'wrong-audience' && credential === 'projected'))
    };
  }

  /** One that the server refuses is not kept, and an earlier one stays. */
  async setCredential(credential: PipelinesCredential): Promise<void> {
    const endpoint = await this.endpoint();
    if (!endpoint) {
      throw noneFound();
    }
    const candidate = given(credential, 'that was given', 'give a new one');
    const transport = this.transport(endpoint, async () => candidate);
    await admit(transport, await askServer(transport), this.namespace.client);
    await new PipelinesCredentials(this.host, endpoint).save(credential);
    this.kept = null;
  }

  async forgetCredential(): Promise<void> {
    const endpoint = await this.endpoint();
    await (endpoint && new PipelinesCredentials(this.host, endpoint).forget());
    this.kept = null;
  }

  async checks(): Promise<Check[]> {
    const name = 'Kubeflow Pipelines';
    const { state, endpoint, version, multiUser, problem } = await this.describe();
    // Runs go on as jobs without it, so a fault here fails no check.
    if (state !== 'ready') {
      const status = problem ? 'warning' : 'skipped';
      return [{ name, status, ...causeAndFix((problem ?? noneFound()).message) }];
    }
    const detail = `${version ?? 'an unknown version'}, ${multiUser ? 'multi-user' : 'standalone'}, at ${endpoint}`;
    return [{ name, status: 'ok', detail, fix: null }];
  }

  private get isInPod(): boolean {
    return Boolean(this.host.env.KUBERNETES_SERVICE_HOST);
  }

  /** A success is kept for a while, unless `progress` is to be told. */
  private async connect(progress: IProgress | null): Promise<PipelinesClient | null> {
    const { pipelinesEndpoint, pipelinesCa } = await readSettings(this.host);
    const key = JSON.stringify([pipelinesEndpoint, pipelinesCa]);
    if (progress || this.kept?.key !== key || Date.now() - this.kept.since > TRUSTED_MS) {
      const kept = { key, since: Date.now(), client: this.open(progress ?? {}) };
      kept.client.catch(() => (this.kept = this.kept === kept ? null : this.kept));
      this.kept = kept;
    }
    return this.kept.client;
  }

  private async open(progress: IProgress): Promise<PipelinesClient | null> {
    const endpoint = await this.endpoint();
    if (!endpoint) {
      return null;
    }
    progress.endpoint = endpoint;
    const credentials = new PipelinesCredentials(this.host, endpoint);
    const transport = this.transport(endpoint, () => credentials.read());
    progress.server = await askServer(transport);
    return admit(transport, progress.server, this.namespace.client);
  }

  private async endpoint(): Promise<IEndpoint | null> {
    return findEndpoint(this.namespace, this.host.env, await readSettings(this.host));
  }

  private transport(endpoint: IEndpoint, credential: () => Promise<ICredential>): Transport {
    return new Transport(endpoint, credential, this.isInPod);
  }
}

function noneFound(): SlipwayError {
  return new SlipwayError(
    'not-found',
    `No Kubeflow Pipelines was found on this cluster; ${NAME_ONE}.`
  );
}
