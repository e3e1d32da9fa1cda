import type { Edge } from '../../contract/outline';
import { listed } from '../format';
import { describeCell } from '../plan/steps';
import type { INeeds } from './needs';
import type { IRepeatable } from './origins';

/** Where the step on its own may differ from Run All. `names` holds the steps' names by position. */
export function describeGaps(needs: INeeds, edges: Edge[], names: string[]): string[] {
  const { values, traits, changes } = needs;
  const because = (reason: Edge['reasons'][0]) =>
    edges.filter(edge => edge.reasons.includes(reason)).map(edge => edge.from);
  const outside = because('outside');
  const passedOver = edges.flatMap(({ from, variables }) =>
    variables
      .filter(name => (values.get(name)?.step ?? Infinity) < names.indexOf(from))
      .map(name => ({ name, from }))
  );
  const sharing = [...values].flatMap(([name, { holds }]) =>
    [...holds]
      .filter(part => part !== name && values.has(part) && (changes.has(part) || changes.has(name)))
      .map(part => `${name} and ${part}`)
  );
  const movesAway = [...needs.code].some(({ statement }) =>
    /\bchdir\(|^%cd\b/.test(statement.text)
  );
  const lastStar = Math.max(...[...needs.code].filter(isStarImport).map(({ step }) => step));
  const shadowed = [...values].flatMap(([name, { step }]) => (step < lastStar ? name : []));
  return [
    ...when(
      shadowed.length > 0,
      `An import * in the step ${names[lastStar]} may replace ${listed(shadowed)}, but here the inputs stand; import by name.`
    ),
    ...[...needs.stale].map(
      ([name, step]) =>
        `The step ${names[step]} changes ${name} in a way that the export cannot repeat; move that change into this step, or export the whole notebook.`
    ),
    ...needs.lostSettings.map(
      ({ cell }) =>
        `The settings that ${describeCell(cell)} changes are not repeated, because the same statement does other work; give them a statement of their own.`
    ),
    ...passedOver.map(
      ({ name, from }) =>
        `${name} may share data with a value that the step ${from} changes, and its input will not show that change; copy it, or export the whole notebook.`
    ),
    ...needs.doubtful.map(
      ({ path, from }) =>
        `${path} is sent as it is now, though the step ${names[from]} may write it; if it does, spell the name out there, and it becomes an input.`
    ),
    ...when(
      sharing.length > 0,
      `The inputs ${listed(sharing)} arrive as separate copies, so a change to one will not show in the other; if they share data, export the whole notebook.`
    ),
    ...when(
      movesAway && needs.files.length > 0,
      "An earlier step changes the working folder, but input files are put relative to the notebook's; name them from there."
    ),
    ...when(
      needs.isRandomAdvanced,
      'It draws random numbers that go on from an earlier step, and will get others; set the seed in this step.'
    ),
    ...when(
      names.length > 1 &&
        edges.length > 0 &&
        (traits.has('readsAll') || traits.has('readsHistory')),
      'It can reach variables without naming them, as eval, globals() and Out do, and only the named ones are inputs; name each that it needs.'
    ),
    ...when(
      outside.length > 0,
      `It may rely on what ${listed(outside)} did outside the notebook, such as in a database; order your pipeline's tasks with .after().`
    )
  ];
}

function when(condition: boolean, message: string): string[] {
  return condition ? [message] : [];
}

function isStarImport({ statement }: IRepeatable): boolean {
  return Boolean(statement.facts.flow.own?.traits?.includes('bindsAny'));
}
