import { messageOf, SlipwayError } from '../../contract/errors';
import { LIMITS, pastLimit } from '../../contract/limits';

export const RESTORE = 'restore it from a checkpoint or from version control';

export function tooDeep(subject: string): SlipwayError {
  return pastLimit(subject, LIMITS.nesting, 'levels of nesting', 'flatten it');
}

/**
 * The refusal of JSON that is too deep to walk or too full to hold, found without parsing it:
 * two bytes of text can cost a hundred in memory.
 */
export function jsonExcess(
  text: string,
  subject: string,
  mostValues = LIMITS.jsonValues,
  fix = 'make it smaller'
): SlipwayError | undefined {
  let [depth, values] = [0, 1];
  for (let at = 0; at < text.length; at += 1) {
    const character = text[at];
    if (character === '"') {
      at = endOfString(text, at);
    } else if (character === ']' || character === '}') {
      depth -= 1;
    } else if (character === '[' || character === '{' || character === ',') {
      depth += Number(character !== ',');
      values += 1;
      if (depth > LIMITS.nesting) {
        return tooDeep(subject);
      }
      if (values > mostValues) {
        return pastLimit(subject, mostValues, 'values', fix);
      }
    }
  }
  return undefined;
}

export function checkJson(...what: Parameters<typeof jsonExcess>): void {
  const excess = jsonExcess(...what);
  if (excess) {
    throw excess;
  }
}

/** The place of the quote that closes the one at `start`, or else the text's end. */
export function endOfString(text: string, start: number): number {
  for (let end = text.indexOf('"', start + 1); end >= 0; end = text.indexOf('"', end + 1)) {
    let before = end - 1;
    while (text[before] === '\\') {
      before -= 1;
    }
    if ((end - before) % 2) {
      return end;
    }
  }
  return text.length;
}

/** For a value that is parsed already. */
export function checkNesting(value: unknown, subject: string, depth = 1): void {
  if (typeof value === 'object' && value !== null) {
    if (depth > LIMITS.nesting) {
      throw tooDeep(subject);
    }
    Object.values(value).forEach(inner => checkNesting(inner, subject, depth + 1));
  }
}

/** Undefined if it is not JSON. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The refusal of a user's file on which `JSON.parse` has thrown `error`. */
export function notJson(text: string, name: string, error: unknown): SlipwayError {
  return new SlipwayError(
    'invalid',
    /^<{7} /m.test(text)
      ? `${name} holds git merge-conflict markers; resolve the conflict and run it again.`
      : `${name} is not valid JSON (${messageOf(error).replace(/\s+/g, ' ')}); ${RESTORE}.`
  );
}
