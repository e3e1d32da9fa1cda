import type { NotebookPanel } from '@jupyterlab/notebook';
import { type PanelLayout, Widget } from '@lumino/widgets';
import type { Warning } from '../../contract/outline';
import type { IOpenNotebook } from '../outline/outlines';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import type { CellWidget } from '../steps/cells';
import { describeChips, describeWarnings, type ICellChips } from './describe';
import { chipElements, warningElements } from './elements';

/** Half a line is always a syntax error, so a new warning waits for a pause in the typing. */
const PAUSE_MS = 700;

interface IShown {
  chips?: string;
  chipBar?: HTMLElement;
  /** The step whose card the user has unfolded. */
  unfolded?: string;
  card?: { of: string; widget?: Widget };
  warnings: string[];
  warningList?: Widget;
}

/** Give every notebook view, open or yet to be opened, its chips and warnings. */
export function markCells(workbench: Workbench): void {
  const { notebooks } = workbench.lab;
  const mark = (panel: NotebookPanel) =>
    void panel.context.ready.then(() => panel.isDisposed || new CellMarks(workbench, panel));
  notebooks.forEach(mark);
  notebooks.widgetAdded.connect((_, panel) => mark(panel), workbench);
}

/** What it adds lies inside each cell's own widgets, and so goes wherever windowing takes them. */
class CellMarks {
  private readonly notebook: IOpenNotebook;
  private readonly shown = new WeakMap<CellWidget, IShown>();
  private readonly awaited = new WeakSet<CellWidget>();
  private unwatch: (() => void) | null = null;
  private timer: number | undefined;
  private typing: number | undefined;

  constructor(
    private readonly workbench: Workbench,
    private readonly panel: NotebookPanel
  ) {
    this.notebook = workbench.outlines.of(panel);
    const subscriptions = [
      this.notebook.source.subscribe(() => this.onEdit()),
      this.notebook.outline.subscribe(() => this.schedule()),
      workbench.latestRuns.subscribe(() => this.schedule())
    ];
    panel.disposed.connect(() => {
      subscriptions.forEach(unsubscribe => unsubscribe());
      this.unwatch?.();
    }, this);
    this.schedule();
  }

  private onEdit(): void {
    clearTimeout(this.typing);
    this.typing = window.setTimeout(() => {
      this.typing = undefined;
      this.schedule();
    }, PAUSE_MS);
    this.schedule();
  }

  /** Not an animation frame: most edits change no mark, and a long notebook's frames are dear. */
  private schedule(): void {
    this.timer ??= window.setTimeout(() => {
      this.timer = undefined;
      if (!this.panel.isDisposed) {
        this.draw();
      }
    });
  }

  private draw(): void {
    const { lab, latestRuns } = this.workbench;
    const run = latestRuns.of(this.panel.context.localPath);
    const chips = describeChips(lab.trans, this.notebook, run);
    this.watchIf([...chips.values()].some(({ steps }) => steps.length));
    const warnings = describeWarnings(this.notebook);
    const { cells } = this.notebook.source.state;
    for (const [index, cell] of this.panel.content.widgets.entries()) {
      const id = cells[index]?.id;
      if (!chips.has(id) && !warnings.has(id) && !this.shown.has(cell)) {
        continue;
      }
      if (cell.isPlaceholder()) {
        this.drawWhenReady(cell);
        continue;
      }
      const shown = this.shown.get(cell) ?? { warnings: [] };
      this.shown.set(cell, shown);
      this.drawChips(cell, shown, chips.get(id));
      this.drawCard(cell, shown, chips.get(id), run?.id);
      this.drawWarnings(cell, shown, warnings.get(id) ?? []);
    }
  }

  /** A notebook without steps is checked only while the Pipeline panel shows it. */
  private watchIf(hasSteps: boolean): void {
    if (hasSteps) {
      this.unwatch ??= this.notebook.outline.watch();
    } else {
      this.unwatch?.();
      this.unwatch = null;
    }
  }

  private drawWhenReady(cell: CellWidget): void {
    if (!this.awaited.has(cell)) {
      this.awaited.add(cell);
      void cell.ready.then(() => this.schedule());
    }
  }

  private drawChips(cell: CellWidget, shown: IShown, chips: ICellChips | undefined): void {
    const described = JSON.stringify(chips);
    if (described === shown.chips) {
      return;
    }
    shown.chips = described;
    const { app, trans } = this.workbench.lab;
    const header = partsOf(cell).widgets.find(part => part.hasClass('jp-CellHeader'));
    // A step's state may change under the keyboard's focus.
    const focused = [...(shown.chipBar?.children ?? [])].indexOf(document.activeElement!);
    shown.chipBar?.remove();
    header?.toggleClass('jp-slipway-mod-chips', Boolean(chips));
    cell.toggleClass('jp-slipway-mod-skipped', Boolean(chips?.isSkipped));
    if (chips) {
      const show = (step: string) => void app.commands.execute(CommandIDs.showPipeline, { step });
      const toggle = (step: string) => {
        shown.unfolded = shown.unfolded === step ? undefined : step;
        this.schedule();
      };
      shown.chipBar = document.createElement('div');
      shown.chipBar.className = 'jp-slipway-Chips';
      shown.chipBar.append(...chipElements(trans, chips, { show, toggle }));
      header?.node.append(shown.chipBar);
      (shown.chipBar.children[focused] as HTMLElement | undefined)?.focus({ preventScroll: true });
    }
  }

  /** An unfolded card stays so, and goes on to each new run. */
  private drawCard(cell: CellWidget, shown: IShown, chips?: ICellChips, run?: string): void {
    const step = chips?.steps.find(({ name, state }) => state && name === shown.unfolded)?.name;
    shown.chipBar
      ?.querySelectorAll<HTMLElement>('.jp-slipway-CardToggle')
      .forEach(button => button.setAttribute('aria-expanded', `${button.dataset.step === step}`));
    const of = run && step !== undefined ? `${run} ${step}` : undefined;
    if (of === shown.card?.of) {
      return;
    }
    shown.card?.widget?.dispose();
    const card: IShown['card'] = (shown.card = of ? { of } : undefined);
    if (card) {
      void import('./step-card').then(({ createStepCard }) => {
        if (card === shown.card && !cell.isDisposed) {
          const parts = partsOf(cell);
          const header = parts.widgets.findIndex(part => part.hasClass('jp-CellHeader'));
          card.widget = createStepCard(this.workbench, run!, step!);
          parts.insertWidget(header + 1, card.widget);
        }
      });
    }
  }

  /** They go below the editor, so that the line being typed stays where it is. */
  private drawWarnings(cell: CellWidget, shown: IShown, all: Warning[]): void {
    const warnings = all.filter(({ message }) => !this.typing || shown.warnings.includes(message));
    const messages = warnings.map(({ message }) => message);
    if (messages.join('\n') === shown.warnings.join('\n')) {
      return;
    }
    shown.warnings = messages;
    if (!shown.warningList) {
      const parts = partsOf(cell);
      const input = parts.widgets.findIndex(part => part.hasClass('jp-Cell-inputWrapper'));
      shown.warningList = new Widget();
      shown.warningList.addClass('jp-slipway-CellWarnings');
      parts.insertWidget(input + 1, shown.warningList);
    }
    shown.warningList.node.replaceChildren(...warningElements(warnings));
  }
}

function partsOf(cell: CellWidget): PanelLayout {
  return cell.layout as PanelLayout;
}
