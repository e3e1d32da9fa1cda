import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { ClusterChoice, type Connection, IN_CLUSTER } from '../../contract/connection';
import { SlipwayError, toProblem } from '../../contract/errors';
import type { LiveEvent } from '../../contract/operations';
import type { IHost } from '../host/host';
import { readContexts } from '../kubernetes/contexts';
import { NamespaceView } from '../resources/view';
import { Tracker } from '../runs/tracker';
import { writeAtomically } from '../stores/folder';
import { ClusterTarget } from '../targets/cluster/cluster';
import type { Topics } from './topics';

type Found = Pick<Connection, 'defaultImage' | 'store' | 'storeProblem'>;
const NOTHING_FOUND: Found = { defaultImage: null, store: null, storeProblem: null };

/** The server's one cluster: the pod's own, or a context that the user chose. */
export class ClusterLink {
  current: {
    choice: ClusterChoice;
    target: ClusterTarget;
    tracker: Tracker;
    view: NamespaceView;
  } | null = null;
  private found = NOTHING_FOUND;
  private staleSince: number | null = null;
  private readonly file: string;

  constructor(
    private readonly host: IHost,
    private readonly emit: (event: LiveEvent) => void,
    private readonly topics: Topics
  ) {
    this.file = path.join(host.home, 'cluster.json');
  }

  /** Take up the earlier choice, else the pod's own service account. It contacts nothing. */
  async restore(): Promise<void> {
    const saved = await readFile(this.file, 'utf8')
      .then(text => ClusterChoice.parse(JSON.parse(text)))
      .catch(() => null);
    const { contexts } = this.describe();
    const own = contexts.find(({ context }) => context === IN_CLUSTER);
    const choice = contexts.some(({ context }) => context === saved?.context) ? saved : own;
    if (choice && !this.current) {
      try {
        this.use(new ClusterTarget(this.host, choice));
      } catch {
        // It no longer fits the kubeconfig, so the user chooses again.
      }
    }
  }

  require(): ClusterTarget {
    if (!this.current) {
      throw new SlipwayError(
        'no-cluster',
        'No cluster is connected; choose "Connect a cluster" in the Slipway panel.'
      );
    }
    return this.current.target;
  }

  view(): NamespaceView {
    this.require();
    return this.current!.view;
  }

  async connect(choice: ClusterChoice): Promise<void> {
    const target = new ClusterTarget(this.host, choice);
    // A choice that does not work is refused here, and the earlier one stays.
    await Promise.all([target.place(), target.client.list('jobs', { limit: '1' })]);
    await writeAtomically(this.file, JSON.stringify(this.use(target)));
    await this.explore();
  }

  async disconnect(): Promise<void> {
    await rm(this.file, { force: true });
    this.current?.tracker.rest();
    this.current = null;
    this.topics.use(null);
    await this.restore();
    this.announce();
    this.emit({ type: 'runs' });
  }

  /** Look again for the default image and the store. */
  async explore(): Promise<void> {
    const current = this.current;
    if (!current) {
      return;
    }
    const [defaultImage, store] = await Promise.all([
      current.target.namespace.defaultImage().catch(() => null),
      current.target.store().then(
        ({ uri }) => ({ store: uri, storeProblem: null }),
        (error: unknown) => ({ store: null, storeProblem: toProblem(error) })
      )
    ]);
    if (current === this.current) {
      if (store.store && store.store !== this.found.store) {
        current.tracker.resync();
      }
      this.found = { defaultImage, ...store };
      this.announce();
    }
  }

  describe(): Connection {
    const problem = this.current?.tracker.watchProblem;
    const connection: Connection = {
      contexts: [],
      chosen: this.current?.choice ?? null,
      state: !this.current
        ? 'none'
        : problem === undefined
          ? 'connecting'
          : problem
            ? 'stale'
            : 'live',
      problem: problem ?? null,
      staleSince: problem ? this.staleSince : null,
      ...(this.current ? this.found : NOTHING_FOUND)
    };
    try {
      const { all, current } = readContexts(this.host.env);
      connection.contexts = all
        .sort((a, b) => Number(b === current) - Number(a === current))
        .map(({ name, namespace, server }) => ({ context: name, namespace, server }));
    } catch (error) {
      connection.problem = toProblem(error);
    }
    return connection;
  }

  private use(target: ClusterTarget): ClusterChoice {
    const choice = { context: target.client.context.name, namespace: target.client.namespace };
    const emit = (event: LiveEvent) => {
      view.hear(event);
      this.emit(event);
    };
    const tracker: Tracker = new Tracker(target, emit, () => {
      this.staleSince = tracker.watchProblem ? (this.staleSince ?? Date.now()) : null;
      this.announce();
      if (!tracker.watchProblem) {
        void this.explore();
      }
    });
    const view = new NamespaceView(target, tracker);
    this.current?.tracker.rest();
    this.current = { choice, target, tracker, view };
    this.found = NOTHING_FOUND;
    // Tabs drop the last namespace's figures at this, before the new one's come.
    this.announce();
    this.topics.use(view);
    return choice;
  }

  private announce(): void {
    this.emit({ type: 'connection', connection: this.describe() });
  }
}
