import { type Problem, SlipwayError } from '../../contract/errors';
import type { PipelinesFault } from '../../contract/pipelines';

const CODES: Record<PipelinesFault, Problem['code']> = {
  'no-token': 'forbidden',
  'wrong-audience': 'forbidden',
  expired: 'forbidden',
  rejected: 'forbidden',
  login: 'forbidden',
  'wrong-namespace': 'forbidden',
  'too-old': 'invalid',
  unreachable: 'unreachable',
  certificate: 'unreachable',
  settings: 'invalid'
};

/** The connection to Pipelines as a whole cannot be used. */
export class ConnectionFault extends SlipwayError {
  constructor(
    readonly fault: PipelinesFault,
    message: string
  ) {
    super(CODES[fault], message);
  }
}

/** Pipelines' own refusal of one request. `detail` is its text, for callers that can say it better. */
export class PipelinesError extends SlipwayError {
  constructor(
    readonly status: number,
    readonly detail: string,
    code: Problem['code'],
    message: string
  ) {
    super(code, message);
  }
}

/** Null where Pipelines says that there is no such thing. */
export function unlessGone<T>(work: Promise<T>): Promise<T | null> {
  return work.catch((error: unknown) =>
    error instanceof PipelinesError && error.code === 'not-found' ? null : Promise.reject(error)
  );
}
