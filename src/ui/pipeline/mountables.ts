import { useMemo } from 'react';
import { useTargetRevision } from '../burst/hooks';
import { useAnswer } from '../common/answer';
import { useWorkbench } from '../common/view';

/** A target's Secrets and claims. Only suggestions: without the right to list them, names can be typed. */
export function useMountables(target: string, isWanted = true) {
  const { client } = useWorkbench();
  const revision = useTargetRevision(target);
  const read = useMemo(
    () => (isWanted && revision ? () => client.call('mountables', { target }) : null),
    [client, target, revision, isWanted]
  );
  return useAnswer(read).value ?? { secrets: [], claims: [] };
}
