/** Whether every word of the search occurs somewhere in the text. */
export function hasWords(text: string, search: string): boolean {
  const fold = (words: string) => words.normalize().toLowerCase();
  const folded = fold(text);
  return fold(search)
    .split(/\s+/)
    .every(word => folded.includes(word));
}
