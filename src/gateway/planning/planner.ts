import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { messageOf, SlipwayError } from '../../contract/errors';
import { type Compute, type Notebook, NOTEBOOK_OPTIONS_KEY } from '../../contract/notebook';
import type { Parameter, Preview, Step, Warning } from '../../contract/plan';
import { listed, notebookName } from '../../core/format';
import { toLabelName } from '../../core/kubernetes/names';
import { kernelName, readNotebook, readOptions } from '../../core/notebook/read';
import { declaredParameters, parameterValues, textsIn } from '../../core/plan/parameters';
import { cellWarnings, runnableCells } from '../../core/plan/steps';
import { collectFiles, type ICollected } from '../bundle/collect';
import { bundledFile, type IHost } from '../host/host';
import { findInterpreter } from '../host/kernels';
import { decodeText, errorCode, isInside } from '../io/files';
import { Analyser } from './analyser';

const LARGEST_SHOWN = 200;

export interface IDraftRequest {
  /** The notebook's absolute path. */
  file: string;
  /** Nothing outside this folder is bundled. */
  root: string;
  /** The live document; without it the file is read. */
  notebook?: unknown;
  parameters: Record<string, string>;
  /** Whether the step will run away from this machine's files. */
  remote: boolean;
  compute?: Partial<Compute>;
  include?: string[];
}

/** A plan before anything of it is stored. */
export interface IDraft {
  file: string;
  notebook: Notebook;
  kernel: string;
  parameters: Parameter[];
  values: Record<string, string>;
  steps: Step[];
  collected: ICollected;
  warnings: Warning[];
}

/** Turns notebooks into drafts. It reads only; nothing is stored or started. */
export class Planner {
  private readonly analysers = new Map<string, Analyser>();

  constructor(private readonly host: IHost) {}

  async draft(request: IDraftRequest): Promise<IDraft> {
    const { file, root, remote } = request;
    const notebook = readNotebook(request.notebook ?? (await readText(file)), path.basename(file));
    const options = readOptions(notebook.metadata[NOTEBOOK_OPTIONS_KEY]);
    const compute = { ...options.compute, ...request.compute };
    const kernel = kernelName(notebook);
    const analyser = await this.analyserFor(kernel);

    const cells = runnableCells(notebook);
    const found = await analyser.facts(cells.map(index => notebook.cells[index].source));
    const facts = new Map(cells.map((index, position) => [index, found[position]]));
    const declared = declaredParameters(notebook, facts);
    const values = parameterValues(declared, request.parameters);

    const collected = await collectFiles({
      notebook: file,
      root,
      facts: found,
      texts: [...textsIn(values), ...compute.env.map(variable => variable.value)],
      include: [...options.include, ...(request.include ?? [])],
      exclude: [this.host.home],
      analyse: sources => analyser.facts(sources)
    });
    const mounts = [...compute.volumes, ...compute.secrets].flatMap(mount => mount.path || []);
    const outside = remote
      ? collected.outside.filter(({ name }) => !mounts.some(mount => isInside(mount, name)))
      : [];
    const name = notebookName(file);
    const keep = outside.map(entry => entry.name);
    return {
      file,
      notebook,
      kernel,
      parameters: declared.parameters,
      values,
      steps: [{ id: toLabelName(name, 'step'), name, after: [], cells, compute, keep }],
      collected,
      warnings: [
        ...cellWarnings(notebook, facts),
        ...fileWarnings(
          collected.held,
          outside,
          !remote && mounts.length + compute.secrets.length > 0
        )
      ]
    };
  }

  dispose(): void {
    this.analysers.forEach(analyser => analyser.dispose());
  }

  private async analyserFor(kernel: string): Promise<Analyser> {
    const interpreter = await findInterpreter(this.host, kernel);
    const key = JSON.stringify(interpreter);
    const analyser =
      this.analysers.get(key) ?? new Analyser(interpreter, bundledFile(this.host, 'analysis.pyz'));
    this.analysers.set(key, analyser);
    return analyser;
  }
}

async function readText(file: string): Promise<string> {
  try {
    return decodeText(await readFile(file));
  } catch (error) {
    throw errorCode(error) === 'ENOENT'
      ? new SlipwayError('not-found', `There is no notebook at ${file}; check the path.`)
      : new SlipwayError(
          'invalid',
          `${file} cannot be read (${messageOf(error)}); name a readable .ipynb file.`
        );
  }
}

function fileWarnings(
  held: ICollected['held'],
  outside: ICollected['outside'],
  unusedMounts: boolean
): Warning[] {
  const named = (reason: string) =>
    held.filter(file => file.reason === reason).map(file => file.name);
  const choose = 'tick it under Files in the Pipeline panel, or pass --include';
  const about = (names: string[], say: (list: string) => string) =>
    names.length ? [{ message: say(listed(names)) }] : [];
  return [
    ...about(named('secret'), list => `Held back as credentials: ${list}. To send one, ${choose}.`),
    ...about(
      named('ignored'),
      list => `Held back by ignore rules: ${list}. To send one, ${choose}.`
    ),
    ...about(
      outside.filter(entry => entry.isInput).map(entry => entry.name),
      list =>
        `Absolute paths are not bundled: ${list}. Use a path relative to the notebook, or mount a volume there.`
    ),
    ...(unusedMounts ? [{ message: 'Secrets and volumes are not available to a local run.' }] : [])
  ];
}

export function toPreview({ steps, parameters, collected, warnings }: IDraft): Preview {
  const files = collected.files.map(({ name, size }) => ({ name, size }));
  return {
    steps: steps.map(({ name, after, cells }) => ({ name, after, cells })),
    parameters,
    files: {
      count: files.length,
      bytes: files.reduce((sum, file) => sum + file.size, 0),
      largest: files.sort((a, b) => b.size - a.size).slice(0, LARGEST_SHOWN),
      held: collected.held
    },
    warnings
  };
}
