import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Output, Request } from '../../src/contract/operations';
import { pipelinesOperations } from '../../src/contract/pipelines';
import type { IHost } from '../../src/gateway/host/host';
import { bursts } from '../../src/gateway/host/read';
import { userSettingsFile } from '../../src/gateway/host/settings';
import { KubernetesClient } from '../../src/gateway/kubernetes/client';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { pipelinesHandlers } from '../../src/gateway/pipelines/handlers';
import type { Session } from '../../src/gateway/server/session';
import { ClusterTarget } from '../../src/gateway/targets/cluster/cluster';
import { temporaryFolder, writeFiles } from './notebooks';
import { PYTHON, REPOSITORY } from './project';
import { Tape } from './tape';

type Name = keyof typeof pipelinesOperations;

export function hostWith(env: NodeJS.ProcessEnv): IHost {
  const top = temporaryFolder();
  const [home, userSettings] = [path.join(top, 'state'), path.join(top, 'settings')];
  const unused = { python: '', bundled: '', dataFolder: top, kernelFolders: [], appSettings: top };
  return { ...unused, home, userSettings, env, bursts };
}

/** The gateway's handlers for Pipelines in this process, behind the contract's schemas. */
export class Gateway {
  readonly target: ClusterTarget;
  private readonly handlers;

  constructor(
    readonly host: IHost,
    namespace?: string
  ) {
    const target = (this.target = new ClusterTarget(host, { namespace }));
    this.handlers = pipelinesHandlers({ cluster: { require: () => target } } as Session);
  }

  async call<N extends Name>(name: N, request: Request<N>): Promise<Output<N>> {
    const { input, output } = pipelinesOperations[name];
    const reply = await this.handlers[name](input.parse(request) as never);
    return output.parse(JSON.parse(JSON.stringify(reply))) as Output<N>;
  }

  connection() {
    return this.call('pipelinesConnection', {});
  }

  set(settings: object): void {
    const file = userSettingsFile(this.host);
    writeFiles(path.dirname(file), { [path.basename(file)]: JSON.stringify(settings) });
  }
}

function kubeconfigFor(server: string, namespace: string): string {
  const config = {
    clusters: [{ name: 'it', cluster: { server } }],
    contexts: [{ name: 'it', context: { cluster: 'it', namespace } }],
    'current-context': 'it'
  };
  return path.join(temporaryFolder({ config }), 'config');
}

/** A namespace with Kubeflow Pipelines: the one in the environment, or a recording of it. */
export class Ground {
  private constructor(
    readonly tape: Tape,
    readonly env: NodeJS.ProcessEnv,
    readonly namespace: string,
    /** Makes names unique to one recording. */
    readonly tag: string,
    readonly isMultiUser: boolean
  ) {}

  static async open(scene: string, recording?: string): Promise<Ground> {
    const tape = new Tape(scene, recording);
    const real = tape.isLive ? process.env : null;
    const context = real && findContext(real);
    const kubernetes = real && new KubernetesClient(real, context!, context!.namespace);
    const at = (url: string | undefined) => (url ? { url } : null);
    const mlmd =
      real && `${real.METADATA_GRPC_SERVICE_HOST}:${real.METADATA_GRPC_SERVICE_PORT ?? 8080}`;
    const [endpoint, server, s3, metadata] = await Promise.all([
      tape.http('pipelines', at(real?.KF_PIPELINES_ENDPOINT)),
      tape.http(
        'kubernetes',
        kubernetes && {
          url: kubernetes.server.href,
          options: () => kubernetes.credentials.options()
        }
      ),
      tape.http('s3', at(real?.AWS_ENDPOINT_URL)),
      tape.grpc('metadata', mlmd ? { url: `http://${mlmd}` } : null)
    ]);
    const namespace = await tape.live('namespace', () => context!.namespace);
    const token = await tape.token('the user', () =>
      readFileSync(real!.KF_PIPELINES_SA_TOKEN_PATH!, 'utf8').trim()
    );
    const env = {
      KUBECONFIG: kubeconfigFor(server, namespace),
      KF_PIPELINES_ENDPOINT: endpoint,
      KF_PIPELINES_SA_TOKEN_PATH: path.join(temporaryFolder({ token }), 'token'),
      METADATA_GRPC_SERVICE_HOST: '127.0.0.1',
      METADATA_GRPC_SERVICE_PORT: new URL(metadata).port,
      SLIPWAY_STORE: await tape.live('store', () => real!.SLIPWAY_STORE),
      AWS_ENDPOINT_URL: s3,
      AWS_ACCESS_KEY_ID: real?.AWS_ACCESS_KEY_ID ?? 'replay',
      AWS_SECRET_ACCESS_KEY: real?.AWS_SECRET_ACCESS_KEY ?? 'replay'
    };
    const tag = await tape.live('tag', () => randomBytes(3).toString('hex'));
    const isMultiUser = await tape.live(
      'multi-user',
      async () => (await direct().connection()).multiUser!
    );
    return new Ground(tape, env, namespace, tag, isMultiUser);
  }

  gateway(env: NodeJS.ProcessEnv = {}, namespace?: string): Gateway {
    return new Gateway(hostWith({ ...this.env, ...env }), namespace);
  }

  /** The IR that the kfp SDK compiles. A replay needs none, since uploads are not compared. */
  ir(pipeline: 'study' | 'shell'): string {
    const script = path.join(REPOSITORY, 'tests', 'support', 'foreign_pipelines.py');
    const args = [script, pipeline, process.env.SLIPWAY_TEST_IMAGE!];
    return this.tape.isLive ? execFileSync(PYTHON, args, { encoding: 'utf8' }) : '';
  }

  /** Waits for the real cluster, past the tape. */
  async until(isSo: (gateway: Gateway) => Promise<boolean>): Promise<void> {
    const gateway = this.tape.isLive && direct();
    while (gateway && !(await isSo(gateway))) {
      await sleep(2000);
    }
  }
}

/** To the servers of the environment, with no tape between. */
export function direct(env: NodeJS.ProcessEnv = {}): Gateway {
  return new Gateway(hostWith({ ...process.env, ...env }));
}
