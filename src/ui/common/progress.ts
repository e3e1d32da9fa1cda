import { Notification } from '@jupyterlab/apputils';

const QUICK_MS = 400;

/** Say what is going on, if it takes long enough to wonder. */
export async function withProgress<T>(message: string, work: Promise<T>): Promise<T> {
  let shown: string | undefined;
  const timer = setTimeout(
    () => (shown = Notification.emit(message, 'in-progress', { autoClose: 600_000 })),
    QUICK_MS
  );
  try {
    return await work;
  } finally {
    clearTimeout(timer);
    if (shown) {
      Notification.dismiss(shown);
    }
  }
}
