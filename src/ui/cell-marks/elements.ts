/** Plain elements: a notebook may hold hundreds, and a React root for each would cost far more. */
import type { TranslationBundle } from '@jupyterlab/translation';
import { caretRightIcon } from '@jupyterlab/ui-components';
import type { Warning } from '../../contract/outline';
import { markElement } from '../common/mark';
import { burstLabel, stateLabel } from '../runs/labels';
import type { ICellChips, IStepChip } from './describe';

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

interface IChipActions {
  show(step: string): void;
  /** Unfold or fold the step's card. */
  toggle(step: string): void;
}

export function chipElements(
  trans: TranslationBundle,
  { steps, isSkipped, isParameters }: ICellChips,
  { show, toggle }: IChipActions
): HTMLElement[] {
  const plain = (kind: string, label: string, title: string) => {
    const chip = element('span', 'jp-slipway-Chip', label);
    chip.dataset.kind = kind;
    chip.title = title;
    return chip;
  };
  return [
    ...steps.flatMap(step => [
      stepChip(trans, step, show),
      ...(step.state ? [cardToggle(trans, step.name, toggle)] : [])
    ]),
    ...(isParameters
      ? [plain('parameters', trans.__('Parameters'), trans.__('A run can set these values'))]
      : []),
    ...(isSkipped ? [plain('skip', trans.__('Skipped'), trans.__('Runs leave this cell out'))] : [])
  ];
}

function stepChip(
  trans: TranslationBundle,
  { name, compute, burst, state, reason }: IStepChip,
  show: (step: string) => void
): HTMLElement {
  const chip = element('button', 'jp-slipway-Chip', element('strong', '', name));
  if (burst) {
    chip.append(' ', element('span', 'jp-slipway-BurstTag', burstLabel(trans, burst)));
  }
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

function cardToggle(
  trans: TranslationBundle,
  name: string,
  toggle: (step: string) => void
): HTMLElement {
  const caret = caretRightIcon.element({ tag: 'span' });
  const button = element('button', 'jp-slipway-CardToggle', caret, trans.__('Details'));
  button.dataset.step = name;
  button.dataset.lmSuppressShortcuts = 'true';
  button.title = trans.__('Inputs, outputs and log of %1 in the latest run', name);
  button.onclick = () => toggle(name);
  return button;
}

export function warningElements(warnings: Warning[]): HTMLElement[] {
  return warnings.map(({ message, blocks }) => {
    const kind = blocks ? 'error' : 'warning';
    const line = element('div', 'jp-slipway-CellWarning', markElement(kind), message);
    line.dataset.kind = kind;
    return line;
  });
}
