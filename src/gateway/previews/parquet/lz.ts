import { Unreadable } from '../unreadable';

/** Snappy and LZ4 for the start of a page. Libraries for them decode only whole blocks. */

/** Copies from the input or from earlier output, until either ends. */
class Copier {
  readonly output: Buffer;
  from = 0;
  to = 0;

  constructor(
    public input: Buffer,
    length: number
  ) {
    this.output = Buffer.alloc(length);
  }

  get isDone(): boolean {
    return this.from >= this.input.length || this.to >= this.output.length;
  }

  /** A little-endian number, or NaN past the end of the input. */
  number(bytes: number): number {
    this.from += bytes;
    return this.from > this.input.length ? NaN : this.input.readUIntLE(this.from - bytes, bytes);
  }

  literal(length: number): void {
    if (length > 0 && !this.isDone) {
      this.to += this.input.copy(
        this.output,
        this.to,
        this.from,
        Math.min(this.from + length, this.input.length)
      );
      this.from += length;
    }
  }

  repeat(distance: number, length: number): void {
    if (Number.isNaN(distance + length)) {
      return;
    }
    if (distance === 0 || distance > this.to) {
      throw new Unreadable('a compressed page is damaged');
    }
    for (const end = Math.min(this.to + length, this.output.length); this.to < end; this.to++) {
      this.output[this.to] = this.output[this.to - distance];
    }
  }
}

export function snappyStart(input: Buffer, length: number): Buffer {
  const copier = new Copier(input, length);
  // The block begins with its length, as a varint.
  copier.from = input.findIndex(byte => byte < 0x80) + 1;
  while (!copier.isDone) {
    const tag = copier.number(1);
    const size = tag >> 2;
    if ((tag & 3) === 0) {
      copier.literal((size < 60 ? size : copier.number(size - 59)) + 1);
    } else if ((tag & 3) === 1) {
      copier.repeat((tag >> 5) * 256 + copier.number(1), (size & 7) + 4);
    } else {
      copier.repeat(copier.number((tag & 3) === 2 ? 2 : 4), size + 1);
    }
  }
  return copier.output.subarray(0, copier.to);
}

function lz4Block(copier: Copier): void {
  const extended = (start: number) => {
    let length = start;
    for (let more = start === 15 ? 255 : 0; more === 255; length += more) {
      more = copier.number(1);
    }
    return length;
  };
  while (!copier.isDone) {
    const token = copier.number(1);
    copier.literal(extended(token >> 4));
    if (!copier.isDone) {
      copier.repeat(copier.number(2), extended(token & 15) + 4);
    }
  }
}

/** Hadoop puts both of its lengths before each block. */
export function lz4Start(input: Buffer, length: number, isHadoop: boolean): Buffer {
  const copier = new Copier(input, length);
  if (!isHadoop) {
    lz4Block(copier);
  }
  for (let at = 0; isHadoop && at + 8 < input.length && copier.to < length;) {
    const end = at + 8 + input.readUInt32BE(at + 4);
    Object.assign(copier, { input: input.subarray(at + 8, end), from: 0 });
    lz4Block(copier);
    at = end;
  }
  return copier.output.subarray(0, copier.to);
}
