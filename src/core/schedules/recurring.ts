import type { ScheduleFacts } from '../../contract/schedules';
import { type IKfpIr, irOf, type KfpSpec, timeOf } from '../pipelines/api';
import { parseCron } from './cron';
import { readFacts } from './facts';
import type { ITrigger } from './triggers';
import { toUtc } from './utc';

/** How the description of each of our recurring runs begins. */
export const MARK = 'Slipway schedule, revision';

export interface IRecurringRun {
  recurring_run_id: string;
  display_name?: string;
  description?: string;
  experiment_id?: string;
  status?: string;
  created_at?: string;
  trigger?: ITrigger;
  pipeline_spec?: KfpSpec;
  runtime_config?: { parameters?: Record<string, unknown> };
  error?: { message?: string };
}

/** What all recurring runs of one schedule have in common. */
export type Payload = Pick<IRecurringRun, 'experiment_id' | 'pipeline_spec' | 'runtime_config'>;

/**
 * One schedule of ours. A recurring run cannot be changed, so each change makes a new revision,
 * with one part for each expression in UTC.
 */
export interface IRevisions {
  id: string;
  facts: ScheduleFacts;
  /** Of the newest revision that has all its parts, if any has. */
  parts: IRecurringRun[];
  isWhole: boolean;
  /** The highest that any recurring run has. */
  revision: number;
  /** Parts that were replaced, or whose revision was never finished. */
  superseded: IRecurringRun[];
  unfinished: IRecurringRun[];
}

export function isEnabled({ status }: IRecurringRun): boolean {
  return status === 'ENABLED';
}

/** The requests that create one revision. */
export function toRecurringRuns(
  id: string,
  facts: ScheduleFacts,
  { experiment_id, pipeline_spec: spec, runtime_config }: Payload,
  revision: number,
  enabled: boolean
): object[] {
  const expressions = toUtc(parseCron(facts.cron), facts.offset);
  // A recurring run's own description holds only 255 characters.
  const pipelineInfo = { ...irOf(spec).pipelineInfo, description: JSON.stringify(facts) };
  const ir: IKfpIr = { ...irOf(spec), pipelineInfo };
  return expressions.map((cron, at) => ({
    display_name: id,
    description: `${MARK} ${revision}, part ${at + 1} of ${expressions.length}. Its times are in UTC.`,
    experiment_id,
    pipeline_spec: spec && 'pipeline_spec' in spec ? { ...spec, pipeline_spec: ir } : ir,
    runtime_config: { parameters: runtime_config?.parameters ?? {} },
    trigger: { cron_schedule: { cron } },
    max_concurrency: 1,
    no_catchup: true,
    mode: enabled ? 'ENABLE' : 'DISABLE'
  }));
}

export function factsIn(spec: KfpSpec | undefined): ScheduleFacts | null {
  return readFacts((irOf(spec).pipelineInfo as { description?: string } | undefined)?.description);
}

function identify(run: IRecurringRun) {
  const found = new RegExp(`^${MARK} (\\d+), part (\\d+) of (\\d+)`).exec(run.description ?? '');
  // A clone made in Pipelines' own UI has the same description, but a name with spaces.
  const facts = found && /^[a-z0-9-]+$/.test(run.display_name ?? '') && factsIn(run.pipeline_spec);
  const [revision, part, count] = found?.slice(1).map(Number) ?? [];
  return facts ? { run, id: run.display_name!, facts, revision, part, count } : null;
}

export function isOurs(run: IRecurringRun): boolean {
  return identify(run) !== null;
}

/** Other people's recurring runs are left out. */
export function toRevisions(runs: IRecurringRun[]): IRevisions[] {
  const age = (run: IRecurringRun) => timeOf(run.created_at) ?? 0;
  const known = runs
    .flatMap(run => identify(run) ?? [])
    .sort((a, b) => b.revision - a.revision || a.part - b.part || age(a.run) - age(b.run));
  return [...new Set(known.map(({ id }) => id))].map(id => {
    const own = known.filter(one => one.id === id);
    // Two servers that make the same revision at once leave each part twice.
    const partsOf = (revision: number) =>
      own
        .filter(one => one.revision === revision)
        .filter((one, at, all) => one.part !== all[at - 1]?.part);
    const whole = own.find(({ revision, count }) => partsOf(revision).length === count);
    const { facts, revision } = whole ?? own[0];
    const parts = partsOf(revision);
    const rest = own.filter(one => !parts.includes(one));
    return {
      id,
      facts,
      parts: parts.map(({ run }) => run),
      isWhole: Boolean(whole),
      revision: own[0].revision,
      superseded: rest.filter(one => one.revision <= revision).map(({ run }) => run),
      unfinished: rest.filter(one => one.revision > revision).map(({ run }) => run)
    };
  });
}
