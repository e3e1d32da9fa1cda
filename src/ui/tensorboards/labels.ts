import type { TranslationBundle } from '@jupyterlab/translation';
import type { Board, LocalSource } from '../../contract/tensorboards';
import type { ReadList } from '../managed/hooks';

export const readBoards: ReadList<Board> = client => client.call('tensorboards', {});

export function sourceLabel(trans: TranslationBundle, { run, folder }: LocalSource): string {
  return run ?? (folder || trans.__('The root folder'));
}
