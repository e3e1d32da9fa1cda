import React from 'react';
import { SlipwayError } from '../../contract/errors';
import { parameterProblem, typedForm } from '../../core/plan/parameters';
import { showForm } from '../common/dialogs';
import { startOnce } from '../common/once';
import { withProgress } from '../common/progress';
import { ParameterField } from '../pipeline/parameters';
import type { Workbench } from '../shell/workbench';
import { showStarted } from './actions';

/** Ask for other values, and run the same code and files with them. Returns the new run's id. */
export async function runAgainWith(workbench: Workbench, id: string): Promise<string | undefined> {
  const { client, lab } = workbench;
  const { trans } = lab;
  const { name, declared, parameters: own } = await client.call('run', { id });
  if (declared.length === 0) {
    throw new SlipwayError(
      'invalid',
      trans.__(
        'This run has no parameters; mark a cell as parameters from its context menu, and run the notebook.'
      )
    );
  }
  const values = new Map(Object.entries(own));
  const before = declared.map(one => typedForm(values.get(one.name) ?? one.default));
  let started: string | undefined;
  await showForm(workbench, {
    title: trans.__('Run %1 again', name),
    accept: trans.__('Run'),
    initial: { texts: before },
    focus: 'input, textarea',
    fields: ({ texts }, change) => (
      <>
        <p>{trans.__('The code and files are those of the earlier run.')}</p>
        {declared.map((parameter, at) => (
          <ParameterField
            key={parameter.name}
            parameter={parameter}
            initial={before[at]}
            text={texts[at]}
            onChange={text => change({ texts: texts.with(at, text) })}
          />
        ))}
      </>
    ),
    async submit({ texts }) {
      const changed = declared
        .map((parameter, at) => [parameter, texts[at]] as const)
        .filter(([, text], at) => text !== before[at]);
      const problem = changed.map(pair => parameterProblem(...pair)).find(Boolean);
      if (problem) {
        throw new SlipwayError('invalid', problem);
      }
      const parameters = Object.fromEntries(changed.map(([one, text]) => [one.name, text]));
      started = await startOnce(`again:${id}:${JSON.stringify(parameters)}`, async requestId => {
        const run = client.call('runAgain', { id, requestId, parameters });
        return showStarted(workbench, await withProgress(trans.__('Starting the run…'), run));
      });
    }
  });
  return started;
}
