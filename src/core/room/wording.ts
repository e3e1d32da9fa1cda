import { DEFAULT_GPU_RESOURCE } from '../kubernetes/step-pod';
import { isGpu, ONE } from './amounts';

const OBJECTS: Record<string, string> = {
  pods: 'pod',
  services: 'Service',
  secrets: 'Secret',
  configmaps: 'ConfigMap',
  persistentvolumeclaims: 'volume claim',
  'jobs.batch': 'Job',
  'pytorchjobs.kubeflow.org': 'PyTorchJob',
  'tfjobs.kubeflow.org': 'TFJob',
  'trainjobs.trainer.kubeflow.org': 'TrainJob',
  'jobsets.jobset.x-k8s.io': 'JobSet'
};

/** Writes the amounts of one sentence, all in one unit. */
export interface IScale {
  /** Such as "4" or "2 GiB". */
  bare(amount: bigint): string;
  /** Such as "4 GPUs" or "2 GiB of memory". */
  full(amount: bigint): string;
  /** Such as "1 of 4 is free". */
  free(amount: bigint, of: bigint): string;
}

/** The first amount chooses the unit. Amounts that differ get the digits to show it. */
export function scaleFor(resource: string, ...amounts: bigint[]): IScale {
  const bytes = bytesNoun(resource);
  const [unit, symbol] = bytes ? byteUnit(amounts.find(Boolean) ?? 0n) : [ONE, ''];
  const distinct = [...new Set([0n, ...amounts])];
  const rounded = (amount: bigint, digits: number) =>
    (Number(amount) / Number(unit)).toLocaleString('en-US', {
      maximumFractionDigits: digits,
      useGrouping: false
    });
  let digits = bytes ? 2 : 3;
  while (digits < 15 && new Set(distinct.map(it => rounded(it, digits))).size < distinct.length) {
    digits += 1;
  }
  const number = (amount: bigint) =>
    amount && rounded(amount, digits) === '0'
      ? `under ${(10 ** -digits).toFixed(digits)}`
      : rounded(amount, digits);
  const bare = (amount: bigint) => `${number(amount)}${symbol}`;
  return {
    bare,
    full: amount =>
      bytes
        ? `${bare(amount)} of ${bytes}`
        : `${bare(amount)} ${countNoun(resource, amount === ONE)}`,
    free: (amount, of) =>
      `${number(amount)} of ${bare(of)} ${bytes || amount === ONE ? 'is' : 'are'} free`
  };
}

/** As in "a CPU limit". */
export function resourceNoun(resource: string): string {
  return bytesNoun(resource) ?? countNoun(resource, true);
}

export function addedContainer(name: string): string {
  return `the container "${name}", which the operator adds,`;
}

export function capitalized(text: string): string {
  return text[0].toUpperCase() + text.slice(1);
}

function bytesNoun(resource: string): string | undefined {
  if (resource.startsWith('hugepages-')) {
    return `${resource.replace('hugepages-', '')} huge pages`;
  }
  return { memory: 'memory', 'ephemeral-storage': 'scratch disk' }[resource];
}

function countNoun(resource: string, isOne: boolean): string {
  const noun = resource === 'cpu' ? 'CPU' : isGpu(resource) ? 'GPU' : OBJECTS[resource];
  if (!noun) {
    return resource;
  }
  const kind = isGpu(resource) && resource !== DEFAULT_GPU_RESOURCE ? ` (${resource})` : '';
  return `${noun}${isOne ? '' : 's'}${kind}`;
}

/** Decimal where the amount was evidently written so, as in 28G. */
function byteUnit(amount: bigint): [size: bigint, symbol: string] {
  const bytes = amount / ONE;
  const isDecimal = bytes % 1_000_000n === 0n && bytes % 2n ** 20n !== 0n;
  const [base, symbols] = isDecimal
    ? [1000n, ['B', 'kB', 'MB', 'GB', 'TB']]
    : [1024n, ['B', 'KiB', 'MiB', 'GiB', 'TiB']];
  const power = Math.max(
    0,
    symbols.findLastIndex((_, index) => bytes >= base ** BigInt(index))
  );
  return [ONE * base ** BigInt(power), ` ${symbols[power]}`];
}
