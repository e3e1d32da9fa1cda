import { Dialog } from '@jupyterlab/apputils';

const FOCUSABLE = ':is(input, select, textarea, button, summary, a[href], [tabindex="0"])';

type Options = Partial<Dialog.IOptions<unknown>> & {
  title: string;
  /** False keeps the dialog open. */
  mayAccept?(): boolean;
};

/** Older JupyterLabs take any Enter for the default button. */
function isOwnEnter(event: Event): boolean {
  return (
    event instanceof KeyboardEvent &&
    event.key === 'Enter' &&
    (event.target as Element).matches('.jp-Dialog-body :is(button, summary, textarea, a)')
  );
}

/** A dialog whose body is drawn by React, and so later than JupyterLab looks for its fields. */
class ViewDialog extends Dialog<unknown> {
  constructor(private readonly options: Options) {
    super(options);
    this.node.setAttribute('aria-label', options.title);
  }

  resolve(index?: number): void {
    const { buttons = [], defaultButton = buttons.length - 1, mayAccept } = this.options;
    if (!buttons[index ?? defaultButton]?.accept || (mayAccept?.() ?? true)) {
      super.resolve(index);
    } else {
      this.node.querySelector<HTMLElement>('[aria-invalid="true"]')?.focus();
    }
  }

  handleEvent(event: Event): void {
    if (event instanceof KeyboardEvent && event.key === 'Tab') {
      this.wrapFocus(event);
    } else if (!isOwnEnter(event)) {
      super.handleEvent(event);
    }
  }

  /** JupyterLab's own Tab would go round the buttons, and never come back to the fields. */
  private wrapFocus(event: KeyboardEvent): void {
    const stops = [
      ...this.node.querySelectorAll<HTMLElement>(`${FOCUSABLE}:not(:disabled, [tabindex="-1"])`)
    ].filter(stop => stop.getClientRects().length > 0);
    const [from, to] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
    if (document.activeElement === from) {
      event.preventDefault();
      to?.focus();
    }
  }
}

/** `showDialog` for a body that is not plain text. */
export function showViewDialog(options: Options): Promise<Dialog.IResult<unknown>> {
  return new ViewDialog(options).launch();
}
