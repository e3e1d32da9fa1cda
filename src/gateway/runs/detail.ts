import path from 'node:path';
import { stringify } from 'yaml';
import type { Failure } from '../../contract/records';
import type { CellPlace, RunDetail } from '../../contract/runs';
import { isInside } from '../io/files';
import type { StoredRun } from './stored-run';
import { unbundledFile } from './unbundled';

export async function describeRun(run: StoredRun, root: string): Promise<RunDetail> {
  const { summary, records } = await run.status();
  const { launch, start, result, end } = records;
  const failure = summary.state === 'failed' ? result?.failure : null;
  const unsent = failure ? unbundledFile(failure, summary.source) : null;
  return {
    ...summary,
    path: isInside(root, summary.source) ? path.relative(root, summary.source) : null,
    compute: run.step.compute,
    host: start?.host ?? null,
    python: start?.python ?? null,
    store: run.store.uri,
    warnings: [...(unsent ? [unsent] : []), ...run.plan.warnings],
    failedAt: failure ? await failedCell(run, failure) : null,
    traceback:
      failure?.kind === 'exception' ? failure.traceback.join('\n') : (end?.lastOutput ?? ''),
    artifacts: run.artifacts(records),
    // A finished run must open even while its cluster is away.
    events: end?.events ?? (await run.target.events(run.attempt).catch(() => [])),
    yaml: stringify(launch?.manifest ?? { run: run.record, plan: run.plan }, {
      aliasDuplicateObjects: false,
      version: '1.1'
    })
  };
}

async function failedCell(run: StoredRun, failure: Failure): Promise<CellPlace | null> {
  if (failure.kind === 'setup' || failure.cell === null) {
    return null;
  }
  const { id, source } = (await run.notebook()).cells[failure.cell];
  return {
    index: failure.cell,
    id,
    source,
    line: failure.kind === 'exception' ? failure.line : null
  };
}
