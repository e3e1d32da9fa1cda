import { execFileSync } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { appendFileSync, chmodSync, readdirSync, rmSync, statSync } from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { keysFromEnvironment, s3Location } from '../src/gateway/stores/location';
import { S3Store } from '../src/gateway/stores/s3';
import { S3 } from '../tests/support/cluster';
import { notebook, temporaryFolder, writeFiles } from '../tests/support/notebooks';
import { Project, VENV } from '../tests/support/project';
import { measureInTurn, quantile, timed } from './compare';
import { verdict } from './probes';

const FILES = 10_000;
const BYTES = 2 ** 31;
const ROUNDS = 31;
const IGNORED = `__pycache__/ *.py[cod] *.so build/ dist/ *.egg-info/ *.egg MANIFEST *.manifest *.spec
  pip-log.txt .coverage .coverage.* coverage.xml *.cover *.log db.sqlite3 .env .venv /site *.sage.py`;

/** What the store was sent while `work` went on. */
type Meter = (work: () => Promise<unknown>) => Promise<string>;

/** A hundred folders. Nine files in ten are small text, which is searched for keys. */
function fill(project: Project): void {
  const smallBytes = 4096;
  const largeBytes = Math.ceil((BYTES - FILES * 0.9 * smallBytes) / (FILES * 0.1));
  for (let at = 0; at < FILES; at += 1) {
    const stem = `data/part-${Math.floor(at / 100)}/sample-${at}`;
    project.write(
      at % 10
        ? {
            [`${stem}.${['txt', 'json', 'csv'][at % 3]}`]: randomBytes(smallBytes / 2).toString(
              'hex'
            )
          }
        : { [`${stem}.bin`]: randomBytes(largeBytes) }
    );
  }
}

/** Its Python plans as usual, and ends at once as a job: unpacking would slow the next command. */
function idleKernel(): string {
  const top = temporaryFolder();
  const python = path.join(top, 'python');
  writeFiles(top, {
    python: `#!/bin/sh\ncase "$*" in *runner.pyz*) exit;; esac\nexec ${VENV}/bin/python "$@"\n`,
    'kernels/idle/kernel.json': { argv: [python], language: 'python' }
  });
  chmodSync(python, 0o755);
  return top;
}

function commit({ folder, env }: Project): void {
  const settings = ['user.name=a', 'user.email=a@b.invalid', 'core.compression=0', 'gc.auto=0'];
  for (const command of ['init -q', 'add .', 'commit -qm all']) {
    const args = [...settings.flatMap(setting => ['-c', setting]), ...command.split(' ')];
    execFileSync('git', args, { cwd: folder, env, stdio: 'pipe' });
  }
}

function folderMeter(store: string): Meter {
  const survey = () =>
    readdirSync(store, { recursive: true, withFileTypes: true })
      .filter(entry => entry.isFile())
      .map(entry => statSync(path.join(entry.parentPath, entry.name)));
  return async work => {
    const before = new Set(survey().map(({ ino, ctimeMs }) => `${ino} ${ctimeMs}`));
    await work();
    const written = survey().filter(({ ino, ctimeMs }) => !before.has(`${ino} ${ctimeMs}`));
    return `${written.length} objects, ${written.reduce((sum, { size }) => sum + size, 0)} bytes`;
  };
}

async function countingProxy(behind: string) {
  const seen = { requests: 0, bytes: 0 };
  const server = http.createServer((request, response) => {
    const { url, method, headers } = request;
    seen.requests += 1;
    seen.bytes += Number(headers['content-length'] ?? 0);
    request.pipe(
      http.request(`${behind}${url}`, { method, headers }, reply =>
        reply.pipe(response.writeHead(reply.statusCode!, reply.headers))
      )
    );
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const meter: Meter = async work => {
    Object.assign(seen, { requests: 0, bytes: 0 });
    await work();
    return `${seen.requests} requests, ${seen.bytes} bytes`;
  };
  return { meter, url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
}

async function measure(
  title: string,
  [full, bare]: Project[],
  env: NodeJS.ProcessEnv,
  metered: { meter: Meter; env?: NodeJS.ProcessEnv }
): Promise<void> {
  const use = (more: NodeJS.ProcessEnv = {}) =>
    [full, bare].forEach(project => Object.assign(project.env, env, more));
  const submit = (project: Project) => () => project.detach('n.ipynb');
  const edit = () => appendFileSync(path.join(full.folder, 'data/part-0/sample-1.json'), '\n');
  use();
  const first = await timed(submit(full))();
  const times = await measureInTurn(ROUNDS, {
    git: timed(() => full.start('git', ['status']).done),
    bare: timed(submit(bare)),
    full: timed(submit(full))
  });
  const [git, startUp, again] = [times.git, times.bare, times.full].map(all => quantile(all, 0.5));
  const edited = await measureInTurn(5, { one: () => (edit(), timed(submit(full))()) });
  await sleep(2500);
  await submit(full)();

  use(metered.env);
  const sent = [await metered.meter(submit(bare)), await metered.meter(submit(full))];
  edit();
  sent.push(await metered.meter(submit(full)));
  await sleep(2500);

  const row = (name: string, time: number, rest = '') =>
    console.log(`  ${name.padEnd(28)}${`${Math.round(time)} ms`.padEnd(12)}${rest}`);
  const limit = startUp + 2 * git;
  console.log(`\nSubmitting 10,000 files and 2 GiB to ${title} (medians of ${ROUNDS})`);
  row('first submit, once', first);
  row('git status', git);
  row('start-up: no files', startUp, sent[0]);
  row('second submit', again, sent[1]);
  row('one small file changed', quantile(edited.one, 0.5), sent[2]);
  row(
    'target for the second',
    limit,
    `${(again / limit).toFixed(2)} times, ${verdict(again <= limit)}`
  );
}

async function main(): Promise<void> {
  const kernel = { JUPYTER_PATH: idleKernel() };
  const projects = ['os.listdir("data")', 'os.getpid()'].map(
    code =>
      new Project(
        {
          'n.ipynb': notebook([`import os\n${code}`], { kernelspec: { name: 'idle' } }),
          '.gitignore': IGNORED.split(/\s+/).join('\n')
        },
        kernel
      )
  );
  const folder = temporaryFolder();
  const uri = `s3://runs/bench/${randomUUID()}`;
  try {
    fill(projects[0]);
    await sleep(2500); // git, too, reads again what is as new as its index
    projects.forEach(commit);
    await measure('a folder', projects, { SLIPWAY_STORE: folder }, { meter: folderMeter(folder) });
    const { meter, url } = await countingProxy(S3.AWS_ENDPOINT_URL);
    await measure(
      'S3',
      projects,
      { SLIPWAY_STORE: uri, ...S3 },
      { meter, env: { AWS_ENDPOINT_URL: url } }
    );
  } finally {
    [folder, ...projects.map(({ top }) => top)].forEach(made => rmSync(made, { recursive: true }));
    await new S3Store(s3Location(uri, keysFromEnvironment(S3), S3)).remove('v1/');
  }
}

void main();
