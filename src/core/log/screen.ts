/* eslint-disable no-control-regex -- terminal control codes are this file's subject */
import type { LogEntry } from '../../contract/journal';

const TOKENS = /(\r*\n|\r+|\x08+|\x1b\[[0-9;?]*[A-Za-z]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\))/;
const UNFINISHED_CODE = /\x1b(\[[0-9;?]{0,40})?$/;
const COLOUR = /\x1b\[[0-9;]*m/g;
const RESET = /^\x1b\[(0|00|39|49|39;49|39;49;00)?m$/;
const LONGEST_STYLE = 200;

export function stripAnsi(text: string): string {
  return text.replace(COLOUR, '');
}

/**
 * A log as a terminal would show it: a progress bar that redraws itself stays one line.
 * Each line keeps its colour codes, and begins with those that are still in force.
 */
export class LogScreen {
  readonly lines: LogEntry[] = [];
  private row = 0;
  /** The cursor went back, so the next text replaces the line. */
  private redraw = false;
  private style = '';
  private pending = '';
  private kind: LogEntry['kind'] = 'stdout';

  /** Text goes on in the next line after `width` characters. */
  constructor(private readonly width = Infinity) {}

  /** Give up the lines above the last `count`. The cursor can no longer go back to them. */
  keepLast(count: number): void {
    const dropped = this.lines.splice(0, this.lines.length - count).length;
    this.row = Math.max(0, this.row - dropped);
  }

  add(entry: LogEntry): void {
    if (entry.kind !== this.kind) {
      this.row = this.lines.length;
      this.style = this.pending = '';
      this.kind = entry.kind;
    }
    if (entry.kind === 'cell') {
      this.row = this.lines.push({ ...entry });
      return;
    }
    const text = this.pending + entry.text;
    this.pending = UNFINISHED_CODE.exec(text.slice(-50))?.[0] ?? '';
    text
      .slice(0, text.length - this.pending.length)
      .split(TOKENS)
      .forEach((token, index) => (index % 2 ? this.control(token) : token && this.write(token)));
  }

  private write(text: string): void {
    for (let start = 0; start < text.length;) {
      const line = (this.lines[this.row] ??= { kind: this.kind, text: this.style });
      const before = this.redraw ? this.style : line.text;
      // A fresh line takes some text even if its colours fill it, or this would never end.
      let end = start + Math.max(Number(this.redraw), this.width - before.length);
      end += Number(end > start && end < text.length && /[\uDC00-\uDFFF]/.test(text.charAt(end)));
      line.text = before + text.slice(start, end);
      this.redraw = end < text.length;
      this.row += Number(this.redraw);
      start = end;
    }
  }

  private control(code: string): void {
    const line = this.lines.at(this.row);
    if (code.endsWith('\n')) {
      this.lines[this.row] ??= { kind: this.kind, text: '' };
      this.row += 1;
      this.redraw = true;
    } else if (code.startsWith('\r') || /^\x1b\[[01]?G$/.test(code)) {
      this.redraw = true;
    } else if (code.startsWith('\b') && line) {
      line.text = stripAnsi(line.text).slice(0, -code.length);
    } else if (code.length <= LONGEST_STYLE && /^\x1b\[[0-9;]*m$/.test(code)) {
      if (line && !this.redraw && line.text.length < this.width) {
        line.text += code;
      }
      const kept = this.style.length > LONGEST_STYLE ? '' : this.style;
      this.style = RESET.test(code) ? '' : kept + code;
    } else if (/^\x1b\[\d*[AF]$/.test(code)) {
      this.moveUp(parseInt(code.slice(2)) || 1);
    } else if (code === '\x1b[2K' && line) {
      line.text = this.style;
    }
  }

  private moveUp(rows: number): void {
    for (let left = rows; left > 0 && this.lines[this.row - 1]?.kind === this.kind; left -= 1) {
      this.row -= 1;
    }
    this.redraw = true;
  }
}
