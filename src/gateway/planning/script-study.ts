import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import { StepOptions } from '../../contract/notebook';
import type { Outline } from '../../contract/outline';
import { notebookName } from '../../core/format';
import { JoinedNotebook } from '../../core/plan/joined';
import { scriptCell } from '../../core/plan/script-cell';
import { withFlags } from '../../core/plan/settings';
import { sha256 } from '../io/files';
import { type Analysers, DEFAULT_KERNEL, KERNELSPEC } from './analysers';
import { readDocument } from './documents';
import type { IOutlineRequest } from './request';
import { type IStudy, planSteps } from './study';

/** Study a Python script, which is one step. It runs from the bundle, and so as it is saved. */
export async function studyScript(request: IOutlineRequest, analysers: Analysers): Promise<IStudy> {
  const { file, arguments: given = [] } = request;
  const name = path.basename(file);
  const text = String(await readDocument({ ...request, notebook: undefined }));
  const { analyser } = await analysers.require(DEFAULT_KERNEL);
  const facts = await analyser.facts([text]);
  const joined = new JoinedNotebook({ metadata: { kernelspec: KERNELSPEC }, cells: [] });
  const unset = StepOptions.parse({});
  const { line, message } = facts[0].syntaxError ?? {};
  const outline: Outline = {
    steps: [
      {
        ...unset,
        name: notebookName(file),
        compute: withFlags(unset, request.compute).compute,
        after: [],
        edges: [],
        cells: [joined.addCode(scriptCell(name, sha256(text), given))],
        head: null,
        variables: []
      }
    ],
    prelude: [],
    warnings: message
      ? [{ message: `Syntax error in ${name}${line ? `, line ${line}` : ''}: ${message}.` }]
      : facts[0].onlyDefines
        ? [
            {
              message: `${name} defines functions but calls none, so a run would do nothing; call one at its end.`
            }
          ]
        : []
  };
  return {
    outline,
    forRun({ parameters }) {
      const [parameter] = Object.keys(parameters);
      if (parameter !== undefined) {
        throw new SlipwayError(
          'invalid',
          `A script has no parameter "${parameter}"; give it arguments after --, as in: run ${name} -- --epochs 3`
        );
      }
      const variables = outline.steps[0].compute.env.map(({ value }) => value);
      return {
        notebook: joined.notebook,
        kernel: DEFAULT_KERNEL,
        parameters: [],
        values: {},
        steps: planSteps(outline, () => ({})),
        sharing: null,
        programs: [
          {
            folder: path.dirname(file),
            facts,
            texts: [...given.map(word => word.replace(/^-[\w-]+=/, '')), ...variables],
            needs: [name],
            analyse: sources => analyser.facts(sources)
          }
        ],
        include: []
      };
    }
  };
}
