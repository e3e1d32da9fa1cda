import { SlipwayError } from './errors';

/** The limits on what people bring, as docs/limits.md states them. Stored records have none. */
export const LIMITS = {
  documentBytes: 100e6,
  /** `proxy.py` enforces it. A document fits with its escapes. */
  requestBytes: 128e6,
  cells: 20_000,
  cellCharacters: 5e6,
  steps: 10_000,
  stepsInTag: 100,
  elyraNodes: 1000,
  foreignSettings: 1000,
  profiles: 2000,
  nesting: 200,
  jsonValues: 1e6,
  /** Its outputs count, and a chart may hold millions of numbers. */
  notebookValues: 10e6,
  yamlCharacters: 10e6,
  yamlTokens: 250_000,
  yamlAliases: 2000
};

/** `subject` begins the sentence, and `what` is the plural of what is counted. */
export function pastLimit(subject: string, most: number, what: string, fix: string): SlipwayError {
  return new SlipwayError(
    'invalid',
    `${subject} has more than ${most.toLocaleString('en-US')} ${what}, which is the limit; ${fix}.`
  );
}
