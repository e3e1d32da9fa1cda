import { SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import type { SecretOffer } from '../../contract/secrets';
import { isAtOrBelow } from '../../core/paths';
import { isNeverSent, isVariableName } from '../../core/secrets/names';
import type { Candidates, ICandidate } from './candidates';
import type { Decision } from './consent';

/** What one step's pods have in some place without being sent it. */
export interface IHaving {
  variables: Set<string>;
  paths: string[];
}

export interface IAsking {
  /** `cluster`, or a burst target. */
  target: string;
  decisions: Decision[];
  /** The names that this request allows, whatever was decided. */
  allowed: string[];
  /** The steps that may run there. */
  steps: Map<Step, IHaving>;
}

/** One place that steps may run in, with what they lack there and what may be sent. */
export class Destination {
  private constructor(
    readonly target: string,
    private readonly steps: Map<Step, IHaving>,
    readonly offers: SecretOffer[],
    /** All that is offered, whether or not it is sent. */
    readonly wanted: ICandidate[],
    readonly sent: ICandidate[]
  ) {}

  static async weigh(candidates: Candidates, asking: IAsking): Promise<Destination> {
    const { target, decisions, allowed, steps } = asking;
    const known = new Map(candidates.all.map(one => [one.name, one]));
    const choices = new Map<string, boolean>();
    const absent: string[] = [];
    const allowances = allowed.map(name => ({ name, isSent: true }));
    for (const { name, isSent } of [...decisions, ...allowances]) {
      const candidate = await candidates.named(name);
      if (candidate) {
        choices.set(candidate.name, isSent);
        known.set(candidate.name, known.get(candidate.name) ?? candidate);
      } else if (allowed.includes(name) && ![...steps.values()].some(s => s.variables.has(name))) {
        throw unknownName(name);
      } else if (isSent && !allowed.includes(name)) {
        absent.push(name);
      }
    }
    const wanted = [...known.values()].filter(one =>
      [...steps.values()].some(has => lacks(has, one))
    );
    const offers = [
      ...wanted.map(({ name, file, isUsed, reader }): SecretOffer => {
        const kind = file ? 'file' : 'variable';
        return { name, kind, isSent: choices.get(name) ?? null, isUsed, reader, isAbsent: false };
      }),
      ...absent.map((name): SecretOffer => {
        const kind = isVariableName(name) ? 'variable' : 'file';
        return { name, kind, isSent: true, isUsed: true, reader: null, isAbsent: true };
      })
    ];
    const sent = wanted.filter(({ name }) => choices.get(name));
    return new Destination(target, steps, offers, wanted, sent);
  }

  sentTo(step: Step): ICandidate[] {
    const having = this.steps.get(step);
    const unset = (names: string[]) => names.filter(name => !having!.variables.has(name));
    return this.sent
      .filter(one => having && lacks(having, one))
      .map(({ file, ...one }) => ({
        ...one,
        file: file && { ...file, variables: unset(file.variables) }
      }));
  }
}

export function unknownName(name: string): SlipwayError {
  return new SlipwayError(
    'invalid',
    isNeverSent(name)
      ? `${name} describes this machine, and a job has its own; to change that one, set it under Compute.`
      : // What follows an equals sign may be the value itself.
        `The kernel has no variable or file "${name.replace(/=.*/s, '=…')}" to send; give only its name, and set it where Jupyter or this command starts.`
  );
}

function lacks({ variables, paths }: IHaving, { name, file }: ICandidate): boolean {
  if (!file) {
    return !variables.has(name);
  }
  const isMounted = paths.some(path => isAtOrBelow(path, file.origin));
  const isPointedAt = file.variables.length > 0 && file.variables.every(one => variables.has(one));
  // A mounted file is found only by its absolute path, or by a variable that the pod has too.
  const isFound = file.places.includes(file.origin) && file.variables.length === 0;
  return !(isPointedAt ? isMounted || file.places.length === 0 : isMounted && isFound);
}
