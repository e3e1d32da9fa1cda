/** Its message is a clause on what is wrong with a file, such as "its end is missing". */
export class Unreadable extends Error {}

/** A library that trips over a damaged file says nothing that a user could act on. */
export function causeOf(error: unknown): string {
  return error instanceof Unreadable ? error.message : 'it is damaged';
}
