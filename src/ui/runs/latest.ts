import { useSyncExternalStore } from 'react';
import type { RunSummary } from '../../contract/runs';
import type { Client } from '../client/client';
import { Model } from '../common/model';
import type { RunsModel } from './model';

/** Finds a document's latest run. Its listeners hear of every change to the runs. */
export class LatestRuns extends Model<object> {
  /** A run knows its absolute path, and only the gateway where that lies under the server's root. */
  private readonly paths = new Map<string, string | null>();
  private readonly unanswered = new Set<string>();

  constructor(
    private readonly client: Client,
    private readonly runs: RunsModel
  ) {
    super({});
    runs.subscribe(() => {
      this.unanswered.forEach(source => this.paths.delete(source));
      this.unanswered.clear();
      this.update({});
    });
  }

  of(path: string): RunSummary | undefined {
    let latest: RunSummary | undefined;
    for (const run of this.runs.state.runs?.values() ?? []) {
      // A trial has other values than the notebook, and runs its steps as one.
      const isLater = !run.tuning && run.created > (latest?.created ?? 0);
      if (isLater && run.source.endsWith(`/${path}`) && this.pathOf(run) === path) {
        latest = run;
      }
    }
    return latest;
  }

  private pathOf({ id, source }: RunSummary): string | null | undefined {
    if (!this.paths.has(source)) {
      this.paths.set(source, null);
      this.client.call('run', { id }).then(
        ({ path }) => {
          this.paths.set(source, path);
          this.update({});
        },
        () => this.unanswered.add(source)
      );
    }
    return this.paths.get(source);
  }
}

export function useLatestRun(latest: LatestRuns, path: string): RunSummary | undefined {
  return useSyncExternalStore(latest.subscribe, () => latest.of(path));
}
