import React, { useEffect, useState } from 'react';
import { Compute } from '../../contract/notebook';
import { DEFAULT_GPU_RESOURCE } from '../../core/kubernetes/step-pod';
import { computeProblems } from '../../core/plan/compute';
import { RunsOn } from '../burst/choice';
import { useDefaultImage } from '../burst/hooks';
import { isBurst, runsOn } from '../burst/names';
import { OverflowFields } from '../burst/overflow';
import { Checkbox, Section, TextField, TextInput } from '../common/controls';
import { useModel } from '../common/model';
import { useTrans, useWorkbench } from '../common/view';
import { sizesLabel } from '../graph/labels';
import { useProfiles } from '../profiles/model';
import { effectiveCompute, ProfilePicker } from '../profiles/picker';
import { useMountables } from './mountables';
import { Rows } from './rows';
import { SCHEDULING, SchedulingFields, useOffered } from './scheduling';

/** These are set in the metadata or by Kale's tags, and kept as they are. */
const FIELDLESS = [
  'limits',
  'sharedMemory',
  'labels',
  'annotations',
  'tolerations',
  'affinity'
] as const;
const FOLDED = [...SCHEDULING, 'nodeSelector'] as const;

interface IComputeProps {
  compute: Compute;
  onChange(changes: Partial<Compute>): void;
}

/** The notebook's own compute. `lacksImage`: some step has none from any source. */
export function ComputeSection({ lacksImage, ...props }: IComputeProps & { lacksImage: boolean }) {
  const { connection: model, lab } = useWorkbench();
  const { connection } = useModel(model);
  const { trans } = lab;
  const [open, setOpen] = useState(false);
  const wrong = Object.keys(computeProblems(props.compute));
  const hasProblem = wrong.length > 0;
  const target = runsOn(model.target, props.compute);
  const defaultImage = useDefaultImage(target);
  // A local run uses none of the cluster's fields, but one that is wrong must stay in reach.
  const forCluster = target !== 'local' || wrong.some(name => name !== 'env');
  const needsImage =
    lacksImage &&
    (isBurst(target)
      ? defaultImage === null && !props.compute.burstImage
      : target === 'cluster' && connection?.state === 'live' && !defaultImage);
  useEffect(() => setOpen(before => before || needsImage || hasProblem), [needsImage, hasProblem]);
  return (
    <Section
      title={trans.__('Compute')}
      summary={forCluster ? withProfileName(props.compute, sizesLabel(trans, props.compute)) : ''}
      open={open}
      onToggle={setOpen}
    >
      {open && props.compute.burst && (
        <RunsOn
          value={props.compute.burst}
          problem={computeProblems(props.compute).burst}
          onChange={props.onChange}
        />
      )}
      {open && <ComputeFields {...props} {...{ target, forCluster, needsImage }} />}
    </Section>
  );
}

export function withProfileName({ profile }: Compute, summary: string): string {
  return [profile, summary].filter(Boolean).join(', ');
}

interface ITargetProps extends IComputeProps {
  /** Where it runs, and so whose names are offered. */
  target: string;
}

interface IComputeFieldsProps extends ITargetProps {
  /** The notebook's own, for a step. */
  notebook?: Compute;
  /** What an empty field comes to. */
  inherited?: Compute;
  forCluster: boolean;
  needsImage?: boolean;
}

export function ComputeFields(props: IComputeFieldsProps) {
  const { compute, target, forCluster, needsImage, onChange } = props;
  const { connection, profiles: model, lab } = useWorkbench();
  const { trans } = lab;
  const profiles = useProfiles(model, connection.target);
  const inherited = effectiveCompute(
    profiles,
    props.inherited ?? Compute.parse({ profile: compute.profile })
  );
  const defaultImage = useDefaultImage(target);
  const burstImage = isBurst(target) && (compute.burstImage || inherited.burstImage);
  const problems = computeProblems(compute);
  const field = (name: 'image' | 'cpu' | 'memory' | 'gpus' | 'gpuResource', otherwise: string) => ({
    value: compute[name],
    placeholder: inherited[name] || otherwise,
    problem: problems[name],
    onChange: (value: string) => onChange({ [name]: value })
  });
  return (
    <>
      {forCluster && (
        <>
          <ProfilePicker
            profiles={profiles}
            isLocal={target === 'local'}
            value={compute.profile ?? ''}
            inherited={compute.profile ? undefined : props.inherited?.profile}
            onChange={onChange}
          />
          <TextField
            label={trans.__('Image')}
            help={
              needsImage && !inherited.image
                ? trans.__('Name one with Python 3.9 or later.')
                : undefined
            }
            {...field('image', defaultImage ?? '')}
            {...(burstImage && { placeholder: burstImage })}
          />
          <TextField label={trans.__('CPU')} {...field('cpu', trans.__('Cores, such as 2'))} />
          <TextField label={trans.__('Memory')} {...field('memory', trans.__('Such as 4Gi'))} />
          <TextField label={trans.__('GPUs')} inputMode="numeric" {...field('gpus', '0')} />
          {(Number(compute.gpus || inherited.gpus) > 0 || compute.gpuResource) && (
            <TextField
              label={trans.__('GPU resource')}
              {...field('gpuResource', DEFAULT_GPU_RESOURCE)}
            />
          )}
          <OverflowFields
            target={target}
            compute={compute}
            inherited={props.notebook}
            problems={problems}
            onChange={onChange}
          />
        </>
      )}
      <Rows
        label={trans.__('Environment')}
        addLabel={trans.__('Add a variable')}
        help={trans.__('Saved in the notebook. Put passwords in a Secret.')}
        problem={problems.env}
        rows={compute.env}
        blank={{ name: '', value: '' }}
        onChange={env => onChange({ env })}
      >
        {(row, edit) => (
          <>
            <Cell label={trans.__('Name')} value={row.name} onChange={name => edit({ name })} />
            <Cell label={trans.__('Value')} value={row.value} onChange={value => edit({ value })} />
          </>
        )}
      </Rows>
      {forCluster && <Mounts {...{ target, compute, onChange }} />}
      {forCluster && <Advanced {...{ target, compute, inherited, onChange }} />}
      {FIELDLESS.map(
        name =>
          problems[name] && (
            <div key={name} className="jp-slipway-Problem">
              {problems[name]}
            </div>
          )
      )}
    </>
  );
}

