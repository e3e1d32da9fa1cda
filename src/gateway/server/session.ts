import { orDamage, SlipwayError } from '../../contract/errors';
import type { Input, LiveEvent } from '../../contract/operations';
import { type RunSummary, TargetName } from '../../contract/runs';
import { Catalogue } from '../burst/catalogue';
import { homesOf } from '../burst/homes';
import type { IHost } from '../host/host';
import { resolveUnderRoot } from '../io/files';
import type { Library } from '../lineage/library';
import { openLibrary } from '../lineage/open';
import type { IDraft } from '../planning/draft';
import type { IDraftRequest } from '../planning/request';
import { Planner } from '../planning/planner';
import { StoredRun } from '../runs/stored-run';
import { Tracker } from '../runs/tracker';
import { LocalTarget } from '../targets/local';
import type { ITarget } from '../targets/target';
import { ClusterLink } from './cluster-link';
import { Topics } from './topics';

/** With no tab listening for this long, nothing is watched or polled. */
const REST_AFTER_MS = 60_000;
const MOST_OPEN_RUNS = 50;

/** What one Jupyter server's gateway holds between requests. */
export class Session {
  readonly planner: Planner;
  readonly cluster: ClusterLink;
  readonly topics = new Topics();
  private readonly local: Tracker;
  private readonly listeners = new Set<(event: LiveEvent) => void>();
  private readonly submitting = new Map<string, Promise<RunSummary>>();
  private readonly opened = new Map<string, StoredRun>();
  private resting: NodeJS.Timeout | undefined;

  constructor(
    readonly host: IHost,
    readonly root: string
  ) {
    const emit = (event: LiveEvent) => this.listeners.forEach(listener => listener(event));
    this.planner = new Planner(host);
    this.local = new Tracker(new LocalTarget(host), emit);
    this.cluster = new ClusterLink(host, emit, this.topics);
  }

  trackers(): [TargetName, Tracker][] {
    const cluster = this.cluster.current?.tracker;
    return cluster
      ? [
          ['local', this.local],
          ['cluster', cluster]
        ]
      : [['local', this.local]];
  }

  /** For one request. A cluster that is known to be away is not waited for. */
  library(): Library {
    const trackers = this.trackers().map(([, tracker]) => tracker);
    const library = openLibrary(
      trackers.flatMap(({ target, watchProblem }) => (watchProblem ? [] : target))
    );
    trackers.forEach(({ watchProblem }) => watchProblem && library.note(watchProblem));
    return library;
  }

  burstTargets(): Catalogue {
    return new Catalogue(this.host, this.cluster.current?.target ?? null);
  }

  /** Where a new run on this target has its records. */
  async resolve(target: string): Promise<ITarget> {
    const local = this.local.target;
    if (target === 'local' || target === 'cluster') {
      return target === 'local' ? local : this.cluster.require();
    }
    return (await homesOf(target, local, this.cluster.current?.target ?? null)).homes[0];
  }

  async draft({
    path,
    target,
    ...input
  }: Input<'plan'> & Pick<IDraftRequest, 'study'>): Promise<IDraft> {
    const { current } = this.cluster;
    const isBurst = !TargetName.safeParse(target).success;
    const hasTeam = target === 'cluster' || (isBurst && current);
    return this.planner.draft({
      ...input,
      file: await resolveUnderRoot(this.root, path),
      root: this.root,
      remote: target !== 'local',
      team: hasTeam ? async () => this.cluster.require().client : undefined,
      home: target === 'cluster' ? async () => this.cluster.require() : undefined,
      burst: isBurst ? target : undefined,
      secretsIn: current?.choice
    });
  }

  follow(): void {
    this.trackers().forEach(([, tracker]) => tracker.follow());
    this.restWhenUnheard();
  }

  listen(listener: (event: LiveEvent) => void): () => void {
    this.listeners.add(listener);
    return () => {
      this.listeners.delete(listener);
      this.restWhenUnheard();
    };
  }

  /** Have the run's tracker look at it now. */
  changed(target: ITarget, id: string): void {
    this.opened.delete(id);
    this.trackers().forEach(([, tracker]) => tracker.target === target && tracker.refresh(id));
  }

  /** Requests with one id that overlap share one submit. Later ones find its run in the store. */
  submitOnce(requestId: string, submit: () => Promise<StoredRun>): Promise<RunSummary> {
    const summary =
      this.submitting.get(requestId) ??
      submit()
        .then(async run => {
          this.changed(run.target, run.record.id);
          return (await run.status()).summary;
        })
        .finally(() => this.submitting.delete(requestId));
    this.submitting.set(requestId, summary);
    return summary;
  }

  /** The target that has the run, and the run itself unless its records are damaged. */
  async locate(id: string): Promise<{ target: ITarget; run: StoredRun | SlipwayError }> {
    const targets = this.trackers().map(([, tracker]) => tracker.target);
    const known = this.opened.get(id);
    if (known && targets.includes(known.target)) {
      return { target: known.target, run: known };
    }
    let trouble: unknown = new SlipwayError(
      'not-found',
      `There is no run ${id}; it was deleted, or belongs to another cluster.`
    );
    for (const target of targets) {
      try {
        await target.store();
        const run = await orDamage(StoredRun.open(target, id));
        if (run instanceof StoredRun && run.isOwn) {
          if (this.opened.size >= MOST_OPEN_RUNS) {
            this.opened.clear();
          }
          this.opened.set(id, run);
        }
        if (run instanceof SlipwayError || run?.isOwn) {
          return { target, run };
        }
      } catch (error) {
        trouble = (error as SlipwayError).code === 'no-store' ? trouble : error;
      }
    }
    throw trouble;
  }

  async run(id: string): Promise<StoredRun> {
    const { run } = await this.locate(id);
    if (run instanceof SlipwayError) {
      throw run;
    }
    return run;
  }

  private restWhenUnheard(): void {
    clearTimeout(this.resting);
    this.resting = setTimeout(() => {
      if (this.listeners.size === 0) {
        this.trackers().forEach(([, tracker]) => tracker.rest());
      }
    }, REST_AFTER_MS);
  }
}
