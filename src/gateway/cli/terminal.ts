import { once } from 'node:events';
import type { LogEntry } from '../../contract/journal';
import { stripAnsi } from '../../core/log/screen';

export const EXIT = { done: 0, failed: 1, refused: 2, interrupted: 130 } as const;

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** Stdout belongs to the user's code and to results; all that we say goes here. */
export function say(text: string): void {
  process.stderr.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function printTable(rows: string[][]): void {
  const widths = rows[0].map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column].length), 0)
  );
  rows.forEach(row =>
    print(
      row
        .map((cell, column) => cell.padEnd(widths[column]))
        .join('  ')
        .trimEnd()
    )
  );
}

export async function printLog(entries: LogEntry[]): Promise<void> {
  for (const { kind, text } of entries) {
    const stream = kind === 'stdout' ? process.stdout : process.stderr;
    const shown = kind === 'error' && !stream.isTTY ? stripAnsi(text) : text;
    if (shown && !stream.write(shown)) {
      await once(stream, 'drain');
    }
  }
}
