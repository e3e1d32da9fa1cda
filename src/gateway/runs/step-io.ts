import * as z from 'zod';
import { Handover } from '../../contract/handover';
import type { BlobRef, Plan, Step } from '../../contract/plan';
import type { ResultRecord } from '../../contract/records';
import type { StepInput, StepIo, StepOutput } from '../../contract/step-io';
import { RUNNER_FILE } from '../../core/kubernetes/pod';
import type { IAttemptRecords } from '../../core/runs/attempt';
import { currentAttempt } from '../../core/runs/state';
import { readBlobJson } from '../stores/blobs';
import { findStep } from './journal';
import type { StoredRun } from './stored-run';

/** Shared among the steps that are asked for, since a step may read a folder of any size. */
const MOST_LISTED = 1000;
const FEWEST_LISTED = 20;

/** A change has a `unit` if it is a value that was stored, and a `size` if it is a file. */
const Passed = Handover.pick({ reads: true, outside: true, packages: true }).extend({
  changes: z.record(
    z.string(),
    z.object({ version: z.string(), unit: z.string().optional(), size: z.int().optional() })
  )
});
export type Passed = z.infer<typeof Passed>;

/** The handovers that an attempt started from, in order, with their steps' names. */
type Given = { step: string | null; passed: Passed }[];

const known = new WeakMap<StoredRun, Map<string, Promise<Passed>>>();

export async function describeIo(run: StoredRun, name?: string): Promise<StepIo[]> {
  const focus = name === undefined ? null : findStep(run, name);
  const steps = await Promise.all(
    (await run.records()).steps.map(async records => {
      const attempt = currentAttempt(records);
      const { inputs = [], own = null } = attempt ? await readInputs(run, attempt) : {};
      const basis: StepIo['basis'] = own ? 'seen' : attempt ? 'expected' : 'none';
      return { name: records.step.name, basis, inputs, own, result: attempt?.result };
    })
  );

  const readers = new Map<string, string[]>();
  for (const step of steps.filter(({ basis }) => basis === 'seen')) {
    for (const { from, kind, name } of step.inputs) {
      const key = JSON.stringify([from, kind, name]);
      readers.set(key, [...(readers.get(key) ?? []), step.name]);
    }
  }
  const wanted = focus === null ? steps : [steps[focus]];
  const most = Math.max(FEWEST_LISTED, Math.floor(MOST_LISTED / wanted.length));
  return wanted.map(({ name, basis, inputs, own, result }) => {
    const outputs = (result ? outputsOf(result, own) : []).map(output => ({
      ...output,
      to: readers.get(JSON.stringify([name, output.kind, output.name])) ?? []
    }));
    return {
      name,
      basis,
      inputs: inputs.sort(byKind).slice(0, most),
      outputs: outputs.sort(byKind).slice(0, most),
      unlisted: {
        inputs: Math.max(0, inputs.length - most),
        outputs: Math.max(0, outputs.length - most)
      }
    };
  });
}

/** What an attempt read, and its own handover. Without one, what its code names. */
export async function readInputs(
  run: StoredRun,
  { step, order, result }: IAttemptRecords
): Promise<{ inputs: StepInput[]; own: Passed | null }> {
  const fromKernel = run.plan.start ? [{ step: null, handover: run.plan.start }] : [];
  const own = result?.handover ? await readPassed(run, result.handover) : null;
  const given: Given = await Promise.all(
    [...fromKernel, ...(order?.inputs ?? [])].map(async input => ({
      step: input.step,
      passed: await readPassed(run, input.handover)
    }))
  );
  const keys = own ? keysRead(own) : keysNamed(run.plan, step);
  return { inputs: keys.flatMap(key => inputAt(run, key, given, own) ?? []), own };
}

/** A blob never changes, and a page asks again and again. */
function readPassed(run: StoredRun, blob: BlobRef): Promise<Passed> {
  const blobs = known.get(run) ?? new Map<string, Promise<Passed>>();
  known.set(run, blobs);
  if (!blobs.has(blob.sha256)) {
    const reading = readBlobJson(run.store, blob, Passed);
    reading.catch(() => blobs.delete(blob.sha256));
    blobs.set(blob.sha256, reading);
  }
  return blobs.get(blob.sha256)!;
}

