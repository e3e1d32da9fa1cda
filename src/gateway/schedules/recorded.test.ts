import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { REPOSITORY } from '../../../tests/support/project';
import {
  type IRecurringRun,
  isOurs,
  toRecurringRuns,
  toRevisions
} from '../../core/schedules/recurring';
import { derivedRunId } from './recording';

/** What Kubeflow Pipelines 2.17 answered in tests/kubeflow/schedules.test.ts. */
const recorded = (scene: string) =>
  JSON.parse(
    readFileSync(path.join(REPOSITORY, `tests/recordings/schedules/${scene}.jsonl`), 'utf8')
  );
/** A schedule of two parts, before and after an update. */
const { made, updated }: Record<string, IRecurringRun[]> = recorded('revisions');
const ids = (runs: IRecurringRun[]) => runs.map(run => run.recurring_run_id).sort();

function standing(runs: IRecurringRun[]) {
  const [{ parts, isWhole, superseded, unfinished }, ...others] = toRevisions(runs);
  expect(others).toEqual([]);
  return { parts: ids(parts), isWhole, left: ids(superseded), unfinished: ids(unfinished) };
}

test('a schedule is read back whole from its recurring runs, and makes the same ones', () => {
  const [{ id, facts, parts, revision }] = toRevisions(updated);
  expect(facts).toMatchObject({
    cron: '0 0,12 10 jul *',
    zone: 'Asia/Kolkata',
    source: '/home/jovyan/rare.ipynb'
  });
  expect([...facts.replaced].sort()).toEqual(ids(made));
  expect(toRecurringRuns(id, facts, parts[0], revision, true)).toMatchObject(
    parts.map(({ display_name, description, experiment_id, trigger }) => ({
      display_name,
      description,
      experiment_id,
      trigger: { cron_schedule: { cron: trigger!.cron_schedule!.cron } },
      max_concurrency: 1,
      no_catchup: true
    }))
  );
});

test('wherever an update is interrupted, one whole revision stands', () => {
  expect(standing([...made, updated[0]])).toEqual({
    parts: ids(made),
    isWhole: true,
    left: [],
    unfinished: ids([updated[0]])
  });
  for (const left of [made, made.slice(1), []]) {
    expect(standing([...left, ...updated])).toEqual({
      parts: ids(updated),
      isWhole: true,
      left: ids(left),
      unfinished: []
    });
  }
});

test('a missing part is noticed, and one that exists twice counts once', () => {
  expect(standing([made[0]])).toMatchObject({ parts: ids([made[0]]), isWhole: false });
  const twin = { ...made[0], recurring_run_id: 'twin', created_at: '2099-01-01T00:00:00Z' };
  expect(standing([twin, ...made])).toMatchObject({ parts: ids(made), left: ['twin'] });
});

test("a clone, and one whose facts cannot be read, count as other people's", () => {
  const clone = { ...made[0], display_name: `Clone of ${made[0].display_name}` };
  const newer = JSON.parse(JSON.stringify(made[0]).replace('\\"version\\":1', '\\"version\\":2'));
  expect([made[0], clone, newer].map(isOurs)).toEqual([true, false, false]);
});

test('the gateway gives a run the id that the runner gave it', () => {
  const { source, pipelineRun, id } = recorded('run');
  expect(derivedRunId(source, pipelineRun)).toBe(id);
});
