import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { ClusterChoice, type Connection, IN_CLUSTER, type SignIn } from '../../contract/connection';
import { SlipwayError, toProblem } from '../../contract/errors';
import type { LiveEvent } from '../../contract/operations';
import type { IHost } from '../host/host';
import { writeAtomically } from '../io/files';
import { readJsonOrNull } from '../io/json';
import { KubernetesClient } from '../kubernetes/client';
import { findContext, readContexts } from '../kubernetes/contexts';
import { logins } from '../kubernetes/sign-in/logins';
import { NamespaceView } from '../resources/view';
import { Tracker } from '../runs/tracker';
import { ClusterTarget } from '../targets/cluster/cluster';
import type { Topics } from './topics';

const MOST_REMEMBERED = 20;
const SavedChoice = ClusterChoice.extend({ earlier: z.array(ClusterChoice).default([]) });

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
  private announcedSignIns = '[]';
  private readonly file: string;

  constructor(
    private readonly host: IHost,
    private readonly emit: (event: LiveEvent) => void,
    private readonly topics: Topics
  ) {
    this.file = path.join(host.home, 'cluster.json');
    logins.on('change', () => this.onSignInChange());
  }

  /** Take up the earlier choice, else the pod's own service account. It contacts nothing. */
  async restore(): Promise<void> {
    const saved = await this.saved();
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
    await target.client.credentials.signIn?.(false);
    await Promise.all([target.place(), target.client.list('jobs', { limit: '1' })]);
    const before = [
      ...(this.current ? [this.current.choice] : []),
      ...((await this.saved())?.earlier ?? [])
    ];
    const earlier = [...new Map(before.map(one => [JSON.stringify(one), one])).values()];
    const saving = { ...this.use(target), earlier: earlier.slice(0, MOST_REMEMBERED) };
    await writeAtomically(this.file, JSON.stringify(saving));
    await this.explore();
  }

  /** Of the connected cluster: those that a context names, and those that were used before. */
  async knownNamespaces(): Promise<string[]> {
    const { name, server } = this.require().client.context;
    const { earlier = [] } = (await this.saved()) ?? {};
    return [
      ...this.describe().contexts.filter(one => one.server === server),
      ...earlier.filter(({ context }) => context === name)
    ].map(({ namespace }) => namespace);
  }

  async signIn(name?: string): Promise<void> {
    const context = findContext(this.host.env, name ?? this.require().client.context.name);
    const own = this.current?.target.client;
    const client =
      own?.context.name === context.name
        ? own
        : new KubernetesClient(this.host.env, context, context.namespace);
    await client.signIn({ anew: true });
    this.onSignInChange();
  }

  /** Without a name, all that are waiting. */
  async cancelSignIn(name?: string): Promise<void> {
    const names = name === undefined ? logins.describe().map(({ context }) => context) : [name];
    await Promise.all(names.flatMap(one => logins.for(one)).map(login => login.cancel()));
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
      Promise.all([current.target.store(), current.target.wakeFailure()]).then(
        ([{ uri }, failure]) => ({
          store: uri,
          // Other failures of the store's pod are shown with the runs.
          storeProblem: failure?.code === 'no-store' ? toProblem(failure) : null
        }),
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
      ...(this.current ? this.found : NOTHING_FOUND),
      signIns: this.signIns()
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

  private saved(): Promise<z.infer<typeof SavedChoice> | null> {
    return readJsonOrNull(this.file, SavedChoice);
  }

  private signIns(): SignIn[] {
    const all = logins.describe();
    const client = this.current?.target.client;
    if (!client?.rejection || logins.for(client.context.name).length) {
      return all;
    }
    // A token in the kubeconfig is renewed elsewhere, and signing in reads it again.
    const text = client.rejection.message;
    return [...all, { context: client.context.name, state: 'needed', text }];
  }

  private onSignInChange(): void {
    const signIns = this.signIns();
    if (JSON.stringify(signIns) === this.announcedSignIns) {
      return;
    }
    const { tracker, choice } = this.current ?? {};
    const isThrough = !signIns.some(({ context }) => context === choice?.context);
    if (isThrough && tracker?.watchProblem?.code === 'forbidden') {
      // Its watches would wait out their pauses first.
      tracker.rest();
      tracker.follow();
    }
    this.announce();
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
    const connection = this.describe();
    this.announcedSignIns = JSON.stringify(connection.signIns);
    this.emit({ type: 'connection', connection });
  }
}
