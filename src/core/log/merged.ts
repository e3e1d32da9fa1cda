import type { LogEntry } from '../../contract/journal';
import { LogScreen } from './screen';

const LONGEST_PENDING = 1 << 16;
/** A browser is slow to lay out a screenful of longer lines. */
const WIDTH = 4000;
/** Each rank's cursor can go back over this many of its lines. */
const REACH = 1000;
const LINES_KEPT = 1_000_000;

/** Several ranks on one screen. Each line stands where it began, and only its own rank adds to it. */
export class MergedScreen {
  /** It grows in place, and is replaced when its oldest lines are given up. */
  lines: LogEntry[] = [];
  /** How many were given up. */
  dropped = 0;
  private readonly screens = new Map<number | undefined, LogScreen>();

  add(entry: LogEntry): void {
    if (entry.kind === 'cell') {
      // No line or progress bar goes on across it.
      this.screens.delete(undefined);
      this.screens.delete(0);
    }
    const screen = this.screens.get(entry.rank) ?? new LogScreen(WIDTH);
    this.screens.set(entry.rank, screen);
    const before = screen.lines.length;
    screen.add(entry);
    for (const line of screen.lines.slice(before)) {
      line.rank = entry.rank;
      this.lines.push(line);
    }
    if (screen.lines.length > 2 * REACH) {
      screen.keepLast(REACH);
    }
    if (this.lines.length > 1.25 * LINES_KEPT) {
      this.dropped += this.lines.length - LINES_KEPT;
      this.lines = this.lines.slice(-LINES_KEPT);
    }
  }
}

/** Holds back each rank's text until its line is whole, for a reader that cannot go back. */
export class LineJoiner {
  private readonly open = new Map<string, LogEntry>();

  /** The lines that the entry completes. One that has no rank is passed on as it is. */
  add(entry: LogEntry): LogEntry[] {
    if (entry.rank === undefined) {
      return [entry];
    }
    const key = `${entry.rank} ${entry.kind}`;
    const lines = ((this.open.get(key)?.text ?? '') + entry.text).split('\n');
    let text = lines.pop()!;
    if (text.length > LONGEST_PENDING) {
      lines.push(text);
      text = '';
    }
    this.open.set(key, { ...entry, text });
    return lines.map(line => drawn({ ...entry, text: line }));
  }

  /** The lines that were left unfinished. */
  flush(): LogEntry[] {
    const left = [...this.open.values()].filter(({ text }) => text).map(drawn);
    this.open.clear();
    return left;
  }
}

/** A progress bar as it was last drawn, since its carriage returns would erase a prefix. */
function drawn(line: LogEntry): LogEntry {
  const screen = new LogScreen();
  screen.add(line);
  return { ...line, text: `${screen.lines.at(0)?.text ?? ''}\n` };
}
