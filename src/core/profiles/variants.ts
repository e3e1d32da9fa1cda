import type { Gathered } from './gathered';
import { toSlug } from './profile';

const MOST_VARIANTS = 100;

export interface IChoice<T> {
  id: string;
  label: string;
  value: T;
}

export interface IVariant<T> {
  name: string;
  title: string;
  /** One for each option, in their order. */
  values: T[];
}

/**
 * A profile for each combination of a spawner's options, whose first choices are the defaults.
 * Each is named for the choices in which it differs from those.
 */
export function variantsOf<T>(
  { name, title }: { name: string; title: string },
  offered: IChoice<T>[][],
  into: Gathered
): IVariant<T>[] {
  const options = offered.filter(choices => choices.length);
  into.checkRoom(options.reduce((sum, choices) => sum + choices.length, 0));
  const count = options.reduce((product, choices) => product * choices.length, 1);
  const defaults = options.map(([first]) => first);
  const combinations =
    count > MOST_VARIANTS
      ? [
          defaults,
          ...options.flatMap((choices, at) => choices.slice(1).map(one => defaults.with(at, one)))
        ]
      : options.reduce<IChoice<T>[][]>(
          (found, choices) => found.flatMap(before => choices.map(one => [...before, one])),
          [[]]
        );
  if (combinations.length < count) {
    into.note(
      `The profile "${name}" has ${count} combinations of options; only those that change one option are taken.`
    );
  }
  const taken = new Set<string>();
  return combinations.map(choices => {
    const changed = choices.filter((choice, at) => choice !== defaults[at]);
    const stem = [name, ...changed.map(({ id }) => toSlug(id))].join('-');
    const unique = taken.has(stem) ? `${stem}-${taken.size}` : stem;
    taken.add(unique);
    const labels = changed.map(({ label }) => label).join(', ');
    return {
      name: unique,
      title: labels ? `${title}: ${labels}` : title,
      values: choices.map(({ value }) => value)
    };
  });
}

/** With the default first, which is otherwise the first. */
export function defaultFirst<T>(choices: T[], isDefault: (choice: T) => boolean): T[] {
  const chosen = choices.find(isDefault);
  return chosen ? [chosen, ...choices.filter(other => other !== chosen)] : choices;
}
