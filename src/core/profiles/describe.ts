import type { Compute } from '../../contract/notebook';
import { counted } from '../format';
import { parseQuantity } from '../kubernetes/quantity';

export type Size = Pick<Compute, 'cpu' | 'memory' | 'gpus'>;

export function describeSize({ cpu, memory, gpus }: Size): string {
  const parts = [
    cpu && `${cpu} CPU`,
    memory && formatMemory(memory),
    Number(gpus) > 0 && counted(Number(gpus), 'GPU')
  ];
  return parts.filter(Boolean).join(', ') || "the cluster's default size";
}

/** As it was written, unless that is a bare count of bytes. */
export function formatMemory(memory: string): string {
  const bytes = /^\d+$/.test(memory) && parseQuantity(memory);
  if (!bytes) {
    return memory;
  }
  return bytes < 2 ** 30
    ? `${Math.round(bytes / 2 ** 20)}Mi`
    : `${Number((bytes / 2 ** 30).toFixed(1))}Gi`;
}

/** Prices carry no currency. A small one keeps its digits, so that it does not read as free. */
export function formatCost(amount: number): string {
  return amount > 0 && amount < 0.1 ? String(Number(amount.toPrecision(2))) : amount.toFixed(2);
}
