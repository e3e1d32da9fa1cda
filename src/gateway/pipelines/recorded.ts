import { type Problem, SlipwayError, toProblem } from '../../contract/errors';
import type { IKfpRun } from '../../core/pipelines/api';
import { type IRunMetadata, METRICS_TYPE } from '../../core/pipelines/metadata';
import { findMetadata } from '../metadata/find';
import type { Transport } from './transport';

const NOTHING: IRunMetadata = { executions: [], events: [], artifacts: [] };

export type Recorded =
  { metadata: IRunMetadata; problem: null } | { metadata: null; problem: Problem };

/** What ML Metadata holds of the runs that Pipelines has shown to the user. */
export class RecordedRuns {
  constructor(private readonly env: NodeJS.ProcessEnv) {}

  /** With `ifMetrics`, a run that has no metrics reads as empty, which saves most calls. */
  async read(transport: Transport, run: IKfpRun, { ifMetrics = false } = {}): Promise<Recorded> {
    try {
      const store = findMetadata(this.env, transport);
      const context = (await store.runNamed(run.run_id))?.id;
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
      return { metadata: null, problem: toProblem(error) };
    }
  }
}
