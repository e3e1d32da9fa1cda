import type { Input } from '../../contract/operations';
import { resolveUnderRoot } from '../io/files';
import type { Session } from '../server/session';
import { exportDraft } from './export';
import { publishDraft } from './publish';

export function exportHandlers(session: Session) {
  /** For a cluster, whether or not one is connected. */
  const draft = async ({ path, ...source }: Input<'export'> | Input<'publish'>) => {
    const { root, cluster, planner } = session;
    const target = cluster.current?.target;
    return planner.draft({
      ...source,
      file: await resolveUnderRoot(root, path),
      root,
      remote: true,
      home: target && (async () => target),
      team: target && (async () => target.client)
    });
  };
  return {
    export: async (input: Input<'export'>) =>
      exportDraft(session.host, session.cluster.current?.target ?? null, await draft(input), {
        to: input.to,
        step: input.step,
        lenient: true
      }),
    publish: async (input: Input<'publish'>) =>
      publishDraft(session.cluster.require(), await draft(input), input)
  };
}
