/** Reads the Tune form. The browser marks the fields by it, and the gateway refuses by it. */

import type { Parameter } from '../../contract/plan';
import type { Algorithm, Span, Sweep } from '../../contract/tuning';
import { nameProblem } from '../managed/names';
import { parameterProblem, toJson } from '../plan/parameters';
import type { IKatibParameter } from './katib';
import { itemValue, splitList, toToken } from './values';

/** Katib allows 40, but adds 9 for a trial, and a training's name has at most 46. */
export const LONGEST_NAME = 37;
const MOST_TRIALS = 10_000;
const MOST_VALUES = 1000;
/** Katib's service lists all points of a grid in its memory. */
const MOST_GRID_POINTS = 100_000;
/** The services of the others take no notice of a distribution. */
const HAS_LOG_SCALE: Algorithm[] = ['random', 'tpe', 'multivariate-tpe'];
const METRIC = /^[\p{L}_][\p{L}\p{N}_@./()% -]{0,119}$/u;

export interface ISearch {
  parameters: IKatibParameter[];
  /** The JSON texts of the lists, by a parameter's name. */
  lists: Record<string, string[]>;
  target: number | null;
  trials: number;
  parallel: number;
  failures: number;
  earlyStopping: { trials: number; values: number } | null;
  notes: string[];
}

/** By field. A parameter's is `span:` and its name. */
export type Problems = Record<string, string>;

class Refusal extends Error {}

export function readSweep(
  sweep: Sweep,
  declared: Parameter[]
): { search: ISearch; problems: Problems } {
  const problems: Problems = {};
  const read = <T>(field: string, reading: () => T): T | undefined => {
    try {
      return reading();
    } catch (error) {
      if (!(error instanceof Refusal)) {
        throw error;
      }
      problems[field] = error.message;
      return undefined;
    }
  };
  const count = (field: keyof Sweep, label: string) =>
    read(field, () => readCount(label, sweep[field] as string)) ?? 1;

  const spans = Object.entries(sweep.spans);
  const found = spans.flatMap(
    ([name, span]) => read(`span:${name}`, () => readSpan(name, span, sweep, declared)) ?? []
  );
  const parameters = found.map(({ parameter }) => parameter);
  const points = found.reduce((product, { values }) => product * (values?.length ?? Infinity), 1);
  read('spans', () =>
    refuseIf(!spans.length, 'No parameter is searched; give one a range or a list.')
  );
  read('metric', () => checkMetric(sweep.metric.trim()));
  read('algorithm', () => found.length === spans.length && checkAlgorithm(sweep, found, points));
  const target = read('target', () =>
    sweep.target.trim() ? Number(readNumber('"Stop at"', sweep.target, 'float')) : null
  );
  const asked = count('trials', 'Trials');
  const trials = sweep.algorithm === 'grid' ? Math.min(asked, points) : asked;
  const search = {
    parameters,
    lists: Object.fromEntries(found.map(({ parameter, values }) => [parameter.name, values ?? []])),
    target: target ?? null,
    trials,
    parallel: Math.min(count('parallel', '"At a time"'), trials),
    failures: Math.min(count('failures', '"Give up after"'), trials),
    earlyStopping: sweep.stopsEarly
      ? {
          trials: count('afterTrials', '"After trials"'),
          values: count('afterValues', '"After values"')
        }
      : null,
    notes: notesOn(sweep, asked, points)
  };
  if (sweep.algorithm === 'tpe' && search.parallel > 1) {
    search.notes.push(
      "Katib's TPE may give trials that start together the same values; Multivariate TPE does not."
    );
  }
  read('afterTrials', () =>
    refuseIf(
      !problems.trials && (search.earlyStopping?.trials ?? 0) >= trials && spans.length > 0,
      `"After trials" leaves none of the ${trials} trials to stop; use a smaller number.`
    )
  );
  const ofName = nameProblem(sweep.name, LONGEST_NAME);
  return { search, problems: { ...problems, ...(ofName && { name: ofName }) } };
}

function notesOn({ algorithm }: Sweep, asked: number, points: number): string[] {
  if (algorithm !== 'grid') {
    return asked > points
      ? [
          `There are only ${points} combinations, so trials will repeat some; a grid tries each once.`
        ]
      : [];
  }
  return asked < points
    ? [`The grid has ${points} points, of which ${asked} are tried; raise Trials to try all.`]
    : [];
}

function refuseIf(isWrong: boolean, message: string): void {
  if (isWrong) {
    throw new Refusal(message);
  }
}

function readCount(label: string, text: string): number {
  const count = Number(toJson('int', text));
  refuseIf(
    !(count >= 1 && count <= MOST_TRIALS),
    `${label} cannot be "${text}"; use a whole number from 1 to ${MOST_TRIALS}.`
  );
  return count;
}

function readNumber(label: string, text: string, type: 'int' | 'float'): string {
  const json = toJson(type, text);
  const fix = type === 'int' ? 'a whole number' : 'a number such as 0.5 or 1e-3';
  refuseIf(!json, `${label} ${text.trim() ? `cannot be "${text}"` : 'is empty'}; use ${fix}.`);
  return json!;
}

