import { isUtf8 } from 'node:buffer';
import type { Encoding } from '../../contract/previews';
import type { IStart } from './content';

export interface IText {
  text: string;
  encoding: Encoding;
  isWhole: boolean;
}

function encodingOf({ data, isWhole }: IStart): Encoding {
  const mark = data.toString('hex', 0, 2);
  if (mark === 'fffe' || mark === 'feff') {
    return mark === 'fffe' ? 'utf-16le' : 'utf-16be';
  }
  // The cut may fall inside a character.
  const ends = isWhole ? [0] : [0, 1, 2, 3];
  return ends.some(less => isUtf8(data.subarray(0, data.length - less))) ? 'utf-8' : 'windows-1252';
}

/** Null if it is not text. */
export function decode(start: IStart): IText | null {
  const encoding = encodingOf(start);
  // Without `stream`, Node 20 takes Windows-1252 for Latin-1.
  const text = new TextDecoder(encoding).decode(start.data, { stream: true });
  const sample = text.slice(0, 8000);
  // eslint-disable-next-line no-control-regex -- Logs have bells, backspaces and escapes.
  const controls = sample.match(/[\x00-\x06\x0e-\x19\x1c-\x1f]/g)?.length ?? 0;
  return controls > 2 + sample.length / 100 ? null : { text, encoding, isWhole: start.isWhole };
}
