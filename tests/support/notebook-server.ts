import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { IMAGES, type Profile, S3 } from './cluster';
import { BASE_URL, LAB_OPTIONS, Routes } from './jupyter';
import type { Files } from './notebooks';
import type { IOutcome } from './project';

export const HOME = '/home/jovyan';

export interface IServerOptions {
  /** In its home folder. */
  files?: Files;
  /** Claims that exist already, by the paths that they are mounted at. */
  claims?: Record<string, string>;
  labels?: Record<string, string>;
  env?: object[];
  /** Laid over the pod's and the container's own fields. Volumes and mounts are added. */
  pod?: { volumes?: object[] } & Record<string, unknown>;
  container?: { volumeMounts?: object[] } & Record<string, unknown>;
}

/** JupyterLab in a pod, as Kubeflow's notebook controller would start it. */
export class NotebookServer {
  private constructor(
    private readonly profile: Profile,
    /** The folder of this machine that backs its home. */
    readonly home: string,
    readonly url: string,
    readonly routes: Routes
  ) {}

  static async start(profile: Profile, options: IServerOptions = {}): Promise<NotebookServer> {
    const { files, labels, env = [], pod = {}, container = {} } = options;
    const home = profile.createClaim('workspace', files);
    const claims = Object.entries({ [HOME]: 'workspace', ...options.claims });
    profile.apply({
      kind: 'Pod',
      metadata: { name: 'lab-0', labels: { 'notebook-name': 'lab', ...labels } },
      spec: {
        serviceAccountName: 'default-editor',
        terminationGracePeriodSeconds: 1,
        ...pod,
        volumes: [
          ...claims.map(([, name]) => ({ name, persistentVolumeClaim: { claimName: name } })),
          ...(pod.volumes ?? [])
        ],
        containers: [
          {
            name: 'lab',
            image: IMAGES.notebook,
            command: ['python3', '-m', 'jupyterlab', '--ip=0.0.0.0', '--port=8888', ...LAB_OPTIONS],
            workingDir: HOME,
            env: [{ name: 'HOME', value: HOME }, ...env],
            ...container,
            volumeMounts: [
              ...claims.map(([mountPath, name]) => ({ name, mountPath })),
              ...(container.volumeMounts ?? [])
            ]
          }
        ]
      }
    });
    profile.kubectl('wait', 'pod/lab-0', '--for=condition=Ready', '--timeout=120s');
    const url = `http://${profile.get('pod', 'lab-0').status.podIP}:8888${BASE_URL}`;
    const routes = new Routes(url);
    while (!(await routes.isUp())) {
      await sleep(200);
    }
    return new NotebookServer(profile, home, url, routes);
  }

  /** As in one of its terminals. */
  async exec(...command: string[]): Promise<IOutcome> {
    const args = [...this.profile.asAdmin, 'exec', 'lab-0', '--', ...command];
    const child = spawn('kubectl', args, { stdio: ['ignore', 'pipe', 'pipe'] });
    const [stdout, stderr, [status]] = await Promise.all([
      text(child.stdout),
      text(child.stderr),
      once(child, 'close')
    ]);
    return { status, stdout, stderr };
  }

  slipway(...args: string[]): Promise<IOutcome> {
    return this.exec('python3', '-m', 'jupyterlab_slipway', ...args);
  }
}

/** The keys by which a namespace of Kubeflow's finds its store. */
export function provideKubeflowStore(profile: Profile): void {
  const stringData = {
    accesskey: S3.AWS_ACCESS_KEY_ID,
    secretkey: `${S3.AWS_SECRET_ACCESS_KEY}\n`
  };
  profile.apply({ kind: 'Secret', metadata: { name: 'mlpipeline-minio-artifact' }, stringData });
}
