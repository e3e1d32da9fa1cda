import type { Parameter } from '../../contract/plan';
import { describeCell } from '../plan/steps';
import { pythonText } from '../text/python';
import { holdsPlace } from './needs';
import type { IRepeatable } from './origins';
import { codePoints } from './statements';

export interface IOpening {
  folders: Iterable<string>;
  /** `isPassedOn`: an output of the step holds it too, changed or not. */
  files: { input: string; destination: string; isPassedOn: boolean }[];
  /** Each variable's input. */
  values: Map<string, string>;
  code: Iterable<IRepeatable>;
}

const HEAD = `# Added by the export, and run before the step's own cells in place of the earlier steps.
from slipway_runner import component_inputs as _inputs
`;

/**
 * The cell that stands for the earlier steps, at the position `cell`. A parameter that it repeats
 * gets a place in it.
 */
export function openingCell(opening: IOpening, parameters: Parameter[], cell: number) {
  const waiting = new Map(opening.values);
  const places = new Map(parameters.map(({ name }) => [name, [] as Parameter['places']]));
  let source = HEAD;
  const load = (variable: string) => {
    const input = waiting.get(variable);
    source += input && waiting.delete(variable) ? `${variable} = ${call('value', input)}` : '';
  };
  // Files come first, since one may be a module; values last, since they may need a class.
  source += [...opening.folders].map(name => call('folder', name)).join('');
  source += opening.files
    .map(({ input, destination, isPassedOn }) =>
      call(isPassedOn ? 'file_to_pass_on' : 'file', input, destination)
    )
    .join('');
  let from: number | undefined;
  for (const { statement, sees } of [...opening.code].sort((a, b) => a.order - b.order)) {
    sees.forEach(({ code }, name) => code.length || load(name));
    source += from === statement.cell ? '' : `\n# From ${describeCell(statement.cell)}\n`;
    from = statement.cell;
    for (const { name, places: own } of parameters) {
      for (const { start, end } of own.filter(place => holdsPlace(statement, place))) {
        const shift = codePoints(source) - statement.start;
        places.get(name)!.push({ cell, start: start + shift, end: end + shift });
      }
    }
    source += `${asPython(statement.text)}\n`;
  }
  source += from === undefined ? '' : '\n';
  [...waiting.keys()].forEach(load);
  return source === HEAD ? null : { source: `${source}del _inputs`, places };
}

function call(name: string, ...texts: string[]): string {
  return `_inputs.${name}(${texts.map(pythonText).join(', ')})\n`;
}

/** A cell magic must begin its cell. */
function asPython(text: string): string {
  const [, name, line, body] = /^%%(\S+)[ \t]*(.*)\n?([^]*)/.exec(text) ?? [];
  return name
    ? `get_ipython().run_cell_magic(${[name, line, `${body}\n`].map(pythonText).join(', ')})`
    : text;
}
