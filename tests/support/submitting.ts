import { Draft } from '../../src/contract/operation';
import type { RunState } from '../../src/contract/runs';
import type { StoredRun } from '../../src/gateway/runs/stored-run';
import { submitDraft } from '../../src/gateway/runs/submit';
import type { Session } from '../../src/gateway/server/session';

/** Submits in this process, where a test can step in between two requests. */
export async function submitIn(session: Session, path: string, target: string): Promise<StoredRun> {
  const draft = await session.draft(Draft.parse({ path, target }));
  return submitDraft(await session.resolve(target), draft, { requestId: path });
}

export async function settledState(run: StoredRun): Promise<RunState> {
  return (await run.settle()).summary.state;
}
