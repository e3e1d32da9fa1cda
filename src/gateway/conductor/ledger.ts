import { Handover } from '../../contract/handover';
import { type BlobRef, Bundle } from '../../contract/plan';
import { sha256 } from '../io/files';
import { memoize } from '../io/memo';
import type { StoredRun } from '../runs/stored-run';
import { readBlobJson } from '../stores/blobs';

/** One step's changes, as a later step is given them. */
export interface IInput {
  step: string;
  handover: BlobRef;
}

/** The version of each key at some point of a run, and the step that made it so. */
export type State = Map<string, { version: string; step: string | null }>;

/** Works out what a step would see. runner/handover/state.py is its twin. */
export class Ledger {
  private readonly handovers = new Map<string, Handover>();

  constructor(private readonly run: StoredRun) {}

  private readonly initial = memoize(async (): Promise<State> => {
    const { store, plan, record } = this.run;
    const { files } = await readBlobJson(store, plan.bundle, Bundle);
    const values = new Map(Object.entries(record.parameters));
    const given = [
      ...files.map(file => [`file:${file.name}`, file.sha256]),
      ...plan.parameters.map(p => [`parameter:${p.name}`, values.get(p.name) ?? p.default])
    ];
    return new Map(given.map(([key, version]) => [key, { version, step: null }]));
  });

  async handover(blob: BlobRef): Promise<Handover> {
    const handover =
      this.handovers.get(blob.sha256) ?? (await readBlobJson(this.run.store, blob, Handover));
    this.handovers.set(blob.sha256, handover);
    return handover;
  }

  async stateAfter(inputs: IInput[]): Promise<State> {
    const state = new Map(await this.initial());
    for (const { step, handover } of inputs) {
      for (const [key, { version }] of Object.entries((await this.handover(handover)).changes)) {
        state.set(key, { version, step });
      }
    }
    return state;
  }
}

/** The keys and prefixes for which a step saw something other than this state. */
export function staleReads({ reads, listings }: Handover, state: State): string[] {
  return [
    ...Object.keys(reads).filter(key => (state.get(key)?.version ?? null) !== reads[key]),
    ...Object.keys(listings).filter(prefix => digest(state, prefix) !== listings[prefix])
  ];
}

function digest(state: State, prefix: string): string {
  const lines = [...state]
    .filter(([key]) => key.startsWith(prefix))
    .map(([key, { version }]) => Buffer.from(`${key}\0${version}\n`));
  return sha256(Buffer.concat(lines.sort(Buffer.compare)));
}

const KINDS: Record<string, (name: string) => string> = {
  name: name => name,
  file: name => `the file ${name}`,
  random: name => `the random state of ${name}`,
  setting: name => `the setting ${name.replace(':', ' ')}`,
  import: name => `the module ${name}`,
  module: name => name.replace(':', '.'),
  patch: name => name.replace(':', '.')
};

/** Say what an attempt that was given only `seen` should have waited for. */
export function explainStale(stale: string[], state: State, seen: State): string {
  const differs = (key: string) => state.get(key)?.version !== seen.get(key)?.version;
  const key =
    stale.find(read => state.has(read) && differs(read)) ??
    [...state.keys()].find(other => differs(other) && stale.some(read => other.startsWith(read)));
  const [, kind, name] = /^(\w+):(.*)$/s.exec(key ?? '') ?? [];
  const step = key && state.get(key)?.step;
  return step
    ? `it depends on ${KINDS[kind]?.(name) ?? 'a value'}, which the step ${step} changed`
    : 'an earlier step ran again';
}
