import { stat } from 'node:fs/promises';
import type { JobLog } from '../../contract/jobs';
import type { ManagedList } from '../../contract/managed';
import type { Input } from '../../contract/operations';
import type { Tuning, TuningDetail } from '../../contract/tuning';
import { bySecond } from '../../core/kubernetes/events';
import { see } from '../../core/managed/kind';
import { keys } from '../../core/store/layout';
import { describeSetup, describeTuning } from '../../core/tuning/describe';
import {
  type Experiment,
  EXPERIMENT_LABEL,
  type KatibTrial,
  TRIAL_LABEL
} from '../../core/tuning/katib';
import { EXPERIMENT } from '../../core/tuning/kind';
import { factsOf } from '../../core/tuning/readings';
import { describeTrials, hasEnded } from '../../core/tuning/trials';
import { faultOf } from '../io/faults';
import { isInside, portableRelative } from '../io/paths';
import type { ManagedLists } from '../managed/lists';
import { ManagedObjects } from '../managed/objects';
import { writeRecord } from '../stores/store';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { unmark, unmarkDeleted } from './marks';

/** The namespace's Katib experiments, whoever made them. */
export class Experiments {
  private readonly objects: ManagedObjects<Experiment>;

  constructor(
    private readonly target: ClusterTarget,
    private readonly lists: ManagedLists,
    private readonly root: string
  ) {
    this.objects = new ManagedObjects(target.client, 'experiment');
  }

  list(): Promise<ManagedList<Tuning>> {
    const { trials, suggestions } = this.lists.mirrors;
    return this.lists.list<Experiment, Tuning>('experiment', (seen, now) =>
      describeTuning(
        seen,
        describeTrials(seen, trials.all ?? [], now),
        suggestions.get(seen.object.metadata!.name!),
        now
      )
    );
  }

  async describe(name: string): Promise<TuningDetail> {
    const { mirrors } = this.lists;
    await mirrors.load(() => mirrors.of('experiment'));
    // The watch may not have brought one that was just created.
    const object = (mirrors.managed.experiment.get(name) ??
      (await this.objects.require(name))) as Experiment;
    const events = (mirrors.events.all ?? []).sort(bySecond);
    const seen = see(EXPERIMENT, object, mirrors.pods.all ?? [], events);
    const trials = describeTrials(seen, mirrors.trials.all ?? [], Date.now());
    const tuning = describeTuning(seen, trials, mirrors.suggestions.get(name), Date.now());
    return {
      ...tuning,
      ...describeSetup(object),
      path: await this.pathOf(tuning.source),
      trials,
      trialsProblem: mirrors.trials.standing?.missing?.message ?? null
    };
  }

  log({ name, trial, replica, seconds }: Input<'trialLog'>): Promise<JobLog> {
    return this.objects.log(
      name,
      replica,
      seconds,
      pod => pod.metadata?.labels?.[TRIAL_LABEL] === trial
    );
  }

  /** Its trials' runs stay. */
  async delete(name: string): Promise<void> {
    const { target } = this;
    const facts = factsOf(await this.objects.require(name));
    const labelSelector = `${EXPERIMENT_LABEL}=${name}`;
    const trials = facts ? await target.client.list<KatibTrial>('trials', { labelSelector }) : [];
    await this.objects.delete(name);
    // It is gone whether or not the store answers. A mark that is left goes with a later one.
    await (facts && this.tidy(facts.id, trials).catch(faultOf));
  }

  private async tidy(id: string, trials: KatibTrial[]): Promise<void> {
    const { target } = this;
    await unmark(target, id);
    const store = await target.store();
    for (const { metadata } of trials.filter(trial => !hasEnded(trial))) {
      if (await store.exists(keys.run(metadata!.name!))) {
        await writeRecord(store, keys.cancel(metadata!.name!), {});
      }
    }
    await unmarkDeleted(target);
  }

  private async pathOf(source: string | null): Promise<string | null> {
    const isHere = source && isInside(this.root, source) && (await stat(source).catch(() => null));
    return isHere ? portableRelative(this.root, source) : null;
  }
}
