import { LAUNCH_MS } from '../../core/runs/attempt';
import type { IEngineSighting } from '../../core/runs/engine';
import { isClosed } from '../../core/runs/logged';
import { busySteps, type IRunRecords, leadsOn, type StateOf } from '../../core/runs/state';
import { keys } from '../../core/store/layout';
import { type IStore, writeRecord } from '../stores/store';
import { GOES_ON, type IEngine } from '../targets/engine';

/** What a run's engine says of it, and what follows from that. */
export class EngineWatch {
  private last: { time: number; sighting: IEngineSighting } | null = null;

  /** Without an engine, the run is another target's and only its records count. */
  constructor(
    private readonly engine: IEngine | undefined,
    private readonly store: IStore
  ) {}

  async sight({ run, pipeline, steps }: IRunRecords, freshMs: number): Promise<IEngineSighting> {
    if (pipeline?.end) {
      return { ...GOES_ON, end: pipeline.end };
    }
    if (!pipeline?.id) {
      const reason = 'Its submit was interrupted before Pipelines had it; run it again.';
      const isLate = Date.now() - run.time > LAUNCH_MS;
      return { ...GOES_ON, end: isLate ? { cancelled: false, step: null, reason } : null };
    }
    if (!this.engine || steps.every(leadsOn)) {
      return GOES_ON;
    }
    if (!this.last || this.last.sighting.end || Date.now() - this.last.time >= freshMs) {
      const ids = steps.map(({ step }) => step.id);
      this.last = { sighting: await this.engine.sight(pipeline.id, ids), time: Date.now() };
    }
    return this.last.sighting;
  }

  /** Store an end, and bring about one that is due. Says whether it did either. */
  async settle(records: IRunRecords, seen: IEngineSighting, stateOf: StateOf): Promise<boolean> {
    const { run, pipeline, steps, cancelled } = records;
    if (!this.engine || !pipeline?.id || pipeline.end || steps.every(leadsOn)) {
      return false;
    }
    const attempts = steps.flatMap(step => step.attempts);
    const key = keys.pipelineEnd(run.id, attempts.length);
    const isBusy = busySteps(steps, stateOf).length > 0;
    if (seen.end) {
      // A retry may yet attach to a training that has outlived its relay.
      const isFinal = seen.end.cancelled || !isBusy;
      await (isFinal && writeRecord(this.store, key, seen.end));
      return isFinal;
    }
    const hopeless = isBusy ? null : seen.waits.find(w => w.hopeless);
    // The engine gives a runner no time to store its files, so those see the cancel first.
    const isStoring = attempts.some(one => one.launch?.pod && one.start && !isClosed(one));
    if (run.isPart || seen.isStopping || !(hopeless || (cancelled && !isStoring))) {
      return false;
    }
    await this.engine.stop(pipeline.id);
    if (hopeless && !cancelled) {
      const { step, reason } = hopeless;
      await writeRecord(this.store, key, { cancelled: false, step, reason });
    }
    this.last = null;
    return true;
  }
}
