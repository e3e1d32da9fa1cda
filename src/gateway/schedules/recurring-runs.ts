import { SlipwayError } from '../../contract/errors';
import type { Forecast, ScheduleFacts } from '../../contract/schedules';
import { notebookName } from '../../core/format';
import { type IKfpRun, timeOf } from '../../core/pipelines/api';
import { toRun } from '../../core/pipelines/listed';
import { forecast, NEXT_TIMES } from '../../core/schedules/forecast';
import {
  factsIn,
  type IRecurringRun,
  type IRevisions,
  isEnabled,
  isOurs,
  type Payload,
  toRecurringRuns,
  toRevisions
} from '../../core/schedules/recurring';
import { firesInUtcAt, triggerText, triggerTimes } from '../../core/schedules/triggers';
import { offsetAt } from '../../core/schedules/zone';
import type { PipelinesClient } from '../pipelines/client';
import { compilePipeline } from '../pipelines/compile';
import type { IDraft } from '../planning/draft';
import type { ClusterTarget } from '../targets/cluster/cluster';
import {
  type IFiring,
  type IKeeper,
  type IKept,
  NO_FORECAST,
  type Terms,
  withNotes
} from './keeper';
import { derivedRunId } from './recording';
import { RecurringApi } from './recurring-api';

const MOST_REPLACED = 24;
const MOST_UNSUCCESSFUL = 20;
/** Until then, another server may still be creating the rest of a revision. */
const UNFINISHED_MS = 5 * 60_000;

export class RecurringRuns implements IKeeper {
  readonly engine = 'pipelines';
  private readonly api: RecurringApi;

  constructor(
    private readonly target: ClusterTarget,
    client: PipelinesClient
  ) {
    this.api = new RecurringApi(client);
  }

  async own(): Promise<IKept[]> {
    return toRevisions(await this.api.marked()).map(own => new Own(this.target, this.api, own));
  }

  async others(count: number): Promise<IKept[]> {
    const found = await this.api.newest(count, run => !isOurs(run));
    return found.map(run => new Theirs(this.api, run));
  }

  async find(id: string): Promise<IKept | null> {
    const own = toRevisions(await this.api.marked(id)).at(0);
    if (own) {
      return new Own(this.target, this.api, own);
    }
    const run = await this.api.get(id);
    return run && !isOurs(run) ? new Theirs(this.api, run) : null;
  }

  async create(id: string, draft: IDraft, terms: Terms, experiment?: string): Promise<void> {
    const { facts, payload } = await compile(this.target, id, draft, terms);
    const experiment_id = await this.api.client.experimentId(experiment);
    await this.api.createAll(toRecurringRuns(id, facts, { ...payload, experiment_id }, 1, true));
  }
}

async function compile(target: ClusterTarget, id: string, draft: IDraft, terms: Terms) {
  const { spec, parameters, template, notes } = await compilePipeline(target.host, target, draft, {
    schedule: id
  });
  const payload = { pipeline_spec: spec, runtime_config: { parameters } } as Payload;
  return { facts: { ...withNotes(terms, notes), template }, payload };
}

function toFiring(run: IKfpRun, facts: ScheduleFacts | null): IFiring {
  const { state, reason, created, finished } = toRun(run, Date.now());
  // It may be a run of an earlier revision.
  const ran = facts && (factsIn(run.pipeline_spec) ?? facts);
  return {
    id: ran && derivedRunId(ran.source, run.run_id),
    pipelineRun: run.run_id,
    state,
    reason,
    created,
    finished,
    due: timeOf(run.scheduled_at) ?? created,
    template: ran?.template.sha256 ?? null
  };
}

/** A recurring run that Slipway did not make. */
class Theirs implements IKept {
  readonly engine = 'pipelines';
  readonly facts = null;
  readonly id: string;
  readonly name: string;
  readonly enabled: boolean;
  readonly created: number;
  readonly problem: string | null;

  constructor(
    private readonly api: RecurringApi,
    private readonly run: IRecurringRun
  ) {
    this.id = run.recurring_run_id;
    this.name = run.display_name ?? this.id;
    this.enabled = isEnabled(run);
    this.created = timeOf(run.created_at) ?? 0;
    this.problem = run.error?.message ?? null;
  }

  forecast(now: number, last: number | null): Forecast {
    const { trigger = {} } = this.run;
    const text = triggerText(trigger);
    const next = triggerTimes(trigger, { created: this.created, last }, now, NEXT_TIMES);
    return { ...NO_FORECAST, next, expressions: text ? [text] : [] };
  }

  async latest(): Promise<IFiring | null> {
    return (await this.api.runs([this.id], 1)).map(run => toFiring(run, null)).at(0) ?? null;
  }

  /** Its failures are its maker's to hear of. */
  async unsuccessful(): Promise<IFiring[]> {
    return [];
  }

  setEnabled(enabled: boolean): Promise<void> {
    return this.api.setEnabled([this.run], enabled);
  }

  update(): Promise<void> {
    return Promise.reject(notOurs(this.name));
  }

  realign(): Promise<void> {
    return Promise.reject(notOurs(this.name));
  }

  async tidy(): Promise<void> {}

