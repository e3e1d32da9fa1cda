import { execFileSync, spawn } from 'node:child_process';
import { createCipheriv, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { buildSync } from 'esbuild';
import { keys } from '../src/core/store/layout';
import { sha256OfFile } from '../src/gateway/io/files';
import { FolderStore } from '../src/gateway/stores/folder';
import { S3Store } from '../src/gateway/stores/s3';
import { freePort } from '../tests/support/jupyter';
import { Project, REPOSITORY } from '../tests/support/project';
import { Relay } from '../tests/support/relay';
import { compare, type Side, timed } from './compare';
import type { IJob } from './transfer-side';

const MIB = 1 << 20;
const MEBIBYTES = Number(process.env.SLIPWAY_BENCH_MIB ?? 2048);
const MOST_EXTRA_MIB = 256;
const TOOLS = path.join(REPOSITORY, '.cache', 'transfer');

function installTools(): void {
  if (!existsSync(path.join(TOOLS, 'bin', 'rclone'))) {
    const channel = ['--override-channels', '--channel=conda-forge'];
    const create = ['create', '--yes', '--quiet', '--prefix', TOOLS];
    execFileSync('micromamba', [...create, ...channel, 'minio-server', 'rclone']);
  }
}

/** Bytes that nothing can compress, faster than `randomBytes` gives them. */
async function* noise(): AsyncIterable<Buffer> {
  const cipher = createCipheriv('aes-128-ctr', randomBytes(16), randomBytes(16));
  for (let count = 0; count < MEBIBYTES; count += 1) {
    yield cipher.update(Buffer.alloc(MIB));
  }
}

/** Linux's count for the children that have ended, and for one that has not. */
function cpuSeconds(server: number): { client: number; server: number } {
  const sum = (pid: number, first: number) => {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return (Number(fields[first]) + Number(fields[first + 1])) / 100;
  };
  return { client: sum(process.pid, 13), server: sum(server, 11) };
}

async function main(): Promise<void> {
  installTools();
  const address = `127.0.0.1:${await freePort()}`;
  const location = {
    uri: 's3://bench/slipway',
    endpoint: `http://${address}`,
    region: 'us-east-1',
    accessKey: 'bench',
    secretKey: randomBytes(12).toString('hex'),
    keysFrom: 'the benchmark'
  };
  const project = new Project(
    {},
    {
      MINIO_ROOT_USER: location.accessKey,
      MINIO_ROOT_PASSWORD: location.secretKey,
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
      AWS_EC2_METADATA_DISABLED: 'true',
      RCLONE_CONFIG: '/dev/null',
      RCLONE_S3_PROVIDER: 'Minio',
      RCLONE_S3_ENDPOINT: location.endpoint,
      RCLONE_S3_ACCESS_KEY_ID: location.accessKey,
      RCLONE_S3_SECRET_ACCESS_KEY: location.secretKey
    }
  );
  const inWork = (name: string) => path.join(project.folder, name);
  mkdirSync(inWork('s3/bench'), { recursive: true });
  const minio = spawn(path.join(TOOLS, 'bin', 'minio'), ['server', '--address', address, 's3'], {
    cwd: project.folder,
    env: project.env,
    stdio: 'ignore'
  });
  try {
    const bucket = new S3Store(location).bucketNamed('bench');
    while (!(await bucket.list('').catch(() => minio.exitCode !== null))) {
      await sleep(200);
    }
    const home = new FolderStore(inWork('home'));
    await home.write('data', { size: MEBIBYTES * MIB, chunks: noise() });
    const blob = { sha256: await sha256OfFile(inWork('home/data')), size: MEBIBYTES * MIB };
    const file = inWork(`home/${keys.blob(blob.sha256)}`);
    mkdirSync(path.dirname(file), { recursive: true });
    renameSync(inWork('home/data'), file);

    const script = inWork('side.cjs');
    const entryPoints = [path.join(REPOSITORY, 'bench', 'transfer-side.ts')];
    buildSync({ entryPoints, outfile: script, bundle: true, platform: 'node' });
    const run = async (program: string, ...args: string[]) => {
      const { status, stdout, stderr } = await project.start(program, args).done;
      if (status !== 0) {
        throw new Error(`${program} ended with ${status}:\n${stderr}`);
      }
      return stdout;
    };
    let extraMib = 0;
    const slipway = async (way: IJob['way'], endpoint = location.endpoint) => {
      const folder = way === 'out' ? home.uri : inWork('back');
      const job: IJob = { way, folder, blob, location: { ...location, endpoint } };
      extraMib = Math.max(
        extraMib,
        Number(await run(process.execPath, script, JSON.stringify(job)))
      );
    };
    const rclone = (from: string, to: string) =>
      run(path.join(TOOLS, 'bin', 'rclone'), 'copyto', '--checksum', from, to);

    const halves = new Map<string, string>();
    const half = async (name: string, work: () => Promise<unknown>) => {
      const before = cpuSeconds(minio.pid!);
      const ms = await timed(work)();
      const after = cpuSeconds(minio.pid!);
      const used = (who: keyof typeof after) => (after[who] - before[who]).toFixed(1);
      halves.set(
        name,
        `${Math.round(ms)} ms; CPU ${used('client')} s, and ${used('server')} s in MinIO`
      );
      return ms;
    };
    const side = (name: string, out: () => Promise<unknown>, back: () => Promise<unknown>) => {
      const measure: Side = async () => {
        const ms = (await half(`${name}, out`, out)) + (await half(`${name}, back`, back));
        rmSync(inWork('back'), { recursive: true });
        await bucket.remove('rclone/');
        await bucket.remove('slipway/');
        // MinIO deletes in its own time, which must not be the other side's.
        // Only what is in it goes, since MinIO adds to it all the while.
        const trash = inWork('s3/.minio.sys/tmp/.trash');
        for (const name of readdirSync(trash)) {
          rmSync(path.join(trash, name), { recursive: true, force: true, maxRetries: 5 });
        }
        mkdirSync(inWork('s3/.minio.sys/tmp/.trash'), { recursive: true });
        return ms;
      };
      return { [name]: measure };
    };
    await compare(`${MEBIBYTES} MiB out and back`, 3, 1.3, {
      ...side(
        'rclone',
        () => rclone(file, ':s3:bench/rclone/data'),
        () => rclone(':s3:bench/rclone/data', inWork('back/data'))
      ),
      ...side(
        'Slipway',
        () => slipway('out'),
        () => slipway('back')
      )
    });
    console.log('The last round');
    halves.forEach((times, name) => console.log(`  ${name.padEnd(28)}${times}`));

    await slipway('out');
    await slipway('back');
    const relay = await Relay.before(location.endpoint);
    await slipway('out', relay.url);
    await slipway('back', relay.url);
    relay.close();
    const verdict = extraMib < MOST_EXTRA_MIB ? 'met' : 'MISSED';
    console.log(`Extra memory: ${extraMib} MiB (target: under ${MOST_EXTRA_MIB} MiB), ${verdict}`);
    console.log(`The second time: ${relay.bytes} bytes on the link, requests and replies together`);
  } finally {
    minio.kill('SIGKILL');
    await once(minio, 'close');
    rmSync(project.top, { recursive: true, force: true });
  }
}

void main();
