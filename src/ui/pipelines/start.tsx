import { UUID } from '@lumino/coreutils';
import React from 'react';
import { SlipwayError } from '../../contract/errors';
import {
  DEFAULT_EXPERIMENT,
  type PipelineParameter,
  type PipelineRun,
  type PipelineVersion
} from '../../contract/pipelines';
import { Field, TextField, TextInput } from '../common/controls';
import { showForm } from '../common/dialogs';
import { withProgress } from '../common/progress';
import { useTrans } from '../common/view';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { ExperimentField } from './experiment-field';

interface IStart {
  requestId: string;
  name: string;
  experiment: string;
  parameters: Record<string, string>;
}

interface IStartForm {
  title: string;
  name: string;
  /** Where the run goes unless another experiment is named. */
  experiment: string;
  parameters: PipelineParameter[];
  start(request: IStart): Promise<PipelineRun>;
}

export function startVersion(workbench: Workbench, version: PipelineVersion) {
  const { client, lab } = workbench;
  return askAndStart(workbench, {
    title: lab.trans.__('Run %1', version.name),
    name: version.name,
    experiment: DEFAULT_EXPERIMENT,
    parameters: version.parameters,
    start: request =>
      client.call('startPipelineVersion', { ...request, id: version.pipeline, version: version.id })
  });
}

export async function startNewestVersion(workbench: Workbench, id: string) {
  const { client, lab } = workbench;
  const version = (await client.call('pipelineVersions', { id, limit: 1 })).items.at(0);
  if (!version) {
    throw new SlipwayError('not-found', lab.trans.__('The pipeline has no version; publish one.'));
  }
  return startVersion(workbench, version);
}

export async function runPipelineAgain(workbench: Workbench, id: string) {
  const { client, lab } = workbench;
  const { name, experimentName, parameters } = await client.call('pipelineRun', { id });
  return askAndStart(workbench, {
    title: lab.trans.__('Run %1 again', name),
    name,
    experiment: experimentName ?? '',
    parameters,
    start: request => client.call('runPipelineAgain', { ...request, id })
  });
}

/** Returns the new run's id in Pipelines, unless the user thinks better of it. */
async function askAndStart(workbench: Workbench, form: IStartForm): Promise<string | undefined> {
  const { pipelines, lab } = workbench;
  const { app, trans } = lab;
  const before = form.parameters.map(({ value }) => value ?? '');
  // If an answer is lost and the same form is sent again, it finds the run that it started.
  const ids = new Map<string, string>();
  let started: string | undefined;
  await showForm(workbench, {
    title: form.title,
    accept: trans.__('Run'),
    initial: { name: '', experiment: '', texts: before },
    focus: 'input, select, textarea',
    fields: ({ name, experiment, texts }, change) => (
      <>
        {form.parameters.map((parameter, at) => (
          <ParameterField
            key={parameter.name}
            parameter={parameter}
            text={texts[at]}
            onChange={text => change({ texts: texts.with(at, text) })}
          />
        ))}
        <div className="jp-slipway-Pair">
          <TextField
            label={trans.__('Name of the run')}
            placeholder={form.name}
            maxLength={200}
            value={name}
            onChange={text => change({ name: text })}
          />
          <ExperimentField
            value={experiment}
            fallback={form.experiment}
            onChange={text => change({ experiment: text })}
          />
        </div>
      </>
    ),
    async submit(values) {
      const { name, experiment, texts } = values;
      const parameters = Object.fromEntries(
        form.parameters.flatMap((one, at) =>
          texts[at] === before[at] ? [] : [[one.name, texts[at]]]
        )
      );
      const key = JSON.stringify(values);
      const requestId = ids.get(key) ?? UUID.uuid4();
      ids.set(key, requestId);
      const starting = form.start({ requestId, name, experiment, parameters });
      started = (await withProgress(trans.__('Starting the run…'), starting)).id;
    }
  });
  if (started) {
    pipelines.changed();
    await app.commands.execute(CommandIDs.openPipelineRun, { id: started });
  }
  return started;
}

interface IParameterFieldProps {
  parameter: PipelineParameter;
  text: string;
  onChange(text: string): void;
}

function ParameterField({ parameter, text, onChange }: IParameterFieldProps) {
  const trans = useTrans();
  const { name, type, description, value, required } = parameter;
  const kind = {
    STRING: trans.__('text'),
    NUMBER_INTEGER: trans.__('whole number'),
    NUMBER_DOUBLE: trans.__('number'),
    BOOLEAN: trans.__('true or false'),
    LIST: trans.__('list, as JSON'),
    STRUCT: trans.__('object, as JSON')
  }[type];
  const hint = required && value === null ? trans.__('%1, required', kind) : kind;
  return (
    <Field label={name} hint={hint} help={description}>
      {props =>
        type === 'BOOLEAN' ? (
          <select
            {...props}
            className="jp-slipway-Input"
            value={text}
            onChange={({ target }) => onChange(target.value)}
          >
            {value === null && <option value="" />}
            <option value="true">{trans.__('true')}</option>
            <option value="false">{trans.__('false')}</option>
          </select>
        ) : value?.includes('\n') ? (
          <textarea
            {...props}
            className="jp-slipway-Input"
            rows={3}
            value={text}
            onChange={({ target }) => onChange(target.value)}
          />
        ) : (
          <TextInput {...props} value={text} onChange={onChange} />
        )
      }
    </Field>
  );
}