function Advanced(props: ITargetProps & { inherited: Compute }) {
  const trans = useTrans();
  const [isOpen, setOpen] = useState(false);
  const problems = computeProblems(props.compute);
  const count = FOLDED.filter(name => props.compute[name]?.length).length;
  if (!isOpen && FOLDED.some(name => problems[name])) {
    setOpen(true);
  }
  return (
    <div className="jp-slipway-StepForm">
      <Section
        title={trans.__('Advanced')}
        summary={count ? trans._n('%1 field set', '%1 fields set', count) : ''}
        open={isOpen}
        onToggle={setOpen}
      >
        {isOpen && <AdvancedFields {...props} />}
      </Section>
    </div>
  );
}

function AdvancedFields(props: ITargetProps & { inherited: Compute }) {
  const { compute, onChange } = props;
  const trans = useTrans();
  const { choices } = useOffered(props.target);
  const problems = computeProblems(compute);
  return (
    <>
      <SchedulingFields {...props} problems={problems} choices={choices} />
      <Rows
        label={trans.__('Node selector')}
        addLabel={trans.__('Add a node label')}
        problem={problems.nodeSelector}
        rows={compute.nodeSelector ?? []}
        blank={{ name: '', value: '' }}
        onChange={nodeSelector => onChange({ nodeSelector })}
      >
        {(row, edit) => (
          <>
            <Cell label={trans.__('Label')} value={row.name} onChange={name => edit({ name })} />
            <Cell label={trans.__('Value')} value={row.value} onChange={value => edit({ value })} />
          </>
        )}
      </Rows>
    </>
  );
}

function Cell({ label, ...props }: { label: string } & Parameters<typeof TextInput>[0]) {
  return <TextInput aria-label={label} placeholder={label} {...props} />;
}

function Mounts({ target, compute, onChange }: ITargetProps) {
  const trans = useTrans();
  const problems = computeProblems(compute);
  // A step that is tried on this machine is still set up for the cluster.
  const names = useMountables(target === 'local' ? 'cluster' : target);
  return (
    <>
      <Rows
        label={trans.__('Secrets')}
        addLabel={trans.__('Add a secret')}
        help={trans.__('Without a folder, each key becomes a variable.')}
        problem={problems.secrets}
        rows={compute.secrets}
        blank={{ name: '', path: '' }}
        onChange={secrets => onChange({ secrets })}
      >
        {(row, edit) => (
          <>
            <Cell
              label={trans.__('Secret')}
              suggestions={names.secrets}
              value={row.name}
              onChange={name => edit({ name })}
            />
            <Cell label={trans.__('Folder')} value={row.path} onChange={path => edit({ path })} />
          </>
        )}
      </Rows>
      <Rows
        label={trans.__('Volumes')}
        addLabel={trans.__('Add a volume')}
        problem={problems.volumes}
        rows={compute.volumes}
        blank={{ claim: '', path: '', readOnly: false }}
        onChange={volumes => onChange({ volumes })}
      >
        {(row, edit) => (
          <>
            <Cell
              label={trans.__('Claim')}
              suggestions={names.claims}
              value={row.claim}
              onChange={claim => edit({ claim })}
            />
            <Cell
              label={trans.__('Mount path')}
              value={row.path}
              onChange={path => edit({ path })}
            />
            <Checkbox
              label={trans.__('Read only')}
              checked={row.readOnly}
              onChange={isOn => edit({ readOnly: isOn })}
            />
          </>
        )}
      </Rows>
    </>
  );
}
