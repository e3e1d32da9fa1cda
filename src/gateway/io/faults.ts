import { SlipwayError } from '../../contract/errors';

/** The message of a failure that the user can act on. Any other is passed on. */
export function faultOf(error: unknown): string {
  if (error instanceof SlipwayError) {
    return error.message;
  }
  throw error;
}

/** Null after a failure that the user can act on. Any other is passed on. */
export function orNull(error: unknown): null {
  faultOf(error);
  return null;
}
