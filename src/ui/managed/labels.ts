import type { TranslationBundle } from '@jupyterlab/translation';
import type { Phase } from '../../contract/managed';
import type { MarkKind } from '../common/mark';

export const PHASE_MARKS: Record<Phase, MarkKind> = {
  starting: 'pending',
  ready: 'succeeded',
  running: 'running',
  stopping: 'pending',
  stopped: 'paused',
  succeeded: 'succeeded',
  failed: 'failed',
  deleting: 'cancelled'
};

export function phaseLabel(trans: TranslationBundle, phase: Phase): string {
  return {
    starting: trans.__('Starting'),
    ready: trans.__('Ready'),
    running: trans.__('Running'),
    stopping: trans.__('Stopping'),
    stopped: trans.__('Stopped'),
    succeeded: trans.__('Succeeded'),
    failed: trans.__('Failed'),
    deleting: trans.__('Being deleted')
  }[phase];
}
