import * as z from 'zod';

export const Problem = z.object({
  code: z.enum([
    'invalid',
    'not-found',
    'forbidden',
    'conflict',
    'unreachable',
    'no-cluster',
    'no-store',
    // A store whose porter pod has exited. A read may not start one; `wake` does.
    'asleep',
    'gateway-missing',
    'internal'
  ]),
  /** One sentence with the cause and the fix. */
  message: z.string()
});
export type Problem = z.infer<typeof Problem>;

/** A failure that the user can act on. Any other error is a fault of ours. */
export class SlipwayError extends Error {
  constructor(
    readonly code: Problem['code'],
    message: string
  ) {
    super(message);
  }
}

/** The store or cluster is away, and may answer if it is asked again. */
export function isOutage(error: unknown): error is SlipwayError {
  return (
    error instanceof SlipwayError && ['unreachable', 'forbidden', 'asleep'].includes(error.code)
  );
}

/** Credentials that have run out or cannot be loaded, as opposed to a right that is lacking. */
export class NotSignedIn extends SlipwayError {
  constructor(message: string) {
    super('forbidden', message);
  }
}

/** An outage that says nothing of the request itself, which may work when it is repeated. */
export function isPassing(error: unknown): boolean {
  return (
    isOutage(error) &&
    (error.code !== 'forbidden' ||
      error instanceof NotSignedIn ||
      ('status' in error && error.status === 401))
  );
}

/** A fault of one run's records, as opposed to a store or cluster that is away. */
export function isDamage(error: unknown): error is SlipwayError {
  return error instanceof SlipwayError && ['invalid', 'not-found'].includes(error.code);
}

/** Gives damage as an answer. Any other failure is passed on. */
export function orDamage<T>(reading: Promise<T>): Promise<T | SlipwayError> {
  return reading.catch((error: unknown) => (isDamage(error) ? error : Promise.reject(error)));
}

export function unlessDamaged<T>(reading: Promise<T>): Promise<T | null> {
  return orDamage(reading).then(found => (found instanceof SlipwayError ? null : found));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toProblem(error: unknown): Problem {
  return {
    code: error instanceof SlipwayError ? error.code : 'internal',
    message: messageOf(error)
  };
}

/** Parse, or refuse with the sentence that `explain` makes of the first wrong field. */
export function parseOrRefuse<S extends z.ZodType>(
  schema: S,
  value: unknown,
  explain: (fault: string) => string
): z.output<S> {
  const parsed = schema.safeParse(value);
  if (parsed.success) {
    return parsed.data;
  }
  const { path, message } = parsed.error.issues[0];
  throw new SlipwayError(
    'invalid',
    explain(path.length ? `${path.join('.')}: ${message}` : message)
  );
}