  remove(): Promise<void> {
    return this.api.removeAll([this.run]);
  }
}

export function notOurs(name: string): SlipwayError {
  return new SlipwayError(
    'invalid',
    `Slipway knows no notebook or time zone of "${name}"; delete it, and schedule a notebook in its place.`
  );
}

class Own implements IKept {
  readonly engine = 'pipelines';
  readonly id: string;
  readonly name: string;
  readonly enabled: boolean;
  readonly created: number;
  readonly facts: ScheduleFacts;
  readonly problem: string | null;

  constructor(
    private readonly target: ClusterTarget,
    private readonly api: RecurringApi,
    private readonly revisions: IRevisions
  ) {
    const { id, facts, parts, isWhole, superseded, unfinished } = revisions;
    this.id = id;
    this.name = notebookName(facts.source);
    this.enabled = parts.some(isEnabled);
    this.created = facts.created;
    this.facts = facts;
    this.problem =
      !isWhole || (this.enabled && !parts.every(isEnabled))
        ? 'One of its recurring runs is missing or disabled, so it skips some of its times; disable it and enable it again.'
        : [...superseded, ...unfinished].some(isEnabled)
          ? 'A change to it was interrupted, so it may run twice; disable it and enable it again.'
          : null;
  }

  forecast(now: number): Forecast {
    return forecast(this.facts, 'pipelines', now, this.facts.offset);
  }

  async latest(): Promise<IFiring | null> {
    const run = (await this.api.runs(this.history(), 1)).at(0);
    if (!run) {
      return null;
    }
    const firing = toFiring(run, this.facts);
    const part = this.revisions.parts.find(one => one.recurring_run_id === run.recurring_run_id);
    // A stock account cannot read that setting, so only a run can show it.
    const problem =
      'Its last run came at another hour, so an admin has given Kubeflow Pipelines a time zone; schedule it anew with the zone UTC, and write the times as they are in that zone.';
    const isMistimed = part && timeOf(run.scheduled_at) && !firesInUtcAt(part.trigger!, firing.due);
    return isMistimed && this.facts.zone !== 'UTC' ? { ...firing, problem } : firing;
  }

  async unsuccessful(): Promise<IFiring[]> {
    const runs = await this.api.runs(this.history(), MOST_UNSUCCESSFUL, 'unsuccessful');
    return runs.map(run => toFiring(run, this.facts));
  }

  async setEnabled(enabled: boolean): Promise<void> {
    const { parts, isWhole } = this.revisions;
    if (!enabled) {
      return this.api.setEnabled(this.all(), false);
    }
    // Even with no catch-up, Pipelines would at once make up for the last time that it missed.
    const missed = await Promise.all(parts.map(part => this.hasMissedATime(part)));
    if (!isWhole || missed.some(Boolean)) {
      return this.replace(this.facts, parts[0], true);
    }
    await this.api.setEnabled(parts, true);
    await this.tidy();
  }

  async update(draft: IDraft, terms: Terms): Promise<void> {
    const { facts, payload } = await compile(this.target, this.id, draft, terms);
    const { experiment_id } = this.revisions.parts[0];
    await this.replace(facts, { ...payload, experiment_id }, this.enabled);
  }

  async realign(): Promise<void> {
    const offset = offsetAt(this.facts.zone, Date.now());
    if (offset !== this.facts.offset) {
      await this.replace({ ...this.facts, offset }, this.revisions.parts[0], this.enabled);
    }
  }

  async tidy(): Promise<void> {
    const { superseded, unfinished } = this.revisions;
    const isOld = (run: IRecurringRun) =>
      Date.now() - (timeOf(run.created_at) ?? 0) > UNFINISHED_MS;
    await this.api.retire([...superseded, ...unfinished.filter(isOld)]);
  }

  remove(): Promise<void> {
    return this.api.removeAll(this.all());
  }

  /** The new revision is whole before the old one is touched. */
  private async replace(facts: ScheduleFacts, payload: Payload, enabled: boolean): Promise<void> {
    const replaced = this.history().slice(0, MOST_REPLACED);
    const revision = this.revisions.revision + 1;
    await this.api.createAll(
      toRecurringRuns(this.id, { ...facts, replaced }, payload, revision, enabled)
    );
    await this.api.retire(this.all());
  }

  private async hasMissedATime(part: IRecurringRun): Promise<boolean> {
    if (isEnabled(part)) {
      return false;
    }
    const run = (await this.api.runs([part.recurring_run_id], 1)).at(0);
    const created = timeOf(part.created_at) ?? 0;
    const since = timeOf(run?.scheduled_at) ?? created;
    const [next] = triggerTimes(part.trigger!, { created, last: since }, since, 1);
    return next <= Date.now();
  }

  private all(): IRecurringRun[] {
    const { parts, superseded, unfinished } = this.revisions;
    // The present parts come last, so that an interrupted deletion brings back no older code.
    return [...unfinished, ...superseded, ...parts];
  }

  /** The ids of all recurring runs that have stood for it, the latest first. */
  private history(): string[] {
    const present = this.all().map(run => run.recurring_run_id);
    return [...new Set([...present.reverse(), ...this.facts.replaced])];
  }
}
