import type { Curve, Curves } from '../../contract/curves';
import type { RunDetail } from '../../contract/runs';
import type { ICard } from './card';

export interface ICompared {
  /** Its position among the chosen runs, which gives its colour and dashes. */
  index: number;
  run: RunDetail;
  curves: Curves;
}

/** A step's name tells its charts apart only where some run has charts in several steps. */
function namer(runs: ICompared[]): (step: string, name: string) => string {
  const hasSeveral = runs.some(({ curves }) => curves.steps.length > 1);
  return (step, name) => (hasSeveral ? `${step}: ${name}` : name);
}

/** One card for each metric. Runs that count in different units get a card each. */
export function overlay(runs: ICompared[]): ICard[] {
  const named = namer(runs);
  const cards = new Map<string, ICard>();
  for (const { index, curves } of runs) {
    for (const step of curves.steps) {
      for (const { metric, axis, goal, curves: own } of step.charts) {
        const title = named(step.name, metric);
        const key = `${axis} ${own[0].isPercent} ${title}`;
        const card = cards.get(key) ?? { title, axis, goal, lines: [] };
        cards.set(key, card);
        for (const curve of own) {
          card.lines.push({
            label: `#${index + 1} ${curve.name}`,
            look: { hue: index, isHeavy: curve.isHeldOut },
            curve: { ...curve, earlier: [] }
          });
        }
      }
    }
  }
  return [...cards.values()];
}

/** Each run's value, as JSON, of the parameters that are not the same in all. */
export function differingParameters(runs: ICompared[]): [string, (string | undefined)[]][] {
  const values = runs.map(
    ({ run }) => new Map(Object.entries({ ...run.defaults, ...run.parameters }))
  );
  return byName(values).filter(([, each]) => new Set(each).size > 1);
}

/** Each run's last value of every curve, and the metrics that its steps kept. */
export function finalValues(runs: ICompared[]) {
  const named = namer(runs);
  return byName(
    runs.map(
      ({ run, curves }) =>
        new Map([
          ...curves.steps.flatMap(step =>
            step.charts
              .flatMap(chart => chart.curves)
              .map(curve => [named(step.name, curve.name), curve] as const)
          ),
          ...run.steps.flatMap(step =>
            Object.entries(step.metrics).map(
              ([name, last]) => [named(step.name, name), { last, isPercent: false }] as const
            )
          )
        ] as [string, Pick<Curve, 'last' | 'isPercent'>][])
    )
  );
}

function byName<Value>(each: Map<string, Value>[]): [string, (Value | undefined)[]][] {
  const names = new Set(each.flatMap(values => [...values.keys()]));
  return [...names].map(name => [name, each.map(values => values.get(name))]);
}
