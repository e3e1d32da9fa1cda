import type { StepSummary } from '../../contract/runs';
import { currentAttempt, leadsOn } from '../../core/runs/state';
import type { IRunStatus } from '../runs/stored-run';
import { say } from './terminal';

/** How long a step's output may be held back before the user hears why. */
const QUIET_MS = 10_000;

/** Says on stderr what becomes of each step. */
export class Progress {
  private readonly said = new Map<string, string>();
  private readonly placed = new Set<string>();

  report({ summary, records }: IRunStatus): void {
    const next = records.steps.findIndex(step => !leadsOn(step));
    summary.steps.forEach((step, position) => {
      const { order, launch, start, result } = currentAttempt(records.steps[position]) ?? {};
      const { overflow } = records.steps[position].step.compute;
      if (launch && overflow?.length && !this.placed.has(step.name)) {
        this.placed.add(step.name);
        say(
          launch.burst
            ? `Step ${step.name} bursts to "${launch.burst.target}". ${launch.burst.why}`
            : `Step ${step.name} stays at home.`
        );
      }
      const isLong = start ? Date.now() - start.time > QUIET_MS : false;
      const isHeld = position === next && !order?.certain && isLong;
      const text = result?.reusedFrom
        ? `Step ${step.name} is reused from the run ${result.reusedFrom}.`
        : summary.steps.length > 1 && describe(step, isHeld, summary.id);
      if (text && text !== this.said.get(step.name)) {
        this.said.set(step.name, text);
        say(text);
      }
    });
  }
}

function describe(
  { name, state, burst }: StepSummary,
  isHeld: boolean,
  run: string
): string | null {
  if (state === 'running') {
    return isHeld
      ? `Step ${name} began beside earlier steps, so its output follows when it ends and is checked; "jupyter slipway logs ${run} --step ${JSON.stringify(name)} --follow" shows it now.`
      : `Step ${name} is running${burst ? ` on "${burst}"` : ''}.`;
  }
  return state === 'succeeded' || state === 'failed' ? `Step ${name} ${state}.` : null;
}
