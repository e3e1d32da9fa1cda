/** Keys in the store. docs/store.md describes them; runner/layout.py is their twin. */

import type { Plan, Step } from '../../contract/plan';
import type { ResultRecord } from '../../contract/records';
import type { WorkloadKind } from '../../contract/training';

export interface IAttempt {
  run: string;
  step: string;
  attempt: number;
  /** Set for the first attempt of a run that has one step. */
  isSole?: boolean;
  /** Set for training on a cluster. */
  kind?: WorkloadKind;
}

export function attemptAt(
  plan: Pick<Plan, 'steps'>,
  run: string,
  step: Step,
  attempt: number
): IAttempt {
  const isSole = plan.steps.length === 1 && attempt === 1;
  return { run, step: step.id, attempt, isSole, kind: step.training?.kind ?? undefined };
}

const END_OF_TIME_MS = 10 ** 13 - 1;
/** Its result is the attempt's, and a step that is not distributed has no other. */
const RANK = 0;

/** S3 lists only in ascending order, so index keys begin with time counted backwards. */
function inverted(time: number): string {
  return String(END_OF_TIME_MS - time).padStart(13, '0');
}

const stepFolder = (run: string, step: string) => `v1/runs/${run}/steps/${step}/`;
const folder = ({ run, step, attempt }: IAttempt) => `${stepFolder(run, step)}${attempt}/`;
export const replica = ({ run, step, attempt }: IAttempt) => `${run}.${step}.${attempt}.${RANK}`;

export const keys = {
  all: 'v1/',
  blobs: 'v1/blobs/',
  blob: (sha256: string) => `v1/blobs/${sha256.slice(0, 2)}/${sha256}`,
  /** Written anew whenever a blob is found in the store instead of being sent. */
  touched: (sha256: string) => `v1/touched/${sha256.slice(0, 2)}/${sha256}`,
  touchedBlobs: 'v1/touched/',
  receipts: 'v1/receipts/',
  bundleReceipts: 'v1/receipts/bundles/',
  /** There while the store is known to have every file of this bundle. */
  receipt: (sha256: string) => `v1/receipts/bundles/${sha256}`,
  sweeps: 'v1/receipts/sweeps/',
  /** There while the store is being cleaned. */
  sweep: (id: string) => `v1/receipts/sweeps/${id}`,
  deletions: 'v1/receipts/deletions/',
  /** There while the run is being deleted. */
  deletion: (run: string, id: string) => `v1/receipts/deletions/${run}.${id}`,
  /** What a deleted run named, while that counts as just used. */
  deleted: (run: string) => `v1/deleted/${run}.json`,
  deletedRuns: 'v1/deleted/',
  /** Copies of served models. The UID tells apart two clusters that share a store. */
  served: (namespace: string, uid: string | null) =>
    `v1/served/${namespace}${uid ? `.${uid.slice(0, 8)}` : ''}/`,
  pins: 'v1/pins/',
  pin: (artifact: string) => `v1/pins/${artifact}`,
  /** In an exchange: the blobs that a burst runner asks home for. */
  wants: 'v1/wants/',
  probe: (name: string) => `v1/probes/${name}`,

  runFolder: (run: string) => `v1/runs/${run}/`,
  run: (run: string) => `v1/runs/${run}/run.json`,
  cancel: (run: string) => `v1/runs/${run}/cancel.json`,
  conductors: (run: string) => `v1/runs/${run}/conductors/`,
  conductor: (run: string, number: number) => `v1/runs/${run}/conductors/${number}.json`,
  pipeline: (run: string) => `v1/runs/${run}/pipeline/run.json`,
  pipelineFolder: (run: string) => `v1/runs/${run}/pipeline/`,
  /** A retry in Pipelines adds attempts, and so outdates an end. */
  pipelineEnd: (run: string, attempts: number) => `v1/runs/${run}/pipeline/end-${attempts}.json`,
  stepFolder,
  verdict: (run: string, step: string) => `${stepFolder(run, step)}verdict.json`,
  order: (attempt: IAttempt) => `${folder(attempt)}order.json`,
  launch: (attempt: IAttempt) => `${folder(attempt)}launch.json`,
  attemptFolder: folder,
  placement: (attempt: IAttempt) => `${folder(attempt)}placement.json`,
  /** Unlike a record, it is written again and again, and removed in the end. */
  escort: (attempt: IAttempt) => `${folder(attempt)}escort.json`,
  sent: (attempt: IAttempt) => `${folder(attempt)}sent.json`,
  created: (attempt: IAttempt) => `${folder(attempt)}created.json`,
  stop: (attempt: IAttempt) => `${folder(attempt)}stop.json`,
  arrival: (attempt: IAttempt) => `${folder(attempt)}arrival.json`,
  end: (attempt: IAttempt) => `${folder(attempt)}end.json`,
  start: (attempt: IAttempt, rank = RANK) => `${folder(attempt)}${rank}/start.json`,
  result: (attempt: IAttempt, rank = RANK) => `${folder(attempt)}${rank}/result.json`,
  rounds: (attempt: IAttempt) => `${folder(attempt)}rounds/`,

  checkpoints: (run: string) => `v1/checkpoints/${run}/`,
  stepCheckpoints: (run: string, step: string) => `v1/checkpoints/${run}/${step}/`,
  attemptJournals: ({ run, step, attempt }: IAttempt) => `v1/journals/${run}/${step}/${attempt}/`,
  journals: (run: string) => `v1/journals/${run}/`,
  journalChunks: ({ run, step, attempt }: IAttempt, rank = RANK) =>
    `v1/journals/${run}/${step}/${attempt}/${rank}/`,
  tensorboard: (run: string) => `v1/tensorboards/${run}/`,
  usage: (run: string) => `v1/usage/${run}/`,
  attemptUsage: ({ run, step, attempt }: IAttempt) => `v1/usage/${run}/${step}/${attempt}/`,

  runIndex: 'v1/index/runs/',
  runIndexEntry: (run: string, time: number) => `v1/index/runs/${inverted(time)}.${run}`,
  pipelineIndexEntry: (pipelineRun: string) => `v1/index/pipelines/${pipelineRun}.json`,
  /** Marks what a Katib experiment needs, for as long as it may start trials. */
  tuningIndex: 'v1/index/tunings/',
  scheduleIndex: 'v1/index/schedules/',
  scheduleIndexEntry: (schedule: string) => `v1/index/schedules/${schedule}`,
  resultIndexEntry: (attempt: IAttempt, time: number) =>
    `v1/index/results/${inverted(time)}.${replica(attempt)}`,
  reuseIndex: (key: string) => `v1/index/reuse/${key}/`,
  reuseIndexEntry: (key: string, attempt: IAttempt, time: number) =>
    `v1/index/reuse/${key}/${inverted(time)}.${replica(attempt)}`,
  madeIndex: (sha256: string) => `v1/index/uses/${sha256}/`,
  madeIndexEntry: (attempt: IAttempt, sha256: string) =>
    `v1/index/uses/${sha256}/made.${replica(attempt)}`,
  readIndex: (sha256: string) => `v1/index/reads/${sha256}/`,
  readIndexEntry: (attempt: IAttempt, sha256: string, time: number) =>
    `v1/index/reads/${sha256}/${inverted(time)}.${replica(attempt)}`,
  copies: 'v1/index/copies/',
  copyIndex: (sha256: string) => `v1/index/copies/${sha256}/`,
  copyIndexEntry: (artifact: string, sha256: string, time: number) =>
    `v1/index/copies/${sha256}/${inverted(time)}.${artifact}`,
  /** For an artifact of Pipelines, whose hashes are known only once it has been copied. */
  hashIndex: (artifact: string) => `v1/index/hashes/${artifact}/`
};