function checkMetric(metric: string): void {
  refuseIf(!metric, 'Metric is empty; name a number that the notebook prints, such as accuracy.');
  refuseIf(
    !METRIC.test(metric),
    `Metric "${metric}" is not a name; give only the words before the number, without a colon or an equals sign.`
  );
}

interface IRead {
  parameter: IKatibParameter;
  /** Null for a range. */
  values: string[] | null;
}

function checkAlgorithm({ algorithm }: Sweep, found: IRead[], points: number): void {
  refuseIf(
    algorithm === 'cmaes' && found.filter(({ values }) => !values).length < 2,
    'CMA-ES needs at least two ranges without a step; add one, or choose another algorithm.'
  );
  refuseIf(
    algorithm === 'grid' && points > MOST_GRID_POINTS,
    `The grid has ${points} points, and Katib can hold ${MOST_GRID_POINTS}; use larger steps, or another algorithm.`
  );
}

function readSpan(name: string, span: Span, { algorithm }: Sweep, declared: Parameter[]): IRead {
  const parameter = declared.find(one => one.name === name);
  if (!parameter) {
    throw new Refusal(
      `The notebook has no parameter "${name}"; assign it a default in a cell tagged "parameters".`
    );
  }
  if (span.kind === 'list') {
    return listed(name, readList(parameter, span.values));
  }
  refuseIf(!takesRange(parameter), `${name} is not a number, so it has no range; give it a list.`);
  const step = span.kind === 'range' ? span.step.trim() : '';
  const isWhole = [span.min, span.max, step || '1'].every(text => toJson('int', text));
  const type = parameter.type === 'int' || (parameter.type === 'any' && isWhole) ? 'int' : 'float';
  const min = readNumber(`"From" of ${name}`, span.min, type);
  const max = readNumber(`"To" of ${name}`, span.max, type);
  refuseIf(Number(min) >= Number(max), `"From" of ${name} is not below "To"; lower it.`);
  // It would stall for good on a range that reaches 0.
  const isAlwaysLog = algorithm === 'bayesianoptimization' && type === 'float';
  refuseIf(
    isAlwaysLog && span.kind === 'range' && !step,
    `Katib's Bayesian optimisation can search ${name} only on a log scale; choose a log range, or give a step.`
  );
  if (span.kind === 'log') {
    refuseIf(Number(min) <= 0, `A log range of ${name} cannot reach ${min}; begin above 0.`);
    refuseIf(
      !isAlwaysLog && !HAS_LOG_SCALE.includes(algorithm),
      `This algorithm cannot search ${name} on a log scale; use a list, or choose random search or TPE.`
    );
  } else if (step || algorithm === 'grid') {
    refuseIf(!step && type === 'float', `A grid needs a step for ${name}; give one, or a list.`);
    // Katib's services each round a step in their own way, some to values outside the range.
    const by = Number(readNumber(`"Step" of ${name}`, step || '1', type));
    return listed(name, stepped(name, Number(min), Number(max), by));
  }
  const feasibleSpace = { min, max, ...(span.kind === 'log' && { distribution: 'logUniform' }) };
  const parameterType = type === 'int' ? 'int' : 'double';
  return { parameter: { name, parameterType, feasibleSpace }, values: null };
}

export function takesRange({ type }: Parameter): boolean {
  return type === 'int' || type === 'float' || type === 'any';
}

function readList(parameter: Parameter, text: string): string[] {
  const values = splitList(text).map(item => {
    const json = itemValue(parameter, item);
    refuseIf(json === undefined, parameterProblem(parameter, item) ?? '');
    return json!;
  });
  const distinct = [...new Set(values)];
  refuseIf(
    distinct.length < 2 || distinct.length > MOST_VALUES,
    `The list of ${parameter.name} has ${distinct.length === 1 ? 'one value' : `${distinct.length} values`}; give 2 to ${MOST_VALUES}, with commas between them.`
  );
  return distinct;
}

function stepped(name: string, min: number, max: number, step: number): string[] {
  const count = Math.floor((max - min) / step + 1e-9) + 1;
  refuseIf(
    !(step > 0 && count >= 2 && count <= MOST_VALUES),
    `"Step" of ${name} must cut its range into 2 to ${MOST_VALUES} values; change it.`
  );
  // To the digits of the range's size, so that -0.3 + 3 × 0.1 is 0.
  const digits = 13 - Math.floor(Math.log10(Math.max(-min, max)));
  return Array.from({ length: count }, (_, at) =>
    String(Number((min + at * step).toFixed(Math.min(Math.max(digits, 0), 100))))
  );
}

function listed(name: string, values: string[]): IRead {
  const areNumbers = values.every(json => /^-?\d/.test(json));
  const parameterType = areNumbers ? 'discrete' : 'categorical';
  return {
    parameter: { name, parameterType, feasibleSpace: { list: values.map(toToken) } },
    values
  };
}
