import { readFile } from 'node:fs/promises';
import { cpus, freemem, totalmem } from 'node:os';
import type { ServerShare } from '../../contract/readings';
import {
  cgroupFiles,
  type Files,
  MOUNTS,
  OWN_CGROUPS,
  readCgroup
} from '../../core/readings/cgroup';
import type { ICpuCount } from '../../core/readings/cpu';

type Scale = Pick<ServerShare, 'of' | 'basis'>;

export interface IOwnUse {
  count: ICpuCount | null;
  memory: number;
  cpuScale: Scale;
  memoryScale: Scale;
}

/** What this process's cgroup uses: the server, its kernels and its terminals. */
export async function readOwnUse(): Promise<IOwnUse> {
  const places = await readFiles([OWN_CGROUPS, MOUNTS]);
  const own = readCgroup(new Map([...places, ...(await readFiles(cgroupFiles(places)))]));
  const at = performance.now() / 1000;
  const machine = cpus().map(
    ({ times }) => (times.user + times.nice + times.sys + times.irq) / 1000
  );
  const seconds = own.cpuSeconds ?? machine.reduce((a, b) => a + b, 0);
  return {
    count: own.cpuSeconds !== null || machine.length ? { seconds, at } : null,
    memory: own.memory ?? totalmem() - freemem(),
    cpuScale: scaleOf(own.cpuSeconds, own.cpuLimit, machine.length || null),
    memoryScale: scaleOf(own.memory, own.memoryLimit, totalmem())
  };
}

/** A limit that the machine cannot reach is none. */
function scaleOf(used: number | null, limit: number | null, machine: number | null): Scale {
  if (used === null) {
    return { of: machine, basis: 'machine' };
  }
  return limit !== null && limit < (machine ?? Infinity)
    ? { of: limit, basis: 'limit' }
    : { of: machine, basis: 'unlimited' };
}

async function readFiles(paths: string[]): Promise<Files> {
  const texts = await Promise.all(paths.map(path => readFile(path, 'utf8').catch(() => null)));
  return new Map(texts.flatMap((text, at) => (text === null ? [] : [[paths[at], text]])));
}
