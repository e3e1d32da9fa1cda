import type { GpuReading, Missing } from '../../contract/usage';

/** The name is last, because it may hold commas. */
const FIELDS = [
  'index',
  'uuid',
  'utilization.gpu',
  'memory.used',
  'memory.total',
  'temperature.gpu',
  'power.draw',
  'power.limit',
  'mig.mode.current',
  'name'
];
export const NVIDIA_SMI_ARGUMENTS = [
  `--query-gpu=${FIELDS.join(',')}`,
  '--format=csv,noheader,nounits'
];

const MIB = 2 ** 20;
const MOST_GPUS = 64;
const NO_DEVICES_STATUS = 6;

export interface IGpus {
  gpus: GpuReading[];
  /** Why there are none, or not all. */
  missing: Missing | null;
}

export const NOT_INSTALLED = noGpus(
  'absent',
  'nvidia-smi is not installed, so no GPU can be read.'
);
export const NO_ANSWER = noGpus(
  'unreachable',
  'nvidia-smi does not answer; the driver may hang, so tell an admin if this lasts.'
);

export function noGpus(why: Missing['why'], message: string): IGpus {
  return { gpus: [], missing: { why, message } };
}

/** With one card broken it fails, and still lists the others. */
export function readNvidiaSmi(output: string, status: number): IGpus {
  const lines = output.split('\n').filter(line => line.trim());
  const rows = lines.map(readRow);
  const byId = new Map(rows.flatMap(gpu => (gpu ? [[gpu.id, gpu]] : [])));
  const gpus = [...byId.values()].slice(0, MOST_GPUS);
  if (gpus.length && status === 0) {
    return { gpus, missing: null };
  }
  if (!gpus.length && (status === NO_DEVICES_STATUS || (status === 0 && !lines.length))) {
    return noGpus('absent', 'nvidia-smi finds no GPU.');
  }
  const said = plain(lines[rows.indexOf(null)] ?? `status ${status}`, 120).replace(/\.$/, '');
  const message = `nvidia-smi failed (${said}); have the driver checked, or in a pod try a restart.`;
  return { gpus, missing: { why: 'unreachable', message } };
}

function readRow(line: string): GpuReading | null {
  const cells = line.split(',');
  const [index, uuid, busy, used, total, temperature, power, powerLimit, mig] = cells.map(cell =>
    cell.trim()
  );
  if (cells.length < FIELDS.length || !/^\d{1,4}$/.test(index)) {
    return null;
  }
  const percent = figure(busy, 100);
  const bytes = (text: string) => {
    const mebibytes = figure(text, 2 ** 24);
    return mebibytes === null ? null : mebibytes * MIB;
  };
  return {
    id: /^(GPU|MIG)-[\w-]{1,60}$/.test(uuid) ? uuid : index,
    name: plain(cells.slice(FIELDS.length - 1).join(','), 80),
    // Under MIG some drivers say 0 however busy the slices are.
    utilisation: percent === null || mig === 'Enabled' ? null : percent / 100,
    memory: bytes(used),
    memoryTotal: bytes(total),
    temperature: figure(temperature, 250),
    power: figure(power, 10_000),
    powerLimit: figure(powerLimit, 10_000)
  };
}

/** Null for `[N/A]` and its like, and for what no device could mean. */
function figure(text: string, most: number): number | null {
  return /^\d+(\.\d+)?$/.test(text) && Number(text) <= most ? Number(text) : null;
}

function plain(text: string, longest: number): string {
  return text.replace(/\p{C}/gu, '').trim().slice(0, longest);
}

/**
 * Those of the GPUs in sight that are a container's own. CUDA images ask to see all of the node's,
 * and a privileged container does anyway. `reserved` is its limit, or null if that is not known.
 */
export function heldGpus(
  visible: GpuReading[],
  reserved: number | null,
  visibleDevices = ''
): GpuReading[] {
  if (reserved !== null && visible.length <= reserved) {
    return visible;
  }
  // The device plugin names a container's GPUs in NVIDIA_VISIBLE_DEVICES.
  const given = visibleDevices.split(',').filter(id => id.startsWith('GPU-'));
  const named = visible.filter(({ id }) => given.includes(id));
  return named.length <= (reserved ?? Infinity) ? named : [];
}