/** A key without a version was looked for in vain, or is a name of the step's own prelude. */
function keysRead({ reads, outside }: Passed): string[] {
  const found = Object.keys(reads).filter(key => reads[key] !== null);
  const beyond = Object.keys(outside).filter(file => outside[file] !== null);
  const all = new Set([...found, ...beyond.map(file => `file:${file}`)]);
  // Importing from the runner's own archive is a read too.
  return [...all].filter(key => !key.endsWith(`/${RUNNER_FILE}`));
}

/** What the step's cells read before they bind it, and the parameters that reach them. */
function keysNamed({ sharing, parameters }: Plan, step: Step): string[] {
  const [read, bound] = [new Set<string>(), new Set<string>()];
  for (const cell of step.cells) {
    const { reads = [], binds = [] } = sharing?.uses[cell] ?? {};
    reads.filter(name => !bound.has(name)).forEach(name => read.add(name));
    binds.forEach(name => bound.add(name));
  }
  const derived = new Map(Object.entries(sharing?.derived ?? {}));
  const reaching = new Set(['*', ...read].flatMap(name => derived.get(name) ?? []));
  const used = parameters.filter(
    ({ name, places }) =>
      reaching.has(name) ||
      step.environment.includes(name) ||
      places.some(({ cell }) => step.cells.includes(cell))
  );
  return [...used.map(({ name }) => `parameter:${name}`), ...[...read].map(name => `name:${name}`)];
}

function inputAt(run: StoredRun, key: string, given: Given, own: Passed | null): StepInput | null {
  const [, prefix, name] = /^(\w+):(.*)$/s.exec(key) ?? [];
  const maker = given.findLast(({ passed }) => key in passed.changes);
  const { unit, size = null } = maker?.passed.changes[key] ?? {};
  const input = { name, from: maker?.step ?? null, value: null, size };
  if (prefix === 'parameter') {
    const value =
      new Map(Object.entries(run.record.parameters)).get(name) ??
      run.plan.parameters.find(parameter => parameter.name === name)?.default;
    return { ...input, kind: 'parameter', value: value ?? null };
  }
  if (prefix === 'name') {
    return unit ? { ...input, kind: 'variable' } : null;
  }
  // Not a folder that an earlier step made, nor a file that one deleted.
  const isFile = !maker || size !== null || Boolean(own?.outside[name]);
  return prefix === 'file' && isFile ? { ...input, kind: 'file' } : null;
}

function outputsOf(result: ResultRecord, own: Passed | null): Omit<StepOutput, 'to'>[] {
  const outputs = new Map<string, Omit<StepOutput, 'to'>>();
  const add = (kind: StepOutput['kind'], name: string, facts: Partial<StepOutput>) =>
    outputs.set(`${kind}:${name}`, {
      kind,
      name,
      isKept: false,
      value: null,
      size: null,
      ...facts
    });
  for (const [key, { unit, size }] of Object.entries(own?.changes ?? {})) {
    const [, prefix, name] = /^(name|file):(.*)$/s.exec(key) ?? [];
    if (prefix === 'name' && unit) {
      add('variable', name, {});
    } else if (prefix === 'file' && (size !== undefined || own?.outside[name] === null)) {
      add('file', name, { size: size ?? null });
    }
  }
  for (const { name, type, size } of result.outputs) {
    add('variable', name, { isKept: true, value: type, size });
  }
  result.files.forEach(({ name, size }) => add('file', name, { isKept: true, size }));
  Object.entries(result.metrics).forEach(([name, n]) => add('metric', name, { value: String(n) }));
  return [...outputs.values()];
}

/** Files come last: they are what a long list is cut for. */
const KINDS = ['parameter', 'metric', 'variable', 'file'];

function byKind(a: StepInput | StepOutput, b: StepInput | StepOutput): number {
  return KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || (a.name < b.name ? -1 : 1);
}
