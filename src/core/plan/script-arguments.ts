const WORD = /(?:[^\s"'\\]|\\[^]|"(?:[^"\\]|\\[^])*"|'[^']*')+|(["'\\])/g;
const QUOTED = /\\([^])|"((?:[^"\\]|\\[^])*)"|'([^']*)'/g;

/** Words as a shell splits them, with nothing expanded. Null where a quote is left open. */
export function splitArguments(line: string): string[] | null {
  const words: string[] = [];
  for (const [word, stray] of line.matchAll(WORD)) {
    if (stray) {
      return null;
    }
    words.push(
      word.replace(
        QUOTED,
        (_, escaped?: string, double?: string, single?: string) =>
          escaped ?? single ?? double!.replace(/\\(["\\$`])/g, '$1')
      )
    );
  }
  return words;
}
