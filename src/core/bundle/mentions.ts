import type { Facts } from '../../contract/facts';

export type Mention = Facts['paths'][number];

const URL_OF_FILE = /^(?:(?:sqlite|duckdb)(?:\+\w+)?:\/\/\/|file:(?:\/\/)?)([^?]*)/;

/** The words of a text that could be paths: those of a command line or a configuration file. */
export function wordsIn(text: string): Mention[] {
  const words = text.match(/[^\s"'`=,;:|&<>()[\]{}]+/g) ?? [];
  return [...new Set(words)]
    .filter(word => word.length < 300 && /[\p{L}\p{N}_*][./]|\.[\p{L}]/u.test(word))
    .map(word => ({ text: word, use: 'named' }));
}

/** The paths that a piece of text may stand for. A `*` in them stands for anything. */
export function candidatePaths({ text, use }: Mention): Mention[] {
  const whole = { text: URL_OF_FILE.exec(text)?.[1] ?? text, use };
  const words = /\s/.test(text) ? wordsIn(text) : [];
  return [whole, ...words]
    .map(mention => ({ ...mention, text: withoutUnknownFolder(mention) }))
    .filter(mention => mention.text && !/[\n\0]|:\/\//.test(mention.text) && isTelling(mention));
}

/** `ROOT / "x.csv"` is looked for in every folder that the code names. */
function withoutUnknownFolder({ text, use }: Mention): string {
  return use === 'listed' && text.startsWith('**') ? text : text.replace(/^(\*+\/)+/, '');
}

/** Most formatted strings are no paths, and `f"{a}_{b}"` must not match every file. */
function isTelling({ text, use }: Mention): boolean {
  if (use === 'listed' || !text.includes('*')) {
    return true;
  }
  return /\.\p{L}\w*$|[\p{L}\p{N}.]\/|^[\p{L}\p{N}]{2,}[_-]\*/u.test(text);
}
