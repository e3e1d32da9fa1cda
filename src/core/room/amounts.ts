import { SlipwayError } from '../../contract/errors';
import { parseThousandths } from '../kubernetes/quantity';

/** By resource, in thousandths of a core, byte or count, so that sums are exact. */
export type Amounts = Partial<Record<string, bigint>>;
export const ONE = 1000n;
const GPU = /\/(gpu($|\.)|mig-|gaudi|[sdtqc]px_|tpu)|^((requests|limits)\.)?gpu\..*\//;

export function toAmounts(quantities: Record<string, string | number> = {}): Amounts {
  return Object.fromEntries(
    Object.entries(quantities).map(([resource, text]) => {
      const amount = parseThousandths(String(text));
      if (amount === null) {
        throw new SlipwayError(
          'invalid',
          `"${text}" is not an amount of ${resource}; write one such as 2, 500m or 4Gi.`
        );
      }
      return [resource, amount];
    })
  );
}

/** GPUs first, then CPU and memory: the order in which a user cares. */
export function entriesOf(amounts: Amounts): [resource: string, amount: bigint][] {
  const rank = (key: string) =>
    isGpu(key) ? 0 : /cpu$/.test(key) ? 1 : /memory$/.test(key) ? 2 : 3;
  return (Object.entries(amounts) as [string, bigint][]).sort(([a], [b]) => rank(a) - rank(b));
}

export function sum(...all: Amounts[]): Amounts {
  return combine(all, (a, b) => a + b);
}

export function peak(...all: Amounts[]): Amounts {
  return combine(all, (a, b) => (a > b ? a : b));
}

export function times(amounts: Amounts, count: number): Amounts {
  return Object.fromEntries(
    Object.entries(amounts).map(([resource, amount]) => [resource, amount! * BigInt(count)])
  );
}

export function total(amounts: bigint[]): bigint {
  return amounts.reduce((a, b) => a + b, 0n);
}

/** Never below zero, though a quota can be lowered under what is in use. */
export function left(limit: bigint, used = 0n): bigint {
  return limit > used ? limit - used : 0n;
}

/** A device, such as a GPU, rather than one of Kubernetes' own resources. */
export function isExtended(resource: string): boolean {
  return resource.includes('/') && !resource.includes('kubernetes.io/');
}

/** Of any vendor, whole or in part; other accelerators count too. It also takes a quota's key. */
export function isGpu(resource: string): boolean {
  return GPU.test(resource) && !resource.startsWith('count/');
}

export function toNumber(amount: bigint): number {
  return Number(`${amount}e-3`);
}

function combine(all: Amounts[], merge: (a: bigint, b: bigint) => bigint): Amounts {
  const result: Amounts = {};
  for (const [resource, amount] of all.flatMap(amounts => Object.entries(amounts))) {
    result[resource] = merge(result[resource] ?? 0n, amount!);
  }
  return result;
}
