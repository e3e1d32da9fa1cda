import { messageOf } from '../../contract/errors';
import type { Framework, Preflight, WorkloadKind } from '../../contract/training';
import { notebookName } from '../../core/format';
import { findProfile } from '../../core/profiles/profile';
import { runsOn } from '../burst/names';
import { Model } from '../common/model';
import { startOnce } from '../common/once';
import type { IViewModel } from '../common/view';
import { startRun } from '../pipeline/run-notebook';
import type { Workbench } from '../shell/workbench';
import { Choices, choicesFrom, readChoices, withChange } from './choices';
import { isSame, recall, remember } from './memory';
import type { IScope, ISubject } from './subject';

const PAUSE_MS = 400;
/** Room may come free, and a cluster come back, with no edit here. */
const AGAIN_MS = 15_000;

interface ITrainState {
  /** Null while the file is being read. */
  scopes: IScope[] | null;
  /** Null until the user has said what trains. */
  scope: IScope | null;
  choices: Choices;
  /** The last answer, which is out of date while `isChecking`. */
  preflight: Preflight | null;
  /** The step of that answer that the form is about. */
  step: Preflight['steps'][number] | null;
  /** Why there is no answer. */
  problem: string | null;
  isChecking: boolean;
  /** What Slipway last made of these fields when they were left to it. */
  guessed: Framework | null;
  automatic: WorkloadKind | null;
  isSubmitting: boolean;
  refusal: string | null;
}

/** The Train form's values, and what a submit of them would do. */
export class TrainModel extends Model<ITrainState> implements IViewModel {
  private readonly subscriptions: (() => void)[];
  private timer: number | undefined;
  private isVisible = false;
  private isAsking = false;
  /** Counts the changes, so that an answer to earlier values is known as such. */
  private version = 0;

  constructor(
    private readonly workbench: Workbench,
    readonly subject: ISubject,
    /** The key of the scope that the user asked for. */
    private wanted: string | undefined,
    private readonly onStarted: () => void
  ) {
    super({
      scopes: null,
      scope: null,
      choices: Choices.parse({}),
      preflight: null,
      step: null,
      problem: null,
      isChecking: false,
      guessed: null,
      automatic: null,
      isSubmitting: false,
      refusal: null
    });
    const { connection, profiles, burst } = workbench;
    const describeTarget = () => {
      const { chosen, state, store, defaultImage } = connection.state.connection ?? {};
      return JSON.stringify([connection.target, chosen, state, store, defaultImage]);
    };
    let target = describeTarget();
    const describeOffers = () => JSON.stringify([profiles.state, burst.state.revision]);
    let known = describeOffers();
    const checkOffers = () => {
      if (known !== describeOffers()) {
        known = describeOffers();
        this.check();
      }
    };
    this.subscriptions = [
      subject.watch(() => this.readScopes()),
      profiles.subscribe(checkOffers),
      burst.subscribe(checkOffers),
      connection.subscribe(() => {
        if (target !== describeTarget()) {
          target = describeTarget();
          this.update({ preflight: null, step: null, automatic: null, refusal: null });
          this.check();
        }
      })
    ];
    this.readScopes();
  }

  dispose(): void {
    this.subscriptions.splice(0).forEach(unsubscribe => unsubscribe());
    this.setVisible(false);
  }

  setVisible(visible: boolean): void {
    this.isVisible = visible;
    if (!visible) {
      this.workbench.resources.setEdited(this, null);
    }
    this.check(0);
  }

  get chosen(): ReturnType<typeof readChoices> {
    return readChoices(this.state.choices, this.workbench.lab.trans);
  }

  /** Where the training itself runs, if there is room. */
  get runsOn(): string {
    const { scope, choices } = this.state;
    return runsOn(this.workbench.connection.target, scope?.inherited, choices);
  }

  get isComplete(): boolean {
    return this.state.scope !== null && Object.keys(this.chosen.problems).length === 0;
  }

  chooseScope(key: string): void {
    this.wanted = key;
    this.readScopes();
    this.remember();
  }

  change(change: Partial<Choices>): void {
    this.update({ choices: withChange(this.state.choices, change), refusal: null });
    this.remember();
    this.check();
  }

  saveInStep(): void {
    this.state.scope?.save?.(this.chosen);
  }

