import React, { type ReactNode, useMemo } from 'react';
import { Compute, type Deployment, ModelFormat } from '../../contract/notebook';
import type { ModelClearance } from '../../contract/serving';
import { DEFAULT_GPU_RESOURCE } from '../../core/kubernetes/step-pod';
import { FORMATS } from '../../core/serving/formats';
import { DEFAULT_SIZE } from '../../core/serving/manifest';
import type { DeploymentProblems } from '../../core/serving/problems';
import { useAnswer } from '../common/answer';
import { Notice, Section, TextField } from '../common/controls';
import { Mark } from '../common/mark';
import { SelectField } from '../common/select-field';
import { useSettled } from '../common/settled';
import { useTrans, useWorkbench } from '../common/view';
import { useProfiles } from '../profiles/model';
import { effectiveCompute, ProfilePicker } from '../profiles/picker';

/** A deployment as it is typed. */
export interface IValues extends Pick<Deployment, 'name' | 'compute'> {
  format: ModelFormat | '';
  minReplicas: string;
  maxReplicas: string;
}

export function toValues({ format, minReplicas, maxReplicas, name, compute }: Deployment): IValues {
  const replicas = { minReplicas: String(minReplicas), maxReplicas: String(maxReplicas) };
  return { name, compute, format: format ?? '', ...replicas };
}

export function toDeployment(values: IValues): Deployment {
  const count = (text: string) => (/^\d+$/.test(text.trim()) ? Number(text) : NaN);
  return {
    name: values.name.trim(),
    format: values.format || undefined,
    compute: values.compute,
    minReplicas: count(values.minReplicas),
    maxReplicas: count(values.maxReplicas)
  };
}

export function firstOf(problems: object): string | undefined {
  return Object.values(problems).find(Boolean);
}

interface IFieldsProps {
  values: IValues;
  problems: DeploymentProblems;
  change(changes: Partial<IValues>): void;
}

export function NameAndFormat(props: IFieldsProps & { unchosen?: string; help?: string }) {
  const { values, problems, change, unchosen, help } = props;
  const trans = useTrans();
  return (
    <>
      <TextField
        label={trans.__('Name')}
        value={values.name}
        problem={problems.name}
        onChange={name => change({ name })}
      />
      <SelectField
        label={trans.__('Format')}
        help={help}
        value={values.format}
        onChange={format => change({ format })}
      >
        {unchosen && <option value="">{unchosen}</option>}
        {ModelFormat.options.map(format => (
          <option key={format} value={format}>
            {FORMATS[format].title}
          </option>
        ))}
      </SelectField>
    </>
  );
}

export function SizeFields({ values, problems, change }: IFieldsProps) {
  const trans = useTrans();
  const profiles = useProfiles(useWorkbench().profiles, 'cluster');
  const { compute } = values;
  const inherited = effectiveCompute(profiles, Compute.parse({ profile: compute.profile }));
  const field = (name: Exclude<keyof typeof compute, 'profile'>, placeholder: string) => ({
    value: compute[name],
    placeholder: (name !== 'image' && inherited[name]) || placeholder,
    problem: problems[name],
    onChange: (value: string) => change({ compute: { ...compute, [name]: value.trim() } })
  });
  const count = (name: 'minReplicas' | 'maxReplicas') => ({
    value: values[name],
    inputMode: 'numeric' as const,
    problem: problems[name],
    onChange: (value: string) => change({ [name]: value })
  });
  return (
    <>
      <ProfilePicker
        profiles={profiles}
        isLocal={false}
        value={compute.profile ?? ''}
        onChange={choice => change({ compute: { ...compute, ...choice } })}
      />
      <div className="jp-slipway-Serving-sizes">
        <TextField label={trans.__('CPU')} {...field('cpu', DEFAULT_SIZE.cpu)} />
        <TextField label={trans.__('Memory')} {...field('memory', DEFAULT_SIZE.memory)} />
        <TextField label={trans.__('GPUs')} inputMode="numeric" {...field('gpus', '0')} />
      </div>
      <div className="jp-slipway-Pair">
        <TextField label={trans.__('Minimum replicas')} {...count('minReplicas')} />
        <TextField label={trans.__('Maximum replicas')} {...count('maxReplicas')} />
      </div>
      <Section
        title={trans.__('Advanced')}
        summary={compute.image}
        open={Boolean(problems.image ?? problems.gpuResource) || undefined}
      >
        <TextField
          label={trans.__('Runtime image')}
          help={trans.__("In place of the cluster's, such as for other library versions.")}
          {...field('image', '')}
        />
        <TextField
          label={trans.__('GPU resource')}
          {...field('gpuResource', DEFAULT_GPU_RESOURCE)}
        />
      </Section>
    </>
  );
}

interface IVerdictProps<Values> {
  /** Null while a field is wrong. */
  values: Values | null;
  /** A constant, so that it is asked only when the values change. */
  check(values: Values): Promise<ModelClearance>;
}

/** What the cluster says to the form as it stands. */
export function Verdict<Values>({ values, check }: IVerdictProps<Values>): ReactNode {
  const trans = useTrans();
  const typed = JSON.stringify(values);
  const settled = useSettled(typed);
  const ask = useMemo(() => {
    const wanted = JSON.parse(settled) as Values | null;
    return wanted && (() => check(wanted));
  }, [settled, check]);
  const { value, problem } = useAnswer(ask);
  if (!values) {
    return null;
  }
  const isChecking = typed !== settled || (!value && !problem);
  return (
    <div className="jp-slipway-Serving-verdict" aria-busy={isChecking}>
      {value?.notes.map(note => (
        <Notice key={note} kind="warning">
          {note}
        </Notice>
      ))}
      {problem && !isChecking ? (
        <Notice kind="error">{problem.message}</Notice>
      ) : (
        <div className="jp-slipway-Verdict-state" role="status">
          <Mark kind={isChecking ? 'running' : 'succeeded'} />
          {isChecking ? trans.__('Checking…') : trans.__('Nothing known stands in its way.')}
        </div>
      )}
      {value && value.unchecked.length > 0 && (
        <div className="jp-slipway-Muted">
          {trans.__('Not checked: %1.', value.unchecked.join('; '))}
        </div>
      )}
    </div>
  );
}
