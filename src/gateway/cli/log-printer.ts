import { SlipwayError } from '../../contract/errors';
import type { LogEntry, RankChoice } from '../../contract/journal';
import { LineJoiner } from '../../core/log/merged';
import { type ILogRequest, readLogPage } from '../runs/log';
import type { StoredRun } from '../runs/stored-run';
import { printLog } from './terminal';

/** Blue, green, magenta, cyan and yellow. */
const COLOURS = [34, 32, 35, 36, 33];

export function parseRank(text: string): RankChoice {
  if (text !== 'all' && !/^\d{1,9}$/.test(text)) {
    throw new SlipwayError('invalid', `"${text}" is not a rank; give a number from 0 up, or all.`);
  }
  return text === 'all' ? text : Number(text);
}

/** Prints a log as it grows. It moves on with each page, so a retry repeats nothing. */
export class LogPrinter {
  private readonly request: ILogRequest;
  private readonly joiner = new LineJoiner();

  constructor(
    private readonly run: StoredRun,
    step?: string,
    rank: RankChoice = 0
  ) {
    this.request = { step, rank, offset: 0 };
  }

  /** Print up to the present end; with `isLast`, also the lines that are not finished. */
  async printNew(isLast: boolean): Promise<void> {
    const { request, joiner } = this;
    for (let more = true; more;) {
      const page = await readLogPage(this.run, request);
      await printLog(page.entries.flatMap(entry => joiner.add(entry)).map(prefixed));
      ({ next: request.offset, cursor: request.cursor, more } = page);
    }
    if (isLast) {
      await printLog(joiner.flush().map(prefixed));
    }
  }
}

function prefixed(line: LogEntry): LogEntry {
  const { kind, rank, text } = line;
  if (rank === undefined) {
    return line;
  }
  const stream = kind === 'stdout' ? process.stdout : process.stderr;
  const name = `[rank ${rank}]`;
  const colour = COLOURS[rank % COLOURS.length];
  const prefix = stream.isTTY && stream.hasColors() ? `\x1b[0;${colour}m${name}\x1b[0m` : name;
  return { ...line, text: `${prefix} ${text}` };
}
