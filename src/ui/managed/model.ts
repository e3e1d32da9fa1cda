import { ManagedKind } from '../../contract/managed';
import { wasUnfolded } from '../common/folds';
import { Model } from '../common/model';

export const WORKSPACE = 'workspace';
export const SHARING = 'sharing';

interface IWorkspaceState {
  /** The section itself, and those of its parts that are unfolded. */
  open: string[];
  /** The part that was last asked for. A new object brings it into view again. */
  shown: { id: string } | null;
}

export class WorkspaceModel extends Model<IWorkspaceState> {
  constructor() {
    super({ open: [WORKSPACE, ...ManagedKind.options, SHARING].filter(wasUnfolded), shown: null });
  }

  toggle(id: string, isOpen: boolean): void {
    const others = this.state.open.filter(one => one !== id);
    this.update({ open: isOpen ? [...others, id] : others, ...(!isOpen && { shown: null }) });
  }

  show(id: string): void {
    this.update({ open: [...new Set([...this.state.open, WORKSPACE, id])], shown: { id } });
  }
}
