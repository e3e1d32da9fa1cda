import type { Widget } from '@lumino/widgets';
import { logoIcon } from './icons';
import type { ILab } from './lab';
import { LazyPanel } from './lazy-panel';

/** Show the main area's page with this id, making it if it is not open. `data` marks its node. */
export function showPage(
  { app }: ILab,
  { id, label, data }: { id: string; label: string; data: Record<string, string> },
  load: (host: Widget) => Promise<Widget>
): LazyPanel {
  const open = [...app.shell.widgets('main')].find(widget => widget.id === id);
  const page: LazyPanel = (open as LazyPanel | undefined) ?? new LazyPanel(id, () => load(page));
  if (!open) {
    Object.assign(page.node.dataset, data);
    page.title.label = label;
    page.title.icon = logoIcon;
    page.title.closable = true;
    app.shell.add(page, 'main');
  }
  app.shell.activateById(id);
  return page;
}
