import { UUID } from '@lumino/coreutils';
import { type Problem, toProblem } from '../../contract/errors';
import { HEARTBEAT_MS, LiveEvent } from '../../contract/operations';
import type { Client } from './client';

const FIRST_PAUSE_MS = 500;
const LONGEST_PAUSE_MS = 15_000;

interface IEventListener {
  /** Events may have been missed before this. `name` is the stream's, for following topics. */
  opened(name: string): void;
  event(event: LiveEvent): void;
  lost(problem: Problem): void;
}

/** Keep one stream open while the tab is visible: browsers allow few connections per origin. */
export function followEvents(client: Client, listener: IEventListener): void {
  let stream: AbortController | null = null;
  let retry: number | undefined;
  let pause = FIRST_PAUSE_MS;

  const restart = () => {
    clearTimeout(retry);
    stream?.abort();
    const own = (stream = document.hidden ? null : new AbortController());
    if (!own) {
      return;
    }
    const opened = (name: string) => {
      pause = FIRST_PAUSE_MS;
      listener.opened(name);
    };
    // A stream that breaks is simply opened again; only failing to open one is news.
    void read(client, { ...listener, opened }, own)
      .catch((error: unknown) => stream === own && listener.lost(toProblem(error)))
      .then(() => {
        if (stream === own) {
          retry = window.setTimeout(restart, pause);
          pause = Math.min(pause * 2, LONGEST_PAUSE_MS);
        }
      });
  };
  document.addEventListener('visibilitychange', restart);
  restart();
}

async function read(
  client: Client,
  listener: IEventListener,
  stream: AbortController
): Promise<void> {
  await client.call('wake', {});
  const name = UUID.uuid4();
  const response = await client.events(name, stream.signal);
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  listener.opened(name);
  for (let unread = ''; ;) {
    const silence = setTimeout(() => stream.abort(), HEARTBEAT_MS * 2.5);
    const { value } = await reader.read().catch(() => ({ value: undefined }));
    clearTimeout(silence);
    if (value === undefined) {
      return;
    }
    const messages = (unread + value).split('\n\n');
    unread = messages.pop() ?? '';
    messages.forEach(message =>
      listener.event(LiveEvent.parse(JSON.parse(message.slice('data: '.length))))
    );
  }
}
