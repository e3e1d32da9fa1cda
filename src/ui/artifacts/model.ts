import type { ItemFilter } from '../../contract/artifacts';
import { wasUnfolded } from '../common/folds';
import { Model } from '../common/model';

interface IArtifactsState {
  open: boolean;
  /** Rises when a command asks for the section, which then scrolls into view. */
  shown: number;
  filter: ItemFilter;
  /** The filter's notebook follows the current one. */
  isThisNotebook: boolean;
  /** Rises when a pin or a cleaning has changed what is listed. */
  revision: number;
  /** Where an artifact's page is to go. It waits here for a page that is still loading. */
  wanted: { id: string; tab: string } | null;
}

export const NO_FILTER: ItemFilter = { search: '', pinned: false };

export class ArtifactsModel extends Model<IArtifactsState> {
  constructor() {
    super({
      open: wasUnfolded('artifacts') ?? false,
      shown: 0,
      filter: NO_FILTER,
      isThisNotebook: false,
      revision: 0,
      wanted: null
    });
  }

  filterBy(changes: Partial<ItemFilter>): void {
    this.update({ filter: { ...this.state.filter, ...changes } });
  }

  changed(): void {
    this.update({ revision: this.state.revision + 1 });
  }
}
