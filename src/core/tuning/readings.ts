/** The values and metrics in Katib's objects, whoever made them. */

import { type Dimension, type Trial, TuningFacts } from '../../contract/tuning';
import { tryJson } from '../text/json';
import {
  type Experiment,
  FACTS_ANNOTATION,
  type IKatibParameter,
  type IObservation,
  type ISetting
} from './katib';
import { fromForeign, fromToken } from './values';

/** Null where Slipway did not make it. */
export function factsOf({ metadata }: Experiment): TuningFacts | null {
  return (
    TuningFacts.safeParse(tryJson(metadata?.annotations?.[FACTS_ANNOTATION] ?? '')).data ?? null
  );
}

/** Without Katib's webhook nothing checks an experiment, so a list may be anything. */
export function listOf<T>(list: T[] | undefined): T[] {
  return Array.isArray(list) ? list.filter(item => item !== null) : [];
}

export function byName(settings: ISetting[] | undefined): Record<string, string> {
  return Object.fromEntries(listOf(settings).map(({ name, value }) => [name, String(value)]));
}

export class Readings {
  readonly metric: string;
  readonly isOurs: boolean;

  constructor(private readonly experiment: Experiment) {
    this.metric = String(experiment.spec?.objective?.objectiveMetricName ?? '');
    this.isOurs = factsOf(experiment) !== null;
  }

  strategy(metric = this.metric): string {
    const { type, metricStrategies } = this.experiment.spec?.objective ?? {};
    const chosen = listOf(metricStrategies).find(({ name }) => name === metric)?.value;
    return chosen ?? (type === 'minimize' ? 'min' : 'max');
  }

  values(assignments: ISetting[] | undefined): Record<string, string> {
    return Object.fromEntries(
      Object.entries(byName(assignments)).map(([name, text]) => [name, this.decode(text)])
    );
  }

  observed(observation: IObservation | undefined): Pick<Trial, 'objective' | 'metrics'> {
    const found = listOf(observation?.metrics).flatMap(({ name, min, max, latest }) => {
      const text = [{ min, max }[this.strategy(name)], latest].find(
        one => one && one !== 'unavailable'
      );
      return text ? [[name, Number.isFinite(Number(text)) ? Number(text) : text] as const] : [];
    });
    return {
      objective: found.find(([name]) => name === this.metric)?.[1] ?? null,
      metrics: Object.fromEntries(found.filter(([name]) => name !== this.metric))
    };
  }

  dimensions(parameters: IKatibParameter[] | undefined): Dimension[] {
    return listOf(parameters).map(({ name, feasibleSpace }) => {
      const { min, max, step, list, distribution } = feasibleSpace ?? {};
      const range = {
        min: String(min),
        max: String(max),
        step: step ? String(step) : null,
        isLog: /^log/.test(distribution ?? '')
      };
      return {
        name: String(name),
        range: list || min === undefined ? null : range,
        values: listOf(list).map(text => this.decode(String(text)))
      };
    });
  }

  private decode(text: string): string {
    return this.isOurs ? fromToken(text) : fromForeign(text);
  }
}
