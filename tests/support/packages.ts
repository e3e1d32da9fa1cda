import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { machine } from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { type Files, temporaryFolder, writeFiles } from './notebooks';
import { type Project, PYTHON, VENV } from './project';

const [MINOR] = readdirSync(path.join(VENV, 'lib')).map(name => name.split('.')[1]);

export interface IWheel {
  name: string;
  version: string;
  tag?: string;
  needs?: string[];
}

/** The tag of a compiled wheel for this version of Python 3, by default the tests' own. */
export const compiledFor = (minor: string | number = MINOR) =>
  `cp3${minor}-cp3${minor}-manylinux2014_${machine()}`;

/** Each has `VERSION`, `TAG` and a command `<name>-cli`. */
export function makeWheels(wheels: IWheel[]): string {
  const folder = temporaryFolder();
  execFileSync(PYTHON, [path.join(__dirname, 'make_wheels.py'), folder], {
    input: JSON.stringify(wheels)
  });
  return folder;
}

/** A project for setuptools, with its code under `src`. */
export function sourceProject(folder: string, name: string, code: string, needs: string[] = []) {
  return {
    [`${folder}/pyproject.toml`]: `[project]\nname = "${name}"\nversion = "0.1"\ndependencies = ${JSON.stringify(needs)}\n`,
    [`${folder}/src/${name}/__init__.py`]: code
  } satisfies Files;
}

/** A package index, as `python -m http.server` would make one of a folder of wheels. */
export class PackageIndex {
  /** The wheels that were fetched, each with the address of who asked. */
  readonly served: { wheel: string; to: string }[] = [];
  /** Any other address is cut off. */
  answers: (address: string) => boolean = () => true;
  private readonly server: Server;

  private constructor(folder: string) {
    this.server = createServer(({ url = '', socket }, response) => {
      const [, name, wheel] = /^\/simple\/([\w-]+)\/(.*)$/.exec(url) ?? [];
      const wheels = readdirSync(folder).filter(file => file.startsWith(`${name}-`));
      if (wheels.includes(wheel)) {
        this.served.push({ wheel, to: socket.remoteAddress! });
        response.end(readFileSync(path.join(folder, wheel)));
      } else {
        response.writeHead(wheels.length ? 200 : 404, { 'content-type': 'text/html' });
        response.end(wheels.map(file => `<a href="${file}">${file}</a>`).join('\n'));
      }
    }).on('connection', socket => this.answers(socket.remoteAddress!) || socket.destroy());
  }

  static async start(host: string, wheels: IWheel[]): Promise<PackageIndex> {
    const index = new PackageIndex(makeWheels(wheels));
    await once(index.server.listen(0, host), 'listening');
    return index;
  }

  get url(): string {
    const { address, port } = this.server.address() as AddressInfo;
    return `http://${address}:${port}/simple`;
  }

  /** As a user would name it to pip. */
  get variables(): Record<string, string> {
    return { PIP_INDEX_URL: this.url, PIP_TRUSTED_HOST: new URL(this.url).hostname };
  }

  stop(): void {
    this.server.close().closeAllConnections();
  }
}

export function useKernel(project: Project, python: string): void {
  project.env.JUPYTER_PATH = writeFiles(path.join(project.top, 'jupyter'), {
    'kernels/python3/kernel.json': { argv: [python, '-m', 'ipykernel'], language: 'python' }
  });
}

/** Give the project's kernel an environment of its own, on top of the tests'. Returns its pip. */
export function provideKernel(project: Project): (...args: string[]) => Promise<unknown> {
  const top = path.join(project.top, 'environment');
  execFileSync(PYTHON, ['-m', 'venv', '--without-pip', top]);
  const [python, site] = [path.join(top, 'bin', 'python'), `lib/python3.${MINOR}/site-packages`];
  writeFiles(top, { [`${site}/tests.pth`]: path.join(VENV, site) });
  useKernel(project, python);
  const install = ['install', '--quiet', '--no-build-isolation', '--disable-pip-version-check'];
  return (...args) =>
    promisify(execFile)(python, ['-m', 'pip', ...install, ...args], {
      cwd: project.folder,
      env: project.env
    });
}
