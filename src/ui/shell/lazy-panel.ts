import type { Message } from '@lumino/messaging';
import { Panel, type Widget } from '@lumino/widgets';

/** A panel whose code is fetched when it is first shown, so that JupyterLab starts no slower. */
export class LazyPanel extends Panel {
  private loading = false;

  constructor(
    id: string,
    private readonly load: () => Promise<Widget>
  ) {
    super();
    this.id = id;
    this.addClass('jp-slipway-Host');
    this.node.tabIndex = -1;
  }

  protected onAfterAttach(message: Message): void {
    super.onAfterAttach(message);
    this.fill();
  }

  protected onAfterShow(message: Message): void {
    super.onAfterShow(message);
    this.fill();
  }

  protected onActivateRequest(): void {
    this.node.focus();
  }

  protected onCloseRequest(): void {
    this.dispose();
  }

  private fill(): void {
    if (this.loading || !this.isVisible) {
      return;
    }
    this.loading = true;
    this.load().then(
      content => {
        this.node.textContent = '';
        return this.isDisposed ? content.dispose() : this.addWidget(content);
      },
      (error: Error) => {
        this.loading = false;
        this.node.textContent = error.message;
      }
    );
  }
}
