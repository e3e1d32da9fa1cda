import { statfs } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../contract/errors';
import type { ServerGpu, ServerUsage } from '../../contract/readings';
import type { GpuReading, Reading } from '../../contract/usage';
import { coresBetween, type ICpuCount, LONGEST_CPU_SECONDS } from '../../core/readings/cpu';
import { meansOver } from '../../core/readings/intervals';
import { heldGpus } from '../../core/readings/nvidia-smi';
import { extendTrail, NO_TRAIL } from '../../core/readings/trail';
import { errorCode } from '../io/files';
import { readOwnUse } from './own-cgroup';
import { OwnGpus } from './own-gpus';
import { Shared } from './shared';

const STEP_MS = 5000;
const STEPS = 60;
/** A little less than a tab's pause, so that each of its polls finds a new sample. */
const FRESH_MS = 4000;
const FIRST_CPU_MS = 500;

export interface IServer {
  env: NodeJS.ProcessEnv;
  root: string;
  /** The GPUs in its container's limits, or null if the pod cannot be read. */
  reservedGpus(): Promise<number | null>;
}

export interface IServerSample {
  usage: ServerUsage;
  /** In a pod, it has only the GPUs that the pod holds. */
  reading: Reading;
}

type Moment = Reading & { disk: number | null };

/** Samples this server when it is asked to, and keeps the last minutes. */
export class ServerSampler {
  private readonly shared: Shared<IServerSample>;
  private readonly gpus: OwnGpus;
  private count: ICpuCount | null = null;
  private moments: Moment[] = [];
  private trail = NO_TRAIL;

  constructor(
    private readonly server: IServer,
    private readonly now = Date.now
  ) {
    this.shared = new Shared(FRESH_MS, now);
    this.gpus = new OwnGpus(server.env);
  }

  sample(): Promise<IServerSample> {
    return this.shared.get(() => this.take());
  }

  private async take(): Promise<IServerSample> {
    const [{ cpu, memory, cpuScale, memoryScale }, { gpus, missing }, disk] = await Promise.all([
      this.use(),
      this.gpus.read(),
      readDisk(this.server.root)
    ]);
    const isPod = Boolean(this.server.env.KUBERNETES_SERVICE_HOST);
    const held = isPod && gpus.length ? await this.held(gpus) : [];
    const time = this.now();
    const reading = { time, cpu, memory, gpus: isPod ? held : gpus };
    const memoryLimit = memoryScale.basis === 'limit' ? memoryScale.of : null;
    this.trail = extendTrail(this.trail, { ...reading, gpus: held }, memoryLimit);
    this.moments = [
      ...this.moments.filter(past => past.time < time && past.time > time - (STEPS + 3) * STEP_MS),
      { ...reading, gpus, disk: disk.used }
    ];
    const usage = {
      time,
      isPod,
      cpu: { used: cpu, ...cpuScale, recent: this.recent(past => past.cpu) },
      memory: { used: memory, ...memoryScale, recent: this.recent(past => past.memory) },
      disk: { ...disk, recent: this.recent(past => past.disk) },
      gpus: gpus.map(gpu => ({ ...gpu, isHeld: held.includes(gpu), recent: this.recentOf(gpu) })),
      gpusMissing: missing,
      flags: this.trail.flags
    };
    return { usage, reading };
  }

  private async use() {
    if (!this.count || performance.now() / 1000 - this.count.at > LONGEST_CPU_SECONDS - 1) {
      this.count = (await readOwnUse()).count;
      await sleep(FIRST_CPU_MS);
    }
    const use = await readOwnUse();
    const cpu = coresBetween(this.count, use.count);
    this.count = use.count;
    return { ...use, cpu };
  }

  private async held(visible: GpuReading[]): Promise<GpuReading[]> {
    const { env, reservedGpus } = this.server;
    return heldGpus(visible, await reservedGpus(), env.NVIDIA_VISIBLE_DEVICES);
  }

  private recent(valueOf: (moment: Moment) => number | null): (number | null)[] {
    const start = (Math.floor(this.moments.at(-1)!.time / STEP_MS) + 1 - STEPS) * STEP_MS;
    return meansOver({ start, step: STEP_MS, count: STEPS }, this.moments, STEP_MS, valueOf).map(
      mean => mean && Number(mean.toPrecision(4))
    );
  }

  private recentOf({ id }: GpuReading): ServerGpu['recent'] {
    const of = (figure: keyof ServerGpu['recent']) =>
      this.recent(({ gpus }) => gpus.find(gpu => gpu.id === id)?.[figure] ?? null);
    return {
      utilisation: of('utilisation'),
      memory: of('memory'),
      temperature: of('temperature'),
      power: of('power')
    };
  }
}

/** As `df` has it: blocks kept for root count neither as used nor as room. */
async function readDisk(root: string): Promise<Omit<ServerUsage['disk'], 'recent'>> {
  const unknown = { used: null, of: null };
  try {
    const { blocks, bfree, bavail, bsize } = await statfs(root);
    const used = (blocks - bfree) * bsize;
    const message = `The file system of ${root} does not tell its size.`;
    return blocks
      ? { used, of: used + bavail * bsize, missing: null }
      : { ...unknown, missing: { why: 'unsupported', message } };
  } catch (error) {
    const why = errorCode(error) === 'EACCES' ? 'forbidden' : 'unreachable';
    const message = `The disk cannot be read (${messageOf(error)}); check that it is mounted.`;
    return { ...unknown, missing: { why, message } };
  }
}
