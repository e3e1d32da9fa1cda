import { useEffect } from 'react';
import { useModel, usePart } from '../common/model';
import { useVisible, useWorkbench } from '../common/view';
import { useTopic } from '../resources/hooks';
import type { BurstModel } from './model';
import { isBurst } from './names';

/** The burst targets, kept fresh while the view can be seen. */
export function useBurstTargets(chosen: string[]): BurstModel['state'] {
  const { burst } = useWorkbench();
  const wanted = useVisible() && JSON.stringify(chosen);
  useEffect(() => (wanted ? burst.watch(JSON.parse(wanted)) : undefined), [burst, wanted]);
  const changes = useTopic('targets');
  useEffect(() => void (wanted && burst.secretsChanged(changes)), [burst, wanted, changes]);
  return useModel(burst);
}

/** The image that a step without one gets on this target. This server's own is only for home. */
export function useDefaultImage(target: string): string | null | undefined {
  const { burst, connection } = useWorkbench();
  const home = usePart(connection, state => state.connection?.defaultImage);
  const remote = usePart(burst, () => burst.find(target)?.defaultImage);
  return isBurst(target) ? remote : home;
}

/** Text that changes whenever what this target offers may have. Empty where it offers nothing. */
export function useTargetRevision(target: string): string {
  const { burst, connection } = useWorkbench();
  const home = usePart(connection, ({ connection: known }) =>
    known?.chosen ? JSON.stringify([known.chosen, known.state]) : ''
  );
  const revision = usePart(burst, state => state.revision);
  return isBurst(target) ? `${revision} ${home}` : target === 'cluster' ? home : '';
}
