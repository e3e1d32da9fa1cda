/** Kubernetes' own words, made fit to stand inside a sentence of ours. */
export function clause(text: string): string {
  return text.trim().replace(/\s+/g, ' ').replace(/\.$/, '');
}
