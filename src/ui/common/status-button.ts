import { Widget } from '@lumino/widgets';
import type { ILab } from '../shell/lab';

/** A button in the status bar, which is hidden while it has no text. */
export function addStatusButton(
  { app, statusBar }: ILab,
  id: string,
  command: string,
  rank: number
): HTMLButtonElement {
  const button = document.createElement('button');
  button.className = 'jp-slipway-Status jp-mod-highlighted';
  button.onclick = () => void app.commands.execute(command);
  const item = new Widget({ node: button });
  item.id = id;
  statusBar?.registerStatusItem(id, { item, align: 'left', rank });
  return button;
}
