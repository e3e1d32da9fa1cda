import { type Problem, toProblem } from '../../contract/errors';
import type { Experiment, PipelinesConnection } from '../../contract/pipelines';
import type { Client } from '../client/client';
import { Model } from '../common/model';
import { recallText } from '../common/page-memory';
import type { ConnectionModel } from '../connection/model';
import { WidgetIDs } from '../shell/ids';

export interface IPipelinesState {
  /** Tells one chosen cluster and namespace from another. Null while there is none. */
  place: string | null;
  /** Null before the first answer. */
  link: PipelinesConnection | null;
  /** Why the gateway could not say. */
  problem: Problem | null;
  /** A view that is shown must ask anew. */
  isOutdated: boolean;
  isAsking: boolean;
  /** Goes up when this tab changes something in Pipelines. */
  revision: number;
  /** What the browsing page shows. Commands set them before it has loaded. */
  tab: string;
  experiment: Pick<Experiment, 'id' | 'name'> | null;
}

/** The connection to Kubeflow Pipelines. It is asked about only once a view that is shown wants it. */
export class PipelinesModel extends Model<IPipelinesState> {
  private question: object | null = null;
  private askedAt = 0;

  constructor(
    private readonly client: Client,
    connection: ConnectionModel
  ) {
    super({
      place: null,
      link: null,
      problem: null,
      isOutdated: true,
      isAsking: false,
      revision: 0,
      tab: recallText(WidgetIDs.pipelines, 'tab') ?? 'runs',
      experiment: null
    });
    connection.subscribe(() => {
      const { chosen, state } = connection.state.connection ?? {};
      const place = chosen && state !== 'none' ? JSON.stringify(chosen) : null;
      if (place !== this.state.place) {
        this.question = null;
        const unknown = { link: null, problem: null, isOutdated: true, isAsking: false };
        this.update({ ...unknown, place, experiment: null });
      }
    });
  }

  async check(): Promise<void> {
    const question = (this.question = {});
    this.askedAt = Date.now();
    this.update({ isOutdated: false, isAsking: true });
    const answer = await this.client.call('pipelinesConnection', {}).then(
      link => ({ link, problem: null }),
      (error: unknown) => ({ problem: toProblem(error) })
    );
    if (this.question === question) {
      this.update({ ...answer, isAsking: false });
    }
  }

  /** Several views may want this at once. */
  checkUnlessWithin(milliseconds: number): void {
    if (!this.state.isAsking && Date.now() - this.askedAt >= milliseconds) {
      void this.check();
    }
  }

  /** The answer to a change of credential, which is newer than any on its way. */
  take(link: PipelinesConnection): void {
    this.question = null;
    this.update({ link, problem: null, isAsking: false });
    this.changed();
  }

  changed(): void {
    this.update({ revision: this.state.revision + 1 });
  }
}
