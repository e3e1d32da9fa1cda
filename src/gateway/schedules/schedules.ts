import path from 'node:path';
import pLimit from 'p-limit';
import { SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import type { Schedule, ScheduleFacts, ScheduleList } from '../../contract/schedules';
import { listed } from '../../core/format';
import { isActive } from '../../core/runs/state';
import { parseCron } from '../../core/schedules/cron';
import { forecast } from '../../core/schedules/forecast';
import { checkZone, offsetAt } from '../../core/schedules/zone';
import { keys } from '../../core/store/layout';
import type { IDraft } from '../planning/draft';
import { runId } from '../runs/submit';
import type { Tracker } from '../runs/tracker';
import { holders, releaseSecrets } from '../secrets/holding';
import { writeMark } from '../stores/store';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { History } from './history';
import type { IKept } from './keeper';
import { chooseEngine, findKept, gather, keeperOf } from './keepers';
import { inputsOf } from './proposal';
import { notOurs } from './recurring-runs';
import { fingerprint, type Sources } from './source';

const DESCRIBED_AT_ONCE = 8;
const MOST_WARNINGS = 10;

export type Drafter = (
  request: ScheduleFacts['recipe'] & { path: string; notebook?: unknown }
) => Promise<IDraft>;

/** The schedules of one namespace. All that it knows of them, it reads from their engines. */
export class Schedules {
  constructor(
    private readonly target: ClusterTarget,
    private readonly tracker: Tracker,
    private readonly sources: Sources,
    private readonly draft: Drafter
  ) {}

  async list({ offset, limit }: Input<'schedules'>): Promise<ScheduleList> {
    const end = offset + limit;
    const { kept, problems } = await gather(this.target, async keeper =>
      (await Promise.all([keeper.own(), keeper.others(end + 1)])).flat()
    );
    const page = kept.sort((a, b) => b.created - a.created).slice(offset, end);
    return { schedules: await this.describeAll(page), hasMore: kept.length > end, problems };
  }

  async create(request: Input<'createSchedule'>): Promise<Schedule> {
    const { target } = this;
    const { cron, parameters, split, train, requestId } = request;
    parseCron(cron);
    const zone = checkZone(request.zone);
    const draft = await this.draft(request);
    const id = runId(draft.file, requestId);
    const { chosen, notes } = await chooseEngine(target, draft, request.engine);
    // The first try may have found other engines.
    const earlier = await findKept(target, id).catch(() => null);
    if (earlier) {
      return earlier.problem ? this.change(id, kept => kept.setEnabled(true)) : this.describe(id);
    }
    if (chosen instanceof SlipwayError) {
      throw chosen;
    }
    const now = Date.now();
    forecast({ cron, zone }, chosen, now);
    const terms = {
      ...(await this.taken(draft, request.notebook, notes)),
      version: 1 as const,
      cron,
      zone,
      offset: offsetAt(zone, now),
      recipe: { parameters, split, train, arguments: request.arguments },
      created: now,
      replaced: []
    };
    await this.marked(id, draft, async () => {
      const keeper = await keeperOf(target, chosen);
      // Unlike the look above, this one fails where the engine cannot say.
      if (!(await keeper!.find(id))) {
        await keeper!.create(id, draft, terms, request.experiment);
      }
    });
    return this.describe(id);
  }

  update({ id, notebook }: Input<'updateSchedule'>): Promise<Schedule> {
    return this.change(id, async kept => {
      const { facts } = kept;
      if (!facts) {
        throw notOurs(kept.name);
      }
      const { path: file } = await this.sources.describe(facts);
      if (!file) {
        throw new SlipwayError(
          'not-found',
          `${path.basename(facts.source)} is no longer at ${facts.source} under this server's root; move it back, or schedule it anew from where it is.`
        );
      }
      const plain = await this.draft({ ...facts.recipe, path: file, notebook, parameters: {} });
      const exists = (name: string) => plain.parameters.some(known => known.name === name);
      const typed = Object.entries(facts.recipe.parameters);
      const gone = typed.flatMap(([name]) => (exists(name) ? [] : name));
      const parameters = Object.fromEntries(typed.filter(([name]) => exists(name)));
      const recipe = { ...facts.recipe, parameters };
      const draft =
        gone.length < typed.length ? await this.draft({ ...recipe, path: file, notebook }) : plain;
      const { notes } = await chooseEngine(this.target, draft, kept.engine);
      if (gone.length) {
        notes.push(`The notebook no longer has ${listed(gone)}, so that value was dropped.`);
      }
      const terms = { ...facts, ...(await this.taken(draft, notebook, notes)), recipe };
      await kept.update(draft, terms);
      // The store may be another than it was.
      await writeMark(await this.target.store(), keys.scheduleIndexEntry(id));
    });
  }

  async change(id: string, action: (kept: IKept) => Promise<void>): Promise<Schedule> {
    await action(await findKept(this.target, id));
    return this.describe(id);
  }

  async remove(id: string): Promise<void> {
    const kept = await findKept(this.target, id);
    const last = await kept.latest().catch(() => null);
    await kept.remove();
    // A run that is under way has steps yet to start, which need what the schedule sends.
    const heir = last?.id && isActive(last.state) ? holders.run(last.id) : undefined;
    await releaseSecrets(this.target, holders.schedule(id), heir);
    await this.unmark(id);
  }

  /** The facts that follow from the notebook as it is now. */
  private async taken(draft: IDraft, live: unknown, notes: string[]) {
    return {
      source: draft.file,
      fingerprint: await fingerprint(draft.file, live),
      inputs: await inputsOf(this.target, draft),
      notes: [...notes, ...draft.warnings.slice(0, MOST_WARNINGS).map(({ message }) => message)],
      updated: Date.now()
    };
  }

  /** The mark in the store comes first: a schedule without one would fail unannounced. */
  private async marked(id: string, draft: IDraft, create: () => Promise<void>): Promise<void> {
    const { target } = this;
    const atHome = draft.steps.find(({ compute }) => !compute.burst);
    await target.wake(atHome && (await target.complete(atHome)).compute.image);
    await writeMark(await target.store(), keys.scheduleIndexEntry(id));
    try {
      await create();
    } catch (error) {
      // After an outage it may exist all the same.
      if ((error as SlipwayError).code !== 'unreachable') {
        await Promise.allSettled([this.unmark(id), releaseSecrets(target, holders.schedule(id))]);
      }
      throw error;
    }
  }

  /** A mark that stays costs only a look at the cluster when JupyterLab opens. */
  private unmark(id: string): Promise<void> {
    return this.target
      .store()
      .then(store => store.remove(keys.scheduleIndexEntry(id)))
      .catch(() => undefined);
  }

  async describe(id: string): Promise<Schedule> {
    return (await this.describeAll([await findKept(this.target, id)]))[0];
  }

  private async describeAll(all: IKept[]): Promise<Schedule[]> {
    const history = all.length ? await History.read(this.tracker) : null;
    return pLimit(DESCRIBED_AT_ONCE).map(all, async kept => {
      const { id, name, engine, enabled, created, facts } = kept;
      const firing = await kept.latest();
      const { next, ...times } = kept.forecast(Date.now(), firing?.due ?? null);
      return {
        id,
        name,
        engine,
        enabled,
        created,
        ...times,
        next: enabled ? next : [],
        lastRun: await history!.latest(id, firing),
        problem: kept.problem ?? firing?.problem ?? null,
        own: facts && { ...shown(facts), ...(await this.sources.describe(facts)) }
      };
    });
  }
}

function shown({ cron, zone, source, inputs, notes, updated }: ScheduleFacts) {
  return { cron, zone, source, inputs, notes, updated };
}
