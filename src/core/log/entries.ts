import type { JournalEvent, LogEntry } from '../../contract/journal';

const LONGEST_OUTPUT = 10_000;

/** The log's share of a journal event. Images and HTML are left to the executed notebook. */
export function toLogEntries(event: JournalEvent): LogEntry[] {
  switch (event.type) {
    case 'cell':
      return [{ kind: 'cell', text: '', cell: event.index }];
    case 'stream':
      return [{ kind: event.name, text: event.text }];
    case 'error':
      return [{ kind: 'error', text: `${event.traceback.join('\n')}\n` }];
    case 'note':
      return [{ kind: 'note', text: `${event.text}\n` }];
    case 'result':
    case 'display': {
      const text = event.data['text/plain'];
      const shown =
        typeof text === 'string' ? text.slice(0, LONGEST_OUTPUT).replace(/\n$/, '') : '';
      const standsForMore = Object.keys(event.data).length > 1 && /^<.*>$/.test(shown);
      return shown
        ? [
            {
              kind: 'output',
              text: `${shown}${standsForMore ? ' (see the executed notebook)' : ''}\n`
            }
          ]
        : [];
    }
    default:
      return [];
  }
}
