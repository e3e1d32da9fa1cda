import type { V1Pod } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import type { JobList } from '../../contract/jobs';
import { ManagedKind } from '../../contract/managed';
import type { Input, LiveEvent, Output } from '../../contract/operations';
import type { Dashboard, Holders, Owner, Share, Topic } from '../../contract/resources';
import { sharesOf } from '../../core/resources/gauges';
import { ownerOf } from '../../core/resources/owners';
import { peak } from '../../core/room/amounts';
import type { IDemand } from '../../core/room/demand';
import { memoize, memoizeFor } from '../io/memo';
import type { Mirror } from '../kubernetes/mirror';
import { ManagedLists } from '../managed/lists';
import type { Tracker } from '../runs/tracker';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { componentsOf } from './components';
import { dashboardOf } from './dashboard';
import { Feed } from './feed';
import { gaugesOf, quotaOf } from './gauges';
import { holdersOf } from './holders';
import { OtherJobList } from './job-list';
import { Mirrors } from './mirrors';
import { Terminations } from './terminations';
import { type IWaitingStep, WaitingRuns } from './waiting-runs';
import { gaugedQuotas, needIn, wantsIn } from './wants';

const GAUGE_GAP_MS = 25;
const LIST_GAP_MS = 500;
const NEWEST_RUNS = 100;
const COMPONENTS_FRESH_MS = 55_000;

/** The namespace as watches show it, shared by all tabs. Creating one contacts nothing. */
export class NamespaceView {
  readonly feeds: Record<Topic, Feed>;
  readonly components = memoizeFor(COMPONENTS_FRESH_MS, () => componentsOf(this.target));
  readonly managed: ManagedLists;
  private readonly mirrors: Mirrors;
  private readonly jobList: OtherJobList;
  private readonly terminations: Terminations;
  private readonly waitingRuns: WaitingRuns;
  /** As last read. The gauges do not wait for the store. */
  private waitingSteps: IWaitingStep[] = [];

  constructor(
    private readonly target: ClusterTarget,
    private readonly runs: Pick<Tracker, 'list'>
  ) {
    const mirrors = (this.mirrors = new Mirrors(target.client));
    this.managed = new ManagedLists(target.client, mirrors);
    this.jobList = new OtherJobList(target, mirrors);
    this.terminations = new Terminations(name => target.client.get('workflows', name));
    this.waitingRuns = new WaitingRuns(target);
    const changes = (topic: Topic) =>
      new Feed({
        mirrors: () => mirrors.of(topic),
        event: async () => ({ type: 'changed', topic }),
        // Each has the tabs ask for a list, whose cost grows with the namespace.
        gapMs: () => Math.max(LIST_GAP_MS, mirrors.pods.size)
      });
    this.feeds = {
      quota: new Feed({
        mirrors: () => mirrors.of('quota'),
        event: async () => ({ type: 'quota', quota: quotaOf(mirrors) }),
        gapMs: () => GAUGE_GAP_MS
      }),
      resources: new Feed({
        mirrors: () => mirrors.of('resources'),
        event: async () => {
          void this.readWaitingRuns();
          return { type: 'resources', resources: gaugesOf(mirrors, this.wants()) };
        },
        gapMs: () => GAUGE_GAP_MS
      }),
      jobs: changes('jobs'),
      dashboard: changes('dashboard'),
      schedules: changes('schedules'),
      targets: changes('targets'),
      ...(Object.fromEntries(ManagedKind.options.map(id => [id, changes(id)])) as Record<
        ManagedKind,
        Feed
      >)
    };
  }

  hear(event: LiveEvent): void {
    if (this.waitingRuns.hear(event)) {
      this.feeds.resources.refresh();
    }
  }

  async resources(): Promise<Output<'resources'>> {
    await Promise.all([
      this.mirrors.load(() => this.mirrors.of('resources')),
      this.readWaitingRuns()
    ]);
    return { quota: quotaOf(this.mirrors), ...gaugesOf(this.mirrors, this.wants()) };
  }

  async holders(gauge: Input<'holders'>): Promise<Holders> {
    const { quotas, limitRanges } = this.mirrors;
    await this.mirrors.load(() => [quotas, limitRanges, ...this.mirrors.owners]);
    const found = await holdersOf(this.target.client, this.mirrors, this.wants(), gauge);
    return { ...found, holders: await this.markSelf(found.holders) };
  }

  /** For each gauge, the most that one of them would add. */
  async shares(demands: IDemand[]): Promise<Share[]> {
    const { mirrors } = this;
    await this.mirrors.load(() => [mirrors.quotas, mirrors.limitRanges]);
    return gaugedQuotas(mirrors).flatMap(quota =>
      sharesOf(quota, peak(...demands.map(demand => needIn(mirrors, quota, demand))))
    );
  }

  async runningPods(): Promise<V1Pod[]> {
    const { pods } = this.mirrors;
    await pods.ready();
    refuseUnless(pods, !pods.standing?.missing);
    return pods.all!.filter(pod => pod.status?.phase === 'Running');
  }

  async ownerOfPod(name: string): Promise<Owner> {
    const { mirrors } = this;
    await this.mirrors.load(() => mirrors.owners);
    const pod = mirrors.pods.get(name);
    if (!pod) {
      throw new SlipwayError('not-found', `There is no pod "${name}"; it may have ended.`);
    }
    const [owner] = await this.markSelf([ownerOf('Pod', pod, mirrors.find)]);
    return owner;
  }

  async jobs(): Promise<JobList> {
    await this.mirrors.load(() => this.mirrors.of('jobs'));
    const { allJobs } = this.mirrors;
    allJobs.forEach(mirror =>
      refuseUnless(mirror, mirror.standing?.missing?.why !== 'unreachable')
    );
    return this.jobList.list();
  }

  async dashboard(since: number): Promise<Dashboard> {
    await this.mirrors.load(() => this.mirrors.of('dashboard'));
    const dashboard = dashboardOf(this.mirrors, since);
    const workflows = this.mirrors.workflows.all ?? [];
    return { ...dashboard, recent: await this.terminations.mark(dashboard.recent, workflows) };
  }

  private async markSelf<T extends Owner>(owners: T[]): Promise<T[]> {
    const server = await this.target.namespace.serverPod().catch(() => null);
    const self = server && ownerOf('Pod', server.pod, this.mirrors.find);
    return owners.map(one =>
      one.title === self?.title && one.name === self.name ? { ...one, isSelf: true } : one
    );
  }

  private wants() {
    return wantsIn(this.mirrors, this.waitingSteps);
  }

  /** Later changes come as events. */
  private readonly noteRuns = memoize(async () => {
    const { runs } = await this.runs.list('', NEWEST_RUNS);
    runs.forEach(run => this.waitingRuns.note(run));
  });

  private async readWaitingRuns(): Promise<void> {
    await this.noteRuns();
    const steps = await this.waitingRuns.steps();
    const before = this.waitingSteps;
    if (steps.length !== before.length || steps.some((step, at) => step !== before[at])) {
      this.waitingSteps = steps;
      this.feeds.resources.refresh();
    }
  }
}

function refuseUnless({ standing }: Mirror<unknown>, isUsable: boolean): void {
  if (!isUsable) {
    const { why, message } = standing!.missing!;
    throw new SlipwayError(why === 'forbidden' ? why : 'unreachable', message);
  }
}
