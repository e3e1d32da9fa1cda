import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { IForeignRun } from '../../src/core/lineage/foreign-graph';
import { type IKfpIr } from '../../src/core/pipelines/api';
import { keys } from '../../src/core/store/layout';
import type { IVisibleRuns } from '../../src/gateway/lineage/metadata-source';
import type { StoredRun } from '../../src/gateway/runs/stored-run';
import type { IScene } from './lineage-scenes';
import { REPOSITORY } from './project';

const FOLDER = path.join(REPOSITORY, 'tests', 'recordings', 'lineage');

/** What a real Pipelines left of the scenes in ML Metadata, and Slipway's component in its store. */
export interface ILineageRecording {
  scene: IScene;
  namespaces: { own: string; other: string };
  runs: (IForeignRun & { ir: IKfpIr })[];
  metadata: object;
  objects: Record<string, string>;
}

export function readLineageRecording(name = 'kfp-2.17.0'): ILineageRecording {
  return JSON.parse(readFileSync(path.join(FOLDER, `${name}.json`), 'utf8'));
}

export function writeLineageRecording(name: string, recording: ILineageRecording): void {
  // The code of a step is long, and no lineage reads it.
  const lean = (key: string, value: unknown) =>
    ['command', 'args', 'env'].includes(key) ? undefined : value;
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(path.join(FOLDER, `${name}.json`), `${JSON.stringify(recording, lean)}\n`);
}

/** A run's records, and the blobs that lineage reads. */
export async function objectsOf(run: StoredRun): Promise<Record<string, string>> {
  const { store, record, plan } = run;
  const attempts = (await run.records()).steps.flatMap(step => step.attempts);
  const blobs = [
    record.plan,
    plan.notebook,
    plan.bundle,
    ...attempts.flatMap(({ result }) => result?.handover ?? [])
  ];
  const wanted = [
    keys.runIndexEntry(record.id, record.time),
    ...(await store.list(keys.runFolder(record.id))),
    ...blobs.map(({ sha256 }) => keys.blob(sha256))
  ];
  const read = wanted.map(async key => [key, (await buffer((await store.read(key))!)).toString()]);
  return Object.fromEntries(await Promise.all(read));
}

/** Stands where the API of Pipelines says which runs a user may see: it lets these through. */
export function letThrough(
  runs: ILineageRecording['runs'],
  namespace: string | null
): IVisibleRuns {
  const newest = runs.map(run => ({ ...run, position: run.id })).sort((a, b) => b.time - a.time);
  const find = (id: string) => runs.find(run => run.id === id);
  return {
    namespace,
    list: async from => ({
      runs: newest.slice(
        Math.max(
          0,
          newest.findIndex(({ id }) => id === from)
        )
      ),
      next: null
    }),
    find: async id => find(id) ?? null,
    ir: async id => find(id)?.ir ?? {}
  };
}
