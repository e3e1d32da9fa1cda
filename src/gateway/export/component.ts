import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import type { Choices, Port } from '../../contract/template';
import { choicesFor, describeRenamed } from '../../core/export/choices';
import { mergeSteps } from '../../core/export/merge';
import { openingCell } from '../../core/export/opening-cell';
import { inputPorts, outputPorts, withTicked } from '../../core/export/ports';
import { listed, notebookName } from '../../core/format';
import { JoinedNotebook } from '../../core/plan/joined';
import type { IHost } from '../host/host';
import { isInside } from '../io/paths';
import type { IDraft } from '../planning/draft';
import { type ICut, cutOut, NO_CUT } from './cut';

export interface IComponent {
  /** It has one step. */
  draft: IDraft;
  ports: Port[];
  choices: Choices | null;
  /** Where it may differ from Run All. */
  gaps: string[];
}

/** Make the named step, or else all of them together, into a step that stands alone. */
export async function toComponent(host: IHost, draft: IDraft, name?: string): Promise<IComponent> {
  const { steps, sharing, file } = draft;
  const names = listed(
    steps.map(step => step.name),
    20
  );
  const at = steps.findIndex(step => step.name === name);
  if (name !== undefined && at < 0) {
    throw new SlipwayError('invalid', `There is no step "${name}"; name one of ${names}.`);
  }
  if (steps.length === 1) {
    return standAlone(draft, steps[0], [], NO_CUT);
  }
  if (at >= 0) {
    return standAlone(draft, steps[at], sharing?.prelude ?? [], await cutOut(host, draft, at));
  }
  if (!sharing) {
    throw new SlipwayError(
      'invalid',
      `The nodes of ${path.basename(file)} are separate programs, and cannot be one step; name one of ${names}, or export the whole pipeline.`
    );
  }
  return standAlone(draft, mergeSteps(steps, sharing.prelude, notebookName(file)), [], NO_CUT);
}

/** Cells keep their positions, so that a failure names the cell that the user sees. */
function standAlone(draft: IDraft, step: Step, prelude: number[], cut: ICut): IComponent {
  const declared = draft.parameters.map(({ name }) => name);
  const inputs = inputPorts(cut.takes, declared);
  const joined = new JoinedNotebook(draft.notebook);
  const opening = openingCell(
    {
      folders: cut.folders,
      files: [...inputs.files].map(([file, port]) => ({
        input: port.of,
        destination: destinationOf(file, draft, step),
        isPassedOn: cut.gives.files.some(given => isInside(given, file) || isInside(file, given))
      })),
      values: new Map([...inputs.values].map(([variable, port]) => [variable, port.of])),
      code: cut.code
    },
    draft.parameters,
    joined.notebook.cells.length
  );
  const cells = [...prelude, ...(opening ? [joined.addCode(opening.source)] : []), ...step.cells];
  const parameters = draft.parameters
    .map(parameter => ({
      ...parameter,
      places: [
        ...(opening?.places.get(parameter.name) ?? []),
        ...parameter.places.filter(({ cell }) => cells.includes(cell))
      ]
    }))
    .filter(({ name, places }) => places.length > 0 || step.environment.includes(name));
  const isKept = (name: string) => parameters.some(parameter => parameter.name === name);
  const unused = Object.keys(draft.values).filter(name => !isKept(name));
  const code = step.cells.map(cell => draft.notebook.cells[cell].source).join('\n');
  const outputs = withTicked(step.outputs, cut.gives.values.keys());
  const alone = { ...step, cells, outputs, after: [], follows: [], unwanted: [] };
  const outlined = draft.outline.steps[Math.max(0, draft.steps.indexOf(step))];
  const taken = [...inputs.values.values(), ...inputs.files.values()];
  const choices = choicesFor(
    step,
    [...parameters, ...taken].map(({ name }) => name)
  );
  return {
    draft: {
      ...draft,
      notebook: joined.notebook,
      parameters,
      values: Object.fromEntries(Object.entries(draft.values).filter(([name]) => isKept(name))),
      outline: {
        steps: [{ ...outlined, ...alone, training: outlined.training, edges: [] }],
        prelude: []
      },
      steps: [alone],
      sharing: null
    },
    ports: [...taken, ...outputPorts(step, code, cut.gives, declared)],
    choices,
    gaps: [
      ...cut.gaps,
      ...(choices ? describeRenamed(choices) : []),
      ...unused.map(
        name => `The step ${step.name} does not use the parameter ${name}, so it has no such input.`
      )
    ]
  };
}

/** Files are named from the notebook's folder, and an Elyra node starts in its own. */
function destinationOf(file: string, { collected }: IDraft, { folder }: Step): string {
  const inWorkspace = (name: string) => path.posix.join('/', collected.folder, name);
  return /^[/~]/.test(file)
    ? file
    : path.posix.relative(inWorkspace(folder), inWorkspace(file.includes('*') ? '' : file)) || '.';
}
