import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFiles } from './notebooks';
import { type Project, VENV } from './project';

export const BASE_URL = '/notebook/team/name/';
export const TOKEN = 'test-token';

/** No news, update check or extension catalogue: none of them may reach out during a test. */
export const LAB_OPTIONS = [
  '--no-browser',
  '--allow-root',
  `--ServerApp.base_url=${BASE_URL}`,
  `--IdentityProvider.token=${TOKEN}`,
  '--ServerApp.port_retries=0',
  '--LabApp.news_url=None',
  '--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate',
  '--LabApp.extension_manager=readonly',
  '--LabApp.expose_app_in_browser=True'
];

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await new Promise(resolve => server.close(resolve));
  return port;
}

export function writeSettings(project: Project, plugin: string, settings: object): void {
  const file = `.jupyter/lab/user-settings/${plugin.replace(':', '/')}.jupyterlab-settings`;
  writeFiles(project.env.HOME!, { [file]: `// comments are allowed\n${JSON.stringify(settings)}` });
}

/** A Jupyter server's address, and calls on Slipway's routes there. */
export class Routes {
  constructor(readonly url: string) {}

  fetch(method: string, route: string, body?: object): Promise<Response> {
    const headers = { authorization: `token ${TOKEN}` };
    return fetch(`${this.url}slipway/v1/${route}`, {
      method,
      headers,
      body: body && JSON.stringify(body)
    });
  }

  /** The answer of a call that must succeed. */
  async call(method: string, route: string, body?: object) {
    const response = await this.fetch(method, route, body);
    const answer = JSON.parse(await response.text());
    if (!response.ok) {
      throw new Error(`${method} ${route}: ${response.status} ${answer.message}`);
    }
    return answer;
  }

  async isUp(): Promise<boolean> {
    return fetch(`${this.url}api`).then(
      ({ ok }) => ok,
      () => false
    );
  }
}

/** A real JupyterLab, with its token and XSRF checks on, under a base URL as on Kubeflow. */
export class Jupyter extends Routes {
  private server!: ReturnType<Project['start']>;

  private constructor(
    readonly project: Project,
    private readonly port: number,
    private readonly options: string[]
  ) {
    super(`http://127.0.0.1:${port}${BASE_URL}`);
  }

  static async start(project: Project, options: string[] = []): Promise<Jupyter> {
    writeSettings(project, '@jupyterlab/apputils-extension:notification', {
      fetchNews: 'false',
      checkForUpdates: false
    });
    const jupyter = new Jupyter(project, await freePort(), options);
    await jupyter.launch();
    return jupyter;
  }

  async launch(): Promise<void> {
    const address = ['--ip=127.0.0.1', `--port=${this.port}`, ...this.options];
    this.server = this.project.start(path.join(VENV, 'bin', 'jupyter-lab'), [
      ...LAB_OPTIONS,
      ...address
    ]);
    while (!(await this.isUp())) {
      if (this.server.child.exitCode !== null) {
        throw new Error(`JupyterLab did not start:\n${this.server.seen.stderr}`);
      }
      await sleep(100);
    }
  }

  gatewayPid(): number {
    return Number(
      execFileSync('pgrep', ['-P', String(this.server.child.pid), '-f', 'start.cjs serve'])
    );
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    const { child } = this.server;
    if (child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, 'exit');
    }
  }
}
