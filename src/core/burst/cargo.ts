import * as z from 'zod';
import { BlobRef, type Plan, type Step } from '../../contract/plan';
import { isAtOrBelow } from '../paths';

const NAME = 'name:';
const FILE = 'file:';
/** Fetching a smaller value later would cost more than sending it unasked. */
const WORTH_WITHHOLDING_BYTES = 1 << 20;

/** A handover with all that the runner wrote in it, for finding the blobs that it names. */
export const WholeHandover = z.looseObject({
  changes: z.record(
    z.string(),
    z.looseObject({ unit: z.string().nullish(), isDefinition: z.boolean().optional() })
  ),
  units: z
    .record(
      z.string(),
      z.looseObject({
        needs: z.array(z.string()).default([]),
        uses: z.array(z.string()).default([])
      })
    )
    .default({})
});
export type WholeHandover = z.infer<typeof WholeHandover>;

/** Every blob that a record names, at any depth, once. */
export function blobsIn(value: unknown): BlobRef[] {
  const found = new Map<string, BlobRef>();
  const pending = [value];
  while (pending.length) {
    const next = pending.pop();
    if (next && typeof next === 'object') {
      const blob = 'sha256' in next && BlobRef.safeParse(next).data;
      if (blob) {
        found.set(blob.sha256, blob);
      }
      Object.values(next).forEach(part => pending.push(part));
    }
  }
  return [...found.values()];
}

export interface ICargo {
  sent: BlobRef[];
  /** Values that the step is not seen to read. They leave home only if it asks for them. */
  withheld: BlobRef[];
}

/** What a step needs of the bundle's files and of earlier steps' results. */
export function cargoOf(
  plan: Pick<Plan, 'sharing'>,
  step: Step,
  bundled: (BlobRef & { name: string })[],
  handovers: WholeHandover[]
): ICargo {
  const changes = new Map<string, WholeHandover['changes'][string]>([
    ...bundled.map(file => [FILE + file.name, { ...file, unit: null }] as const),
    ...handovers.flatMap(handover => Object.entries(handover.changes))
  ]);
  const units = new Map(handovers.flatMap(handover => Object.entries(handover.units)));
  const uses = step.cells.map(cell => plan.sharing?.uses[cell] ?? {});
  const names = new Set(uses.flatMap(({ reads = [], mayRead = [] }) => [...reads, ...mayRead]));
  const reaches = new Set(plan.sharing ? uses.flatMap(use => use.reaches ?? []) : ['all']);
  const isRead = (key: string, isDefinition = false) =>
    key.startsWith(NAME)
      ? names.has(key.slice(NAME.length)) ||
        reaches.has('all') ||
        (isDefinition && reaches.has('definitions'))
      : !key.startsWith('history:') || reaches.has('history');

  const reached = new Set(
    [...changes].flatMap(
      ([key, { unit, isDefinition }]) => (isRead(key, isDefinition) && unit) || []
    )
  );
  for (const id of reached) {
    const { needs = [], uses: called = [] } = units.get(id) ?? {};
    const further = [...needs, ...called.flatMap(name => changes.get(NAME + name)?.unit ?? [])];
    further.forEach(other => reached.add(other));
  }
  const foreseen = blobsIn([[...changes.values()], [...reached].map(id => units.get(id))]);
  const isForeseen = new Set(foreseen.map(({ sha256 }) => sha256));
  const others = blobsIn([...units.values()]).filter(({ sha256 }) => !isForeseen.has(sha256));
  const isLarge = ({ size }: BlobRef) => size >= WORTH_WITHHOLDING_BYTES;
  return {
    sent: [...foreseen, ...others.filter(blob => !isLarge(blob))],
    withheld: others.filter(isLarge)
  };
}

/**
 * The files in another cluster's handover that home must not unpack: those at absolute paths,
 * unless the notebook names the path or a folder above it in `allowed`.
 */
export function strayFiles({ changes }: WholeHandover, allowed: string[]): string[] {
  const isAllowed = (file: string) =>
    !file.split('/').includes('..') && allowed.some(top => isAtOrBelow(top, file));
  return Object.entries(changes).flatMap(([key, change]) => {
    const file = key.startsWith(`${FILE}/`) && key.slice(FILE.length);
    return file && (!isAllowed(file) || 'link' in change) ? file : [];
  });
}
