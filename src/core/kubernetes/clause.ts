const LONGEST = 400;

/** Kubernetes' own words, made fit to stand inside a sentence of ours. */
export function clause(text: string): string {
  const line = text.trim().replace(/\s+/g, ' ').replace(/\.$/, '');
  // A webhook may quote a whole object between what it refuses and why.
  return line.length > LONGEST ? `${line.slice(0, LONGEST - 100)} … ${line.slice(-100)}` : line;
}