/** The index keys that lead to rank 0's result. */
export function indexKeysOf(attempt: IAttempt, step: Step, result: ResultRecord): string[] {
  const { files, outputs, read, time, outcome } = result;
  const all = [
    ...[...files, ...outputs].map(({ sha256 }) => keys.madeIndexEntry(attempt, sha256)),
    ...read.map(sha256 => keys.readIndexEntry(attempt, sha256, time)),
    keys.resultIndexEntry(attempt, time),
    ...(step.key && outcome === 'succeeded' ? [keys.reuseIndexEntry(step.key, attempt, time)] : [])
  ];
  return [...new Set(all)];
}

/** The hash in the key of a blob or of its mark. */
export function hashIn(key: string): string | undefined {
  return /^v1\/(?:blobs|touched)\/..\/([0-9a-f]{64})$/.exec(key)?.[1];
}

export function parseCopyIndexEntry(key: string): { artifact: string; time: number } | null {
  const match = /\/(\d{13})\.([^/]+)$/.exec(key);
  return match && { artifact: match[2], time: END_OF_TIME_MS - Number(match[1]) };
}

export function parseRunIndexEntry(key: string): { id: string; time: number } | null {
  const match = /\/(\d{13})\.([a-z0-9-]+)$/.exec(key);
  return match && { id: match[2], time: END_OF_TIME_MS - Number(match[1]) };
}

/** Of an entry in the index of reuse, of reads or of what was made. */
export function parseAttemptEntry(key: string): IAttempt | null {
  const match = /\/(?:\d{13}|made)\.([a-z0-9-]+)\.([a-z0-9-]+)\.(\d+)\.\d+$/.exec(key);
  return match && { run: match[1], step: match[2], attempt: Number(match[3]) };
}

/** What the key of a `UsageRecord` says. */
export interface IUsageKey {
  key: string;
  /** Equal for the records of one runner. */
  sampler: string;
  step: string;
  attempt: number;
  member: number;
  since: number;
  until: number;
}

export function parseUsageKey(key: string): IUsageKey | null {
  const match = /^(v1\/usage\/[^/]+\/([^/]+)\/(\d+)\/(\d+)\.(\d{13}))\.(\d{13})\.json$/.exec(key);
  if (!match) {
    return null;
  }
  const [attempt, member, since, until] = match.slice(3).map(Number);
  return { key, sampler: match[1], step: match[2], attempt, member, since, until };
}

/** Each runner's newest record, in the order in which the runners began. */
export function newestUsage(listed: string[]): IUsageKey[] {
  const parsed = listed.flatMap(key => parseUsageKey(key) ?? []).sort((a, b) => a.until - b.until);
  return [...new Map(parsed.map(one => [one.sampler, one])).values()].sort(
    (a, b) => a.since - b.since
  );
}

/** A chunk is named by the offset in the journal at which it begins. */
export function chunkOffset(key: string): number {
  return Number(key.slice(key.lastIndexOf('/') + 1));
}

/** Names one file or output of one result for good. */
export function artifactId(attempt: IAttempt, position: number): string {
  return `${replica(attempt)}.${position}`;
}
