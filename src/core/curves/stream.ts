/* eslint-disable no-control-regex -- a progress bar is drawn with terminal control codes */
import { type ILine, readLine } from './line';

/** A bar is redrawn after a carriage return, backspaces or a move of the cursor. */
const BREAK = /(\n)|[\r\x08]+|\x1b\[\d{0,4}[AFG]/;
const CODE = /\x1b\[[0-9;?]{0,40}[A-Za-z]/g;
const RANK_PREFIX = /^\[(?:rank|default)\d{1,6}\]: ?/;
const LONGEST_PENDING = 16_000;
const LONGEST_HEADING = 30;

/** Turns the text of one stream, in pieces of any size, into lines. */
export class StreamReader {
  private pending = '';
  private inTraceback = false;
  private heading: string | null = null;

  /** `isFinal` is false for a line that is drawn over. */
  constructor(private readonly take: (line: ILine, isFinal: boolean) => void) {}

  add(text: string): void {
    // Only the tail of what is pending can be the start of a break.
    const head = this.pending.slice(0, -8);
    const parts = (this.pending.slice(-8) + text).split(BREAK);
    parts[0] = head + parts[0];
    const open = parts.pop()!;
    this.pending =
      open.length > LONGEST_PENDING ? open.slice(0, LONGEST_PENDING - 8) + open.slice(-8) : open;
    for (let at = 0; at < parts.length; at += 2) {
      this.read(parts[at], Boolean(parts[at + 1]));
    }
  }

  /** Nothing more will be added to the line that is open. */
  flush(): void {
    if (this.pending) {
      this.add('\n');
    }
  }

  private read(raw: string, isFinal: boolean): void {
    const text = raw.replace(CODE, '').replace(RANK_PREFIX, '');
    const wasInTraceback = this.inTraceback;
    this.inTraceback =
      text.includes('Traceback (most recent call last)') || (wasInTraceback && /^\s|^$/.test(text));
    if (wasInTraceback || this.inTraceback || !(text || isFinal)) {
      return;
    }
    const line = readLine(text, this.heading);
    const isHeading = text.length <= LONGEST_HEADING && text.trimEnd().endsWith(':');
    this.heading = isHeading ? line.split : null;
    this.take(line, isFinal);
  }
}
