import type { NotebookPanel } from '@jupyterlab/notebook';
import { SlipwayError } from '../../contract/errors';
import { NotebookOptions, StepOptions } from '../../contract/notebook';
import type { OutlineStep } from '../../contract/outline';
import { setStepOptions } from '../../core/notebook/edits';
import { changeOptions } from '../../core/notebook/saved-options';
import { namedCells } from '../../core/notebook/step-starts';
import type { IOpenNotebook } from '../outline/outlines';
import type { ISourceCell } from '../outline/source';
import { liveDocument } from '../pipeline/document';
import type { Workbench } from '../shell/workbench';
import { applyEdit } from '../steps/cells';
import { type IChosen, ownTraining } from './choices';
import type { IScope, ISubject } from './subject';

export const SELECTION = 'cells';
export const stepScope = (name: string) => `step:${name}`;

/** An open notebook as it is on the screen: all of it, one step, or the cells with these ids. */
export class NotebookSubject implements ISubject {
  readonly takesArguments = false;
  private readonly open: IOpenNotebook;
  private readonly context: NotebookPanel['context'];

  constructor(
    private readonly workbench: Workbench,
    panel: NotebookPanel,
    private readonly selected: string[] = []
  ) {
    this.open = workbench.outlines.of(panel);
    this.context = panel.context;
  }

  get path(): string {
    return this.context.path;
  }

  problem(): string | null {
    return this.open.outline.state.problem;
  }

  watch(listener: () => void): () => void {
    const { outline } = this.open;
    let seen = outline.state;
    const ends = [
      outline.subscribe(() => {
        const before = seen;
        seen = outline.state;
        if (seen.outline !== before.outline || seen.problem !== before.problem) {
          listener();
        }
      }),
      outline.watch()
    ];
    return () => ends.forEach(end => end());
  }

  scopes(): IScope[] | null {
    const { trans } = this.workbench.lab;
    const { outline, cells } = this.open.outline.state;
    if (!outline) {
      return null;
    }
    const { steps } = outline;
    const ofStep = (step: OutlineStep): IScope => {
      const head = cells.at(step.head ?? cells.length);
      const isOwn = head && (steps.length === 1 || namedCells([head]).length > 0);
      return {
        key: stepScope(step.name),
        label: steps.length > 1 ? trans.__('The step %1', step.name) : trans.__('All cells'),
        help: steps.length > 1 ? trans.__('The other steps run as they always do.') : undefined,
        ...(isOwn ? this.heldBy(head) : { own: StepOptions.parse({}), inherited: step.compute }),
        save: isOwn && !this.context.model.readOnly ? chosen => this.save(head, chosen) : undefined,
        draft: async chosen => ({
          notebook: this.document(chosen, isOwn ? head : undefined),
          train: { step: step.name }
        })
      };
    };
    return [
      ...this.selection(steps),
      ...steps.map(ofStep),
      ...(steps.length > 1 ? [this.all()] : [])
    ];
  }

  private all(): IScope {
    const { trans } = this.workbench.lab;
    const first = this.open.source.state.cells.find(
      ({ source, metadata }) => source.trim() && !metadata.tags?.includes('skip')
    );
    return {
      key: 'all',
      label: trans.__('All cells, as one step'),
      help: trans.__('Every rank runs every cell.'),
      ...this.heldBy(undefined),
      draft: async chosen => ({ notebook: this.document(chosen, first), split: 'none', train: {} })
    };
  }

  private selection(steps: OutlineStep[]): IScope[] {
    const { trans } = this.workbench.lab;
    const positions = (cells: ISourceCell[]) =>
      cells.flatMap(({ id }, at) => (this.selected.includes(id) ? [at] : []));
    const [first] = positions(this.open.outline.state.cells);
    const { length } = this.selected;
    const scope: IScope = {
      key: SELECTION,
      label: trans._n('%1 selected cell', '%1 selected cells', length),
      help: trans.__('The cells above run first, and those below not at all.'),
      own: StepOptions.parse({}),
      inherited: (steps.find(({ cells }) => cells.includes(first)) ?? steps[0]).compute,
      draft: async chosen => {
        const cells = positions(this.open.source.state.cells);
        if (cells.length < length) {
          throw new SlipwayError(
            'invalid',
            trans.__('A selected cell has been deleted; select the cells again.')
          );
        }
        return { notebook: this.document(chosen), train: { cells } };
      }
    };
    return length ? [scope] : [];
  }

  private heldBy(head: ISourceCell | undefined): Pick<IScope, 'own' | 'inherited'> {
    const { cells, metadata } = this.open.source.state;
    const saved = cells.find(({ id }) => id === head?.id)?.metadata.slipway;
    return {
      own: StepOptions.safeParse(saved ?? {}).data ?? StepOptions.parse({}),
      inherited: (NotebookOptions.safeParse(metadata.slipway).data ?? NotebookOptions.parse({}))
        .compute
    };
  }

  private save(head: ISourceCell, { training, compute, retries }: IChosen): void {
    const { cells } = this.open.source.state;
    const at = cells.findIndex(({ id }) => id === head.id);
    if (at >= 0) {
      const changes = { training: ownTraining(training), compute, retries };
      applyEdit(this.context.model, setStepOptions(cells, at, changes));
    }
  }

  /** A copy, in which the form's fields stand in for those of `head`, so that emptying one counts. */
  private document({ compute }: IChosen, head?: ISourceCell): object {
    const { metadata, cells, ...rest } = liveDocument(this.context.model);
    const at = this.open.source.state.cells.findIndex(({ id }) => id === head?.id);
    const changed = (held: Record<string, unknown>, changes: object) => ({
      ...held,
      slipway: changeOptions(held.slipway, { compute: changes })
    });
    // The other steps need an image too, and values pass best between steps of one image.
    const { image, pullSecrets, burst } = compute;
    const lendsImage = image && !burst && !this.heldBy(undefined).inherited.image;
    return {
      ...rest,
      metadata: lendsImage
        ? changed(metadata, { image, ...(pullSecrets.length > 0 && { pullSecrets }) })
        : metadata,
      cells: cells.map((cell, index) =>
        index === at ? { ...cell, metadata: changed(cell.metadata, compute) } : cell
      )
    };
  }
}
