import { randomUUID } from 'node:crypto';
import { readFileSync, rmSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { S3 } from '../tests/support/cluster';
import { Jupyter } from '../tests/support/jupyter';
import { notebook, parameters } from '../tests/support/notebooks';
import { Project } from '../tests/support/project';
import { peakMegabytes } from './probes';

const MEBIBYTES = [256, 2048];
const WRITES =
  'import os\nwith open("big.bin", "wb") as file:\n    for _ in range(size):\n        file.write(os.urandom(1 << 20))';

async function measure(size: number): Promise<void> {
  const files = { 'n.ipynb': notebook([parameters('size = 0'), WRITES]) };
  const project = new Project(files, { SLIPWAY_STORE: `s3://runs/bench/${randomUUID()}`, ...S3 });
  await project.output('run', 'n.ipynb', '--param', `size=${size}`);
  const jupyter = await Jupyter.start(project);
  const {
    items: [{ id }]
  } = await jupyter.call('GET', 'artifacts?kind=file');
  const gateway = jupyter.gatewayPid();
  const server = Number(/PPid:\s*(\d+)/.exec(readFileSync(`/proc/${gateway}/status`, 'utf8'))![1]);
  const peaks = () => `${peakMegabytes(gateway)} and ${peakMegabytes(server)} MB`;
  const before = peaks();

  let bytes = 0;
  for await (const chunk of (await jupyter.fetch('GET', `artifacts/${id}/content`)).body!) {
    // A browser may be slower than the store.
    await (bytes ? null : sleep(5000));
    bytes += chunk.length;
  }
  const downloaded = peaks();
  const requestId = randomUUID();
  await jupyter.call('POST', `artifacts/${id}/save`, { folder: '', requestId });
  while (!(await jupyter.call('GET', `savings/${requestId}`)).path) {
    await sleep(300);
  }
  console.log(
    `  ${bytes / 2 ** 20} MiB: ${before} before, ${downloaded} after a download, ${peaks()} after saving too`
  );
  await jupyter.stop();
  rmSync(path.join(project.folder, 'big.bin'));
}

async function main(): Promise<void> {
  console.log('\nPeak memory of the gateway and of Jupyter (target: not growing with the size)');
  for (const size of MEBIBYTES) {
    await measure(size);
  }
}

void main();
