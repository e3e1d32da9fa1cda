import { describe, expect, test } from 'vitest';
import { readWorkflows } from '../../../tests/support/workflows';
import type { StepSummary } from '../../contract/runs';
import { withEngine } from '../runs/engine';
import { sightWorkflow } from './sighting';

const replay = (scene: string) =>
  readWorkflows(scene).map(({ server, workflow, pods, steps, time }) => ({
    server,
    steps,
    at: (later = 0) => sightWorkflow(workflow, pods, [], steps, time + later)
  }));
const named = (steps: string[], ...states: StepSummary['state'][]) =>
  steps.map((name, at) => ({ name, state: states[at], reason: null }));

describe('what a real Pipelines was recorded doing', () => {
  test.each(replay('failed'))('$server: a failure is laid to its step', ({ at, steps }) => {
    expect(at().end).toMatchObject({ cancelled: false, step: 'fit' });
    const own = named(steps, 'succeeded', 'failed', 'skipped');
    const recorded = own.map(one => ({ ...one, reason: one.name === 'fit' ? 'ValueError' : null }));
    expect(withEngine({ state: 'running', reason: null, steps: recorded }, steps, at())).toEqual({
      state: 'failed',
      reason: 'Step fit: ValueError',
      steps: recorded
    });
  });

  test.each(replay('cancelled'))('$server: a terminated run is no failure', ({ at, steps }) => {
    const recorded = { state: 'running', reason: null, steps: named(steps) } as const;
    expect(withEngine(recorded, steps, at()).state).toBe('cancelled');
  });

  test.each(replay('no-image'))('$server: a pod that cannot start says why', ({ at, steps }) => {
    const waiting = named(steps, 'waiting', 'waiting');
    const now = withEngine({ state: 'pending', reason: null, steps: waiting }, steps, at());
    expect(now.reason).toMatch(/^Step first: The image \S+ cannot be pulled/);
    expect(now.steps.map(({ state }) => state)).toEqual(['pending', 'waiting']);
    expect(at(3_600_000).waits).toMatchObject([{ step: 'first', hopeless: true }]);
  });
});