  async submit({ wait = false } = {}): Promise<void> {
    if (this.state.isSubmitting || !this.isComplete) {
      return;
    }
    const { workbench, subject } = this;
    this.update({ isSubmitting: true, refusal: null });
    this.remember();
    try {
      const id = await startOnce(
        `train:${subject.path}:${this.version}:${wait}`,
        async requestId => {
          await subject.prepare?.();
          return startRun(workbench, { ...(await this.draft()), wait, requestId });
        }
      );
      if (id) {
        this.onStarted();
      }
    } catch (error) {
      this.update({ refusal: messageOf(error) });
      this.check(0);
    } finally {
      this.update({ isSubmitting: false });
    }
  }

  checkAgain(): void {
    this.update({ refusal: null });
    this.check(0);
  }

  private check(pause = PAUSE_MS): void {
    this.version += 1;
    clearTimeout(this.timer);
    this.update({ isChecking: this.isComplete });
    if (this.isVisible && this.isComplete) {
      this.timer = window.setTimeout(() => void this.ask(), pause);
    }
  }

  private readScopes(): void {
    const scopes = this.subject.scopes();
    const before = this.state.scope;
    const marked = scopes?.filter(({ own }) => own.training) ?? [];
    const keys = this.wanted ? [this.wanted] : recall(this.subject.path).map(({ scope }) => scope);
    const scope =
      keys.map(key => scopes?.find(one => one.key === key)).find(Boolean) ??
      [scopes, this.wanted ? [] : marked].find(few => few?.length === 1)?.[0] ??
      null;
    this.wanted = scope?.key ?? this.wanted;
    this.update({ scopes, scope });
    if (scope && scope.key !== before?.key) {
      const own = choicesFrom(scope.own);
      // An edit of the step's own options is the later word.
      const earlier = recall(this.subject.path).find(
        entry => entry.scope === scope.key && isSame(entry.insteadOf, own)
      );
      const choices = earlier?.choices ?? own;
      this.update({ choices, preflight: null, step: null, guessed: null, refusal: null });
    }
    this.check();
  }

  private remember(): void {
    const { scope, choices } = this.state;
    if (scope) {
      const insteadOf = JSON.stringify(choicesFrom(scope.own));
      remember({ path: this.subject.path, scope: scope.key, insteadOf, choices });
    }
  }

  private async draft() {
    const { connection, profiles } = this.workbench;
    const { target } = connection;
    const { training, compute, retries, arguments: given } = this.chosen;
    if (this.runsOn === 'local') {
      // These wait in the form for the cluster.
      Object.assign(training, { kind: null, runtime: '' });
      if (!findProfile(profiles.of(target).list?.profiles ?? [], compute.profile)) {
        compute.profile = '';
      }
    }
    const { train, ...document } = await this.state.scope!.draft({ training, compute, retries });
    // An empty list would turn off the notebook's.
    const overflow = compute.overflow.length ? compute.overflow : undefined;
    return {
      ...document,
      path: this.subject.path,
      target,
      arguments: given,
      train: { ...train, training, compute: { ...compute, overflow }, retries }
    };
  }

  /** One question at a time: the gateway plans each to its end, wanted or not. */
  private async ask(): Promise<void> {
    if (this.isAsking) {
      return;
    }
    const { version } = this;
    this.isAsking = true;
    const answer = await this.preflight().catch((error: unknown) => ({
      preflight: null,
      step: null,
      problem: messageOf(error)
    }));
    this.isAsking = false;
    if (version !== this.version) {
      return this.check(0);
    }
    const { choices, guessed, automatic } = this.state;
    const gang = answer.step?.training;
    this.update({
      ...answer,
      isChecking: false,
      guessed: choices.framework ? guessed : (gang?.framework ?? null),
      automatic: choices.kind ? automatic : (gang?.kind ?? null)
    });
    if (answer.problem ?? answer.preflight?.refusal) {
      this.timer = window.setTimeout(() => void this.ask(), AGAIN_MS);
    }
  }

  private async preflight(): Promise<Pick<ITrainState, 'preflight' | 'step' | 'problem'>> {
    const { client, engines, resources, lab } = this.workbench;
    const draft = await this.draft();
    const path = lab.app.serviceManager.contents.localPath(draft.path);
    const { engine } = engines.request(draft);
    const edited = { name: notebookName(path), draft: { ...draft, path }, rank: 1 };
    resources.setEdited(this, this.isVisible && draft.target === 'cluster' ? edited : null);
    const preflight = await client.call('preflight', { ...draft, path, engine });
    const { steps } = preflight;
    const step = steps.find(({ name }) => name === draft.train.step) ?? steps.at(-1) ?? null;
    return { preflight, step, problem: null };
  }
}
