import { SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import { targetsOf } from '../../core/burst/steps';
import { listed } from '../../core/format';
import { textsIn } from '../../core/plan/parameters';
import { joinSteps, stepsUpTo } from '../../core/tuning/joined-steps';
import { type ISearch, readSweep } from '../../core/tuning/search';
import type { IDraft } from '../planning/draft';
import { studyNotebook } from '../planning/notebook-study';
import type { IOutlineRequest } from '../planning/request';
import type { Session } from '../server/session';

/** The notebook as the one step that each trial runs, and the search over its parameters. */
export async function draftSweep(
  session: Session,
  { sweep, parameters, ...document }: Input<'previewTuning'>
): Promise<{ draft: IDraft; search: ISearch }> {
  if (!/\.ipynb$/i.test(document.path)) {
    throw new SlipwayError('invalid', 'Only a notebook can be tuned; choose an .ipynb file.');
  }
  let search!: ISearch;
  const study: IOutlineRequest['study'] = async (request, analysers) => {
    const { outline, forRun } = await studyNotebook(request, analysers);
    if (outline.warnings.some(({ blocks }) => blocks)) {
      return { outline, forRun };
    }
    const apart = forRun({ parameters: {}, remote: true });
    const read = readSweep(sweep, apart.parameters);
    const [problem] = Object.values(read.problems);
    if (problem) {
      throw new SlipwayError('invalid', problem);
    }
    ({ search } = read);
    // A value of a list may name a file, which must come along.
    const texts = Object.values(search.lists).flatMap(list =>
      list.flatMap(json => textsIn({ json }))
    );
    const metrics = apart.steps
      .slice(0, stepsUpTo(outline, sweep.step).length)
      .flatMap(step => step.metrics);
    Object.assign(outline, { steps: [joinSteps(outline, sweep.step)], prelude: [] });
    return {
      outline,
      forRun(run) {
        const joined = forRun(run);
        return {
          ...joined,
          steps: joined.steps.map(step => ({ ...step, metrics, unwanted: [], key: null })),
          sharing: null,
          programs: joined.programs.map(one => ({ ...one, texts: [...one.texts, ...texts] }))
        };
      }
    };
  };
  const fixed = Object.entries(parameters).filter(([name]) => !Object.hasOwn(sweep.spans, name));
  const draft = await session.draft({
    ...document,
    parameters: Object.fromEntries(fixed),
    target: 'cluster',
    arguments: [],
    wait: false,
    engine: 'jobs',
    study
  });
  const [{ name, compute }] = draft.steps;
  if (targetsOf(compute).length) {
    throw new SlipwayError(
      'invalid',
      `Katib cannot burst the step ${name} to ${listed(targetsOf(compute))}; have the step run only at home.`
    );
  }
  return { draft, search };
}
