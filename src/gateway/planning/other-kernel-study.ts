import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Facts } from '../../contract/facts';
import type { Notebook } from '../../contract/notebook';
import { notebookName } from '../../core/format';
import { kernelName } from '../../core/notebook/read';
import { literalFacts } from '../../core/plan/literals';
import { noTraining, outlineAsOneStep } from '../../core/plan/one-step';
import { withFlags } from '../../core/plan/settings';
import { runnableCells } from '../../core/plan/steps';
import { statOrNull } from '../bundle/disk';
import { type Analysers, DEFAULT_KERNEL } from './analysers';
import { readNamedFile } from './documents';
import { notebookSettings } from './included';
import type { IOutlineRequest } from './request';
import { type IStudy, planSteps } from './study';

const SCRIPT_LANGUAGES = new Map([
  ['.r', 'R'],
  ['.jl', 'julia']
]);
const LARGEST_SCRIPT_BYTES = 1 << 20;

/** Study a notebook whose kernel is not Python. That kernel need not be on this machine. */
export async function studyOtherKernel(
  request: IOutlineRequest,
  analysers: Analysers,
  notebook: Notebook,
  language: string
): Promise<IStudy> {
  const { file, split } = request;
  if (request.train) {
    throw new SlipwayError('invalid', noTraining(language));
  }
  const own = notebookSettings(notebook);
  const facts = new Map(
    runnableCells(notebook).map(cell => [cell, literalFacts(notebook.cells[cell].source, language)])
  );
  const { outline, reusable } = outlineAsOneStep(
    {
      notebook,
      order: [...notebook.cells.keys()],
      facts,
      split,
      name: notebookName(file),
      ...withFlags(own.settings, request.compute)
    },
    language
  );
  outline.warnings.unshift(...own.warnings);
  const withScripts = await followScripts(request, [...facts.values()]);

  return {
    outline,
    forRun({ parameters }) {
      const [name] = Object.keys(parameters);
      if (name !== undefined) {
        throw new SlipwayError(
          'invalid',
          `The parameter "${name}" cannot be set in a notebook in ${language}; pass it as an environment variable, under the step's compute.`
        );
      }
      return {
        notebook,
        kernel: kernelName(notebook),
        parameters: [],
        values: {},
        steps: planSteps(outline, at => ({ language, key: reusable[at] ? '' : null })),
        sharing: null,
        programs: [
          {
            folder: path.dirname(file),
            facts: withScripts,
            texts: outline.steps.flatMap(({ compute }) => compute.env.map(({ value }) => value)),
            needs: [],
            // For the Python files that it names.
            analyse: async sources =>
              (await analysers.require(DEFAULT_KERNEL)).analyser.facts(sources)
          }
        ],
        include: own.include
      };
    }
  };
}

/** The cells' facts, and those of the scripts that they name, as by `source("x.R")`, at any remove. */
async function followScripts(request: IOutlineRequest, cells: Facts[]): Promise<Facts[]> {
  const all = [...cells];
  const home = path.dirname(request.file);
  const seen = new Set<string>();
  for (const { text } of pathsOf(all)) {
    const language = SCRIPT_LANGUAGES.get(path.extname(text).toLowerCase());
    const status = language ? statOrNull(path.resolve(home, text)) : null;
    const identity = `${status?.dev} ${status?.ino || path.resolve(home, text)}`;
    if (language && status && status.size <= LARGEST_SCRIPT_BYTES && !seen.has(identity)) {
      seen.add(identity);
      // Bundling says what is wrong with one that cannot be read.
      const script = await readNamedFile(request, text).catch(() => null);
      const facts = literalFacts(script?.text ?? '', language);
      // A path in it may start from its own folder, as with Julia's `include`.
      const beside = facts.paths
        .filter(mention => !path.isAbsolute(mention.text) && path.extname(mention.text))
        .map(mention => ({ ...mention, text: path.join(path.dirname(text), mention.text) }));
      all.push({ ...facts, paths: [...facts.paths, ...beside] });
    }
  }
  return all;
}

/** It goes on into what is added meanwhile. */
function* pathsOf(all: Facts[]) {
  for (const { paths } of all) {
    yield* paths;
  }
}
