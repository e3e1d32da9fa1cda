import { type Problem, SlipwayError, toProblem } from '../../contract/errors';
import type { IKfpRun } from '../../core/pipelines/api';
import { type IRunMetadata, METRICS_TYPE } from '../../core/pipelines/metadata';
import { findMetadata } from '../metadata/find';
import type { MetadataStore } from '../metadata/store';
import type { Transport } from './transport';

/** After a failure, so that a silent service slows down only one list in so long. */
const REST_MS = 15_000;
const NOTHING: IRunMetadata = { executions: [], events: [], artifacts: [] };

export type Recorded =
  { metadata: IRunMetadata; problem: null } | { metadata: null; problem: Problem };

/** What ML Metadata holds of the runs that Pipelines has shown to the user. */
export class RecordedRuns {
  private current: { transport: Transport; store: MetadataStore } | null = null;
  private failure: { key: string; until: number; problem: Problem } | null = null;

  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** With `ifMetrics`, a run that has no metrics reads as empty, which saves most calls. */
  async read(transport: Transport, run: IKfpRun, { ifMetrics = false } = {}): Promise<Recorded> {
    const { key } = transport.endpoint;
    if (this.failure?.key === key && Date.now() < this.failure.until) {
      return { metadata: null, problem: this.failure.problem };
    }
    try {
      if (this.current?.transport !== transport) {
        this.current = { transport, store: findMetadata(this.env, transport) };
      }
      const { store } = this.current;
      const context = await store.contextOfRun(run.run_id);
      if (!context && run.state === 'SUCCEEDED') {
        const message = `ML Metadata has no record of "${run.display_name}", so its metrics and artifacts are unknown; it may be a pipeline of the first SDK.`;
        return { metadata: null, problem: { code: 'not-found', message } };
      }
      const isEmpty =
        !context || (ifMetrics && (await store.artifactsIn(context, METRICS_TYPE)).length === 0);
      return { metadata: isEmpty ? NOTHING : await store.whole(context), problem: null };
    } catch (error) {
      if (!(error instanceof SlipwayError)) {
        throw error;
      }
      this.failure = { key, until: Date.now() + REST_MS, problem: toProblem(error) };
      return { metadata: null, problem: this.failure.problem };
    }
  }
}
