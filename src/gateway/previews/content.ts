import { inflateStart } from './inflate';
import type { IBytes } from './subject';
import { Unreadable } from './unreadable';

export const KIB = 1024;
export const MIB = 1024 * KIB;
/** No preview reads more, whatever a file claims about itself. */
export const MOST_READ = 15_500_000;

export interface IStart {
  data: Buffer;
  /** Nothing follows it. */
  isWhole: boolean;
}

/** A file as its preview sees it. */
export interface IContent {
  /** Null where only reading all of it would tell. */
  size: number | null;
  /** At most its first `length` bytes. */
  start(length: number): Promise<IStart>;
}

/** Counts what is read, reads nothing twice, and remembers if the source failed. */
export class Reader implements IBytes, IContent {
  readonly size: number;
  spent = 0;
  failure: { error: unknown } | null = null;
  private readonly pieces: { start: number; data: Buffer }[] = [];

  constructor(private readonly source: IBytes) {
    this.size = source.size;
  }

  async start(length: number): Promise<IStart> {
    const data = await this.read(0, Math.min(length, this.size));
    return { data, isWhole: data.length === this.size };
  }

  async read(start: number, end: number): Promise<Buffer> {
    if (!(Number.isSafeInteger(start) && start >= 0 && start <= end && end <= this.size)) {
      throw new Unreadable('it points outside itself');
    }
    const parts: Buffer[] = [];
    for (let at = start; at < end; at += parts.at(-1)!.length) {
      const held = this.pieces.find(it => it.start <= at && at < it.start + it.data.length);
      const next = this.pieces.reduce(
        (to, it) => (it.start > at ? Math.min(to, it.start) : to),
        end
      );
      parts.push(
        held?.data.subarray(at - held.start, end - held.start) ?? (await this.fetch(at, next))
      );
    }
    return parts.length === 1 ? parts[0] : Buffer.concat(parts);
  }

  /** For many small reads in a row: each takes the rest of its block along. */
  async readAhead(start: number, end: number): Promise<Buffer> {
    const block = 32 * KIB;
    const to = Math.max(end, Math.min(Math.ceil(end / block) * block, this.size));
    return (await this.read(start, to)).subarray(0, end - start);
  }

  private async fetch(start: number, end: number): Promise<Buffer> {
    if (this.spent + end - start > MOST_READ) {
      throw new Unreadable('its index is too large for a preview');
    }
    this.spent += end - start;
    let data: Buffer;
    try {
      data = await this.source.read(start, end);
    } catch (error) {
      this.failure ??= { error };
      throw error;
    }
    if (data.length !== end - start) {
      throw new Unreadable('it is shorter than its record says');
    }
    this.pieces.push({ start, data });
    return data;
  }
}

/** What a gzip file holds, inflated only as far as it is asked for. */
export function gunzipped(file: Reader): IContent {
  return {
    size: null,
    async start(length) {
      for (let taken = 64 * KIB; ; taken *= 2) {
        // Text that does not shrink grows by a few bytes in each block.
        const most = length + 64 * KIB;
        const packed = await file.start(Math.min(taken, most));
        const data = await inflateStart('gzip', packed.data, length + 1, packed.isWhole);
        if (data.length > length || packed.isWhole || taken >= most) {
          return {
            data: data.subarray(0, length),
            isWhole: packed.isWhole && data.length <= length
          };
        }
      }
    }
  };
}
