import type { INotebookModel } from '@jupyterlab/notebook';
import React from 'react';
import { Deployment, type NotebookOptions } from '../../contract/notebook';
import type { OutlineStep } from '../../contract/outline';
import { notebookName } from '../../core/format';
import { toLabelName } from '../../core/kubernetes/names';
import { deploymentProblems } from '../../core/serving/problems';
import { Button, Section, TextField } from '../common/controls';
import { showForm } from '../common/dialogs';
import { useWorkbench } from '../common/view';
import { setNotebookOptions } from '../pipeline/notebook-options';
import type { Workbench } from '../shell/workbench';
import { firstOf, NameAndFormat, SizeFields, toDeployment, toValues } from './fields';

interface ILastStepProps {
  path: string;
  model: INotebookModel;
  steps: OutlineStep[];
  saved: NotebookOptions['deploy'];
}

/** The deploy that ends the notebook's runs on the cluster. */
export function DeploySection(props: ILastStepProps) {
  const { model, saved } = props;
  const workbench = useWorkbench();
  const { trans } = workbench.lab;
  return (
    <Section title={trans.__('Deploy')} summary={saved?.name}>
      <div className="jp-slipway-Muted">
        {saved
          ? trans.__(
              'When a run on the cluster succeeds, %1 is served as %2.',
              saved.model,
              saved.name
            )
          : trans.__('A run on the cluster can serve its model with KServe, as its last step.')}
      </div>
      <div className="jp-slipway-Actions">
        <Button disabled={model.readOnly} onClick={() => edit(workbench, props)}>
          {saved ? trans.__('Change…') : trans.__('Add a deploy step…')}
        </Button>
        {saved && (
          <Button
            disabled={model.readOnly}
            onClick={() => setNotebookOptions(model, { deploy: null })}
          >
            {trans.__('Remove')}
          </Button>
        )}
      </div>
    </Section>
  );
}

function edit(workbench: Workbench, { path, model, steps, saved }: ILastStepProps) {
  const { trans } = workbench.lab;
  const namespace = workbench.connection.state.connection?.chosen?.namespace ?? '';
  const kept = steps.flatMap(({ outputs }) => Object.keys(outputs).filter(name => outputs[name]));
  const fresh = Deployment.parse({ name: toLabelName(notebookName(path), 'model') });
  const initial = { ...toValues(saved ?? fresh), model: saved?.model ?? kept.at(-1) ?? '' };
  const problemsOf = (values: typeof initial) => ({
    ...(!values.model.trim() && {
      model: trans.__('Model is empty; name a variable, file or folder.')
    }),
    ...deploymentProblems(toDeployment(values), namespace)
  });
  return showForm(workbench, {
    title: trans.__('Deploy as the last step'),
    accept: trans.__('Save'),
    focus: 'input',
    initial,
    fields(values, change) {
      const problems = problemsOf(values);
      return (
        <>
          <TextField
            label={trans.__('Model')}
            help={trans.__('A variable, or a file or folder that the notebook writes.')}
            suggestions={[...new Set(kept)]}
            value={values.model}
            problem={problems.model}
            onChange={name => change({ model: name })}
          />
          <NameAndFormat
            {...{ values, problems, change }}
            unchosen={trans.__('As the model suggests')}
          />
          <SizeFields {...{ values, problems, change }} />
        </>
      );
    },
    check: values => firstOf(problemsOf(values)),
    async submit(values) {
      const { format, compute, ...rest } = toDeployment(values);
      const set = Object.fromEntries(Object.entries(compute).filter(([, value]) => value));
      const deploy = {
        model: values.model.trim(),
        ...rest,
        ...(format && { format }),
        compute: set
      };
      setNotebookOptions(model, { deploy });
    }
  });
}
