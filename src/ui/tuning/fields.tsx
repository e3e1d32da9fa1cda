import React from 'react';
import type { Preview } from '../../contract/plan';
import { Algorithm, type Sweep } from '../../contract/tuning';
import type { Problems } from '../../core/tuning/search';
import { Checkbox, Section, TextField } from '../common/controls';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';
import { algorithmLabel } from './labels';
import type { TuneModel } from './model';
import { SpanFields } from './span-fields';

export interface IFormProps {
  model: TuneModel;
  sweep: Sweep;
  problems: Problems;
  preview: Preview;
}

type TextKey =
  'metric' | 'target' | 'trials' | 'parallel' | 'failures' | 'afterTrials' | 'afterValues';

export function Fields({ model, sweep, problems, preview }: IFormProps) {
  const trans = useTrans();
  const { parameters, steps } = preview;
  const text = (key: TextKey) => ({
    value: sweep[key],
    problem: problems[key],
    onChange: (value: string) => model.change({ [key]: value })
  });
  const isFound = model.metrics.some(({ name }) => name === sweep.metric.trim());
  return (
    <>
      <h3>{trans.__('Parameters')}</h3>
      {parameters.map(parameter => (
        <SpanFields
          key={parameter.name}
          {...{ model, parameter }}
          span={Object.hasOwn(sweep.spans, parameter.name) ? sweep.spans[parameter.name] : null}
          problem={problems[`span:${parameter.name}`]}
        />
      ))}
      <h3>{trans.__('Objective')}</h3>
      <div className="jp-slipway-Train-grid">
        <TextField
          label={trans.__('Metric')}
          suggestions={model.metrics.map(({ name }) => name)}
          help={
            isFound
              ? undefined
              : trans.__('The notebook must print it with a number, as in "accuracy: 0.93".')
          }
          {...text('metric')}
        />
        <SelectField
          label={trans.__('Goal')}
          value={sweep.goal}
          onChange={goal => model.change({ goal })}
        >
          <option value="maximize">{trans.__('Highest')}</option>
          <option value="minimize">{trans.__('Lowest')}</option>
        </SelectField>
      </div>
      <h3>{trans.__('Search')}</h3>
      <div className="jp-slipway-Train-grid">
        <SelectField
          label={trans.__('Algorithm')}
          value={sweep.algorithm}
          problem={problems.algorithm}
          onChange={algorithm => model.change({ algorithm })}
        >
          {Algorithm.options.map(algorithm => (
            <option key={algorithm} value={algorithm}>
              {algorithmLabel(trans, algorithm)}
            </option>
          ))}
        </SelectField>
        <TextField
          label={trans.__('Name')}
          value={model.state.sweep.name}
          placeholder={sweep.name}
          problem={problems.name}
          onChange={name => model.change({ name })}
        />
        <TextField label={trans.__('Trials')} inputMode="numeric" {...text('trials')} />
        <TextField label={trans.__('At a time')} inputMode="numeric" {...text('parallel')} />
        {steps.length > 1 && (
          <SelectField
            label={trans.__('Each trial runs')}
            value={sweep.step}
            onChange={step => model.change({ step })}
          >
            <option value="">{trans.__('All steps')}</option>
            {steps.slice(0, -1).map(({ name }) => (
              <option key={name} value={name}>
                {trans.__('Up to and including %1', name)}
              </option>
            ))}
          </SelectField>
        )}
      </div>
      <Checkbox
        label={trans.__('Stop trials early that lag behind those before them')}
        checked={sweep.stopsEarly}
        onChange={stopsEarly => model.change({ stopsEarly })}
      />
      {sweep.stopsEarly && (
        <div className="jp-slipway-Train-grid">
          <TextField
            label={trans.__('After trials')}
            help={trans.__('So many must have succeeded first.')}
            inputMode="numeric"
            {...text('afterTrials')}
          />
          <TextField
            label={trans.__('After values')}
            help={trans.__('A trial is judged when it has printed the metric so often.')}
            inputMode="numeric"
            {...text('afterValues')}
          />
        </div>
      )}
      <Section title={trans.__('Advanced')}>
        <div className="jp-slipway-Train-grid">
          <TextField
            label={trans.__('Stop at')}
            help={trans.__('A value of the metric that is good enough.')}
            {...text('target')}
          />
          <TextField
            label={trans.__('Give up after')}
            hint={trans.__('failed trials')}
            inputMode="numeric"
            {...text('failures')}
          />
          <SelectField
            label={trans.__('A trial counts by')}
            value={sweep.counts}
            onChange={counts => model.change({ counts })}
          >
            <option value="best">{trans.__('Its best value')}</option>
            <option value="last">{trans.__('Its last value')}</option>
          </SelectField>
        </div>
      </Section>
    </>
  );
}
