import { WidgetTracker } from '@jupyterlab/apputils';
import type { ReadonlyPartialJSONObject as Args } from '@lumino/coreutils';
import type { Widget } from '@lumino/widgets';
import { forget } from '../common/page-memory';
import { logoIcon } from './icons';
import type { ILab } from './lab';
import { LazyPanel } from './lazy-panel';

interface IPage {
  id: string;
  label: string;
  /** What the command needs to show it again. */
  args?: Args;
  /** Marks its node, for the commands that act on what is shown. */
  data?: Record<string, string>;
}

/** The main area's pages of one kind. After a reload, `command` brings each back. */
export class Pages {
  private readonly tracker: WidgetTracker<LazyPanel>;
  private readonly args = new WeakMap<LazyPanel, Args>();

  constructor(
    private readonly lab: ILab,
    namespace: string,
    command: string
  ) {
    this.tracker = new WidgetTracker({ namespace });
    void lab.restorer?.restore(this.tracker, {
      command,
      args: page => this.args.get(page)!,
      name: page => page.id
    });
  }

  /** The `data` of the page in front, if that is one of these. */
  get shown(): DOMStringMap {
    const { currentWidget } = this.lab.app.shell;
    return this.tracker.find(page => page === currentWidget)?.node.dataset ?? {};
  }

  /** Bring the page to the front, making it if it is not open. */
  async show(
    { id, label, args = {}, data }: IPage,
    load: (host: Widget) => Promise<Widget>
  ): Promise<void> {
    const { shell } = this.lab.app;
    if (this.find(id)) {
      return shell.activateById(id);
    }
    const page: LazyPanel = new LazyPanel(id, () => load(page));
    Object.assign(page.node.dataset, data);
    Object.assign(page.title, { label, icon: logoIcon, closable: true });
    this.args.set(page, args);
    page.disposed.connect(() => forget(id), page);
    shell.add(page, 'main');
    shell.activateById(id);
    await this.tracker.add(page);
  }

  close(id: string): void {
    this.find(id)?.dispose();
  }

  private find(id: string): LazyPanel | undefined {
    return this.tracker.find(page => page.id === id);
  }
}
