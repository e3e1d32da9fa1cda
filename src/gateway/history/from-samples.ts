import { toProblem } from '../../contract/errors';
import type { MetricHistory } from '../../contract/history';
import type { Line, Missing, Window } from '../../contract/usage';
import { hasValue, missingBecause, tellsUse } from '../../core/history/lines';
import { sampledLines } from '../readings/history';
import type { Session } from '../server/session';
import { runsLines } from '../usage/runs-history';

export interface ISamples {
  lines: Line[];
  runsMissing: Missing | null;
}

/** What runners and this gateway sampled: in the connected namespace, or else on this machine. */
export async function readSamples(session: Session, window: Window): Promise<ISamples> {
  const target = await session.resolve(session.cluster.current ? 'cluster' : 'local');
  let runsMissing: Missing | null = null;
  const found = await Promise.all([
    runsLines(target, window).catch((error: unknown) => {
      // With no store there are no runs either.
      runsMissing = toProblem(error).code === 'no-store' ? null : missingBecause(error);
      return [];
    }),
    sampledLines(session, window)
  ]);
  return { lines: found.flat().filter(hasValue), runsMissing };
}

export function fromSamples(
  samples: ISamples,
  metric: Line['metric'],
  fallback: Missing | null
): MetricHistory {
  const lines = samples.lines.filter(line => line.metric === metric);
  const message =
    metric === 'gpuMemory'
      ? 'No GPU was sampled in this period.'
      : 'Nothing was sampled in this period.';
  // A source that failed may well have had something.
  const failure = fallback && fallback.why !== 'absent' ? fallback : samples.runsMissing;
  const missing: Missing = failure ?? { why: 'absent', message };
  return { metric, source: 'samples', lines, missing: tellsUse(lines) ? null : missing, fallback };
}
