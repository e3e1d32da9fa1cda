import type { BurstTarget, BurstTargets, TargetHealth } from '../../contract/burst';
import { messageOf, type Problem, toProblem } from '../../contract/errors';
import type { Client } from '../client/client';
import { wasUnfolded } from '../common/folds';
import { Model } from '../common/model';
import type { ConnectionModel } from '../connection/model';
import { findTarget } from './names';

const FRESH_MS = 30_000;
/** A target that does not answer holds one of the browser's six connections. */
const MOST_AT_ONCE = 2;

export interface IHealth {
  /** Null before the first answer, and where the last question failed. */
  value: TargetHealth | null;
  problem: string | null;
  isAsking: boolean;
}

interface IBurstState {
  /** Null before the first answer. It stays while there is a problem. */
  list: BurstTargets | null;
  problem: Problem | null;
  health: ReadonlyMap<string, IHealth>;
  /** Grows whenever a target may have been added, changed or removed. */
  revision: number;
  /** Whether the sidebar's list is unfolded, and whose checks it shows. */
  open: boolean;
  unfolded: string | null;
}

/** The burst targets and their health, kept fresh only while a view shows them. */
export class BurstModel extends Model<IBurstState> {
  /** For each view that can be seen, the targets that are chosen in it. */
  private readonly watchers = new Set<{ chosen: string[] }>();
  /** When each answer came. One that is missing is due. */
  private readonly answered = new Map<string, number>();
  private changesSeen = 0;
  private listed = 0;
  private listing: Promise<void> | null = null;
  private inFlight = 0;
  private timer: number | undefined;

  constructor(
    private readonly client: Client,
    connection: ConnectionModel
  ) {
    super({
      list: null,
      problem: null,
      health: new Map(),
      revision: 0,
      open: wasUnfolded('burst') ?? true,
      unfolded: null
    });
    const home = () => JSON.stringify(connection.state.connection?.chosen ?? null);
    const link = () => `${connection.state.connection?.state} ${Boolean(connection.state.lost)}`;
    let before = [home(), link()];
    connection.subscribe(() => {
      const [hasMoved, hasChanged] = [home(), link()].map((now, at) => now !== before[at]);
      before = [home(), link()];
      if (hasMoved) {
        this.answered.clear();
        this.update({ list: null, problem: null, health: new Map() });
      }
      if (hasMoved || hasChanged) {
        this.listed = 0;
        this.listing = null;
        this.renew();
      }
    });
    document.addEventListener('visibilitychange', () => this.renew());
  }

  find(name: string): BurstTarget | undefined {
    return findTarget(this.state.list, name);
  }

  /** Keep the list and the health of its Secrets and of `chosen` fresh, until the result is called. */
  watch(chosen: string[]): () => void {
    const watcher = { chosen };
    this.watchers.add(watcher);
    this.renew();
    return () => void this.watchers.delete(watcher);
  }

  /** Each view passes on the same count of changes, and the list is read once. */
  secretsChanged(changes: number): void {
    if (changes !== this.changesSeen) {
      this.changesSeen = changes;
      void this.read();
    }
  }

  /** Call after adding, changing or removing a target. */
  async changed(name: string): Promise<void> {
    this.answered.delete(name);
    this.setHealth(name, undefined);
    this.update({ revision: this.state.revision + 1 });
    await this.read();
  }

  read(): Promise<void> {
    const listing: Promise<void> = this.client
      .call('burstTargets', {})
      .then(
        list => ({ list, problem: null }),
        (error: unknown) => ({ list: this.state.list, problem: toProblem(error) })
      )
      .then(answer => {
        if (this.listing !== listing) {
          return this.listing ?? undefined;
        }
        const { list, revision } = this.state;
        const differs = list !== null && JSON.stringify(list) !== JSON.stringify(answer.list);
        this.listing = null;
        this.listed = Date.now();
        this.update({ ...answer, revision: revision + Number(differs) });
        this.renew();
      });
    return (this.listing = listing);
  }

  async test(name: string): Promise<void> {
    const last = this.state.health.get(name);
    if (last?.isAsking) {
      return;
    }
    const asking = { value: null, problem: null, ...last, isAsking: true };
    this.setHealth(name, asking);
    this.inFlight += 1;
    const answer = await this.client.call('targetHealth', { name }).then(
      value => ({ value, problem: null }),
      (error: unknown) => ({ value: null, problem: messageOf(error) })
    );
    this.inFlight -= 1;
    if (this.state.health.get(name) === asking) {
      this.answered.set(name, Date.now());
      this.setHealth(name, { ...answer, isAsking: false });
    }
    this.renew({ isTimed: true });
  }

  private setHealth(name: string, value: IHealth | undefined): void {
    const health = new Map(this.state.health);
    if (value) {
      health.set(name, value);
    } else {
      health.delete(name);
    }
    this.update({ health });
  }

  /** The Secrets are watched, so the passing of time alone reads only a list that has a fault. */
  private renew({ isTimed = false } = {}): void {
    clearTimeout(this.timer);
    if (this.watchers.size === 0 || document.hidden) {
      return;
    }
    this.timer = window.setTimeout(() => this.renew({ isTimed: true }), FRESH_MS / 3);
    const mayBeOld = !isTimed || (this.state.problem ?? this.state.list?.problem);
    if (!this.listing && mayBeOld && Date.now() - this.listed >= FRESH_MS) {
      void this.read();
    }
    const chosen = new Set(
      [...this.watchers].flatMap(watcher => watcher.chosen).map(name => this.find(name)?.name)
    );
    const since = ({ name }: BurstTarget) => this.answered.get(name) ?? (chosen.has(name) ? -1 : 0);
    (this.state.list?.targets ?? [])
      .filter(target => this.isDue(target, chosen.has(target.name)))
      .sort((a, b) => since(a) - since(b))
      .slice(0, Math.max(0, MOST_AT_ONCE - this.inFlight))
      .forEach(({ name }) => void this.test(name));
  }

  private isDue({ name, source, problem }: BurstTarget, isChosen: boolean): boolean {
    const last = this.state.health.get(name);
    // A context may run a login plugin: not unless it is chosen, and not over and over if it fails.
    const hasFailed = last && (last.value?.status ?? 'failed') === 'failed';
    if (problem || last?.isAsking || (source === 'context' && (!isChosen || hasFailed))) {
      return false;
    }
    return Date.now() - (this.answered.get(name) ?? 0) >= FRESH_MS;
  }
}
