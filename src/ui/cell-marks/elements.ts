/** Plain elements: a notebook may hold hundreds, and a React root for each would cost far more. */
import type { TranslationBundle } from '@jupyterlab/translation';
import type { Warning } from '../../contract/outline';
import { markElement } from '../common/mark';
import { stateLabel } from '../runs/labels';
import type { ICellChips, IStepChip } from './describe';

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

export function chipElements(
  trans: TranslationBundle,
  { steps, isSkipped, isParameters }: ICellChips,
  show: (step: string) => void
): HTMLElement[] {
  const plain = (kind: string, label: string, title: string) => {
    const chip = element('span', 'jp-slipway-Chip', label);
    chip.dataset.kind = kind;
    chip.title = title;
    return chip;
  };
  return [
    ...steps.map(step => stepChip(trans, step, show)),
    ...(isParameters
      ? [plain('parameters', trans.__('Parameters'), trans.__('A run can set these values'))]
      : []),
    ...(isSkipped ? [plain('skip', trans.__('Skipped'), trans.__('Runs leave this cell out'))] : [])
  ];
}

function stepChip(
  trans: TranslationBundle,
  { name, compute, state, reason }: IStepChip,
  show: (step: string) => void
): HTMLElement {
  const chip = element('button', 'jp-slipway-Chip', element('strong', '', name));
  if (compute) {
    chip.append(' ', element('span', 'jp-slipway-Chip-compute', compute));
  }
  if (state) {
    chip.dataset.state = state;
    chip.append(
      ' ',
      element('span', 'jp-slipway-Chip-state', markElement(state), stateLabel(trans, state))
    );
  }
  chip.dataset.kind = 'step';
  chip.dataset.step = name;
  // Enter must press it, and not put the cell into edit mode.
  chip.dataset.lmSuppressShortcuts = 'true';
  chip.title = reason ?? trans.__('Show this step in the Pipeline panel');
  chip.onclick = () => show(name);
  return chip;
}

export function warningElements(warnings: Warning[]): HTMLElement[] {
  return warnings.map(({ message, blocks }) => {
    const kind = blocks ? 'error' : 'warning';
    const line = element('div', 'jp-slipway-CellWarning', markElement(kind), message);
    line.dataset.kind = kind;
    return line;
  });
}
