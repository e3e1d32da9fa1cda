import React, { useEffect, useState } from 'react';
import type { Compute } from '../../contract/notebook';
import { DEFAULT_GPU_RESOURCE } from '../../core/kubernetes/job';
import { computeProblems } from '../../core/plan/compute';
import { Section, TextField, TextInput } from '../common/controls';
import { useModel } from '../common/model';
import { useTrans, useWorkbench } from '../common/view';
import { Rows } from './rows';

interface IComputeProps {
  compute: Compute;
  onChange(compute: Compute): void;
}

export function ComputeSection({ compute, onChange }: IComputeProps) {
  const { connection: model, lab } = useWorkbench();
  const { connection } = useModel(model);
  const { trans } = lab;
  const [open, setOpen] = useState(false);
  const problems = computeProblems(compute);
  const change = (changes: Partial<Compute>) => onChange({ ...compute, ...changes });
  const field = (name: 'image' | 'cpu' | 'memory' | 'gpus' | 'gpuResource') => ({
    value: compute[name],
    problem: problems[name],
    onChange: (value: string) => change({ [name]: value })
  });
  // A local run uses none of the cluster's fields, but one that is wrong must stay in reach.
  const hasProblem = Object.keys(problems).length > 0;
  const forCluster =
    model.target === 'cluster' || Object.keys(problems).some(name => name !== 'env');
  const needsImage =
    model.target === 'cluster' &&
    connection?.state === 'live' &&
    !compute.image &&
    !connection.defaultImage;
  useEffect(() => setOpen(before => before || needsImage || hasProblem), [needsImage, hasProblem]);
  const sizes = [
    compute.cpu && trans.__('%1 CPU', compute.cpu),
    compute.memory,
    Number(compute.gpus) > 0 && trans.__('%1 GPU', compute.gpus)
  ];

  return (
    <Section
      title={trans.__('Compute')}
      summary={forCluster ? sizes.filter(Boolean).join(', ') : ''}
      open={open}
      onToggle={setOpen}
    >
      {forCluster && (
        <>
          <TextField
            label={trans.__('Image')}
            placeholder={connection?.defaultImage ?? ''}
            help={
              needsImage
                ? trans.__("Name one with Python 3.9 or later and the notebook's packages.")
                : undefined
            }
            {...field('image')}
          />
          <TextField
            label={trans.__('CPU')}
            placeholder={trans.__('Cores, such as 2')}
            {...field('cpu')}
          />
          <TextField
            label={trans.__('Memory')}
            placeholder={trans.__('Such as 4Gi')}
            {...field('memory')}
          />
          <TextField
            label={trans.__('GPUs')}
            placeholder="0"
            inputMode="numeric"
            {...field('gpus')}
          />
          {(Number(compute.gpus) > 0 || compute.gpuResource) && (
            <TextField
              label={trans.__('GPU resource')}
              placeholder={DEFAULT_GPU_RESOURCE}
              {...field('gpuResource')}
            />
          )}
        </>
      )}
      <Rows
        label={trans.__('Environment')}
        addLabel={trans.__('Add a variable')}
        help={trans.__('Saved in the notebook. Put passwords in a Secret.')}
        problem={problems.env}
        rows={compute.env}
        blank={{ name: '', value: '' }}
        onChange={env => change({ env })}
      >
        {(row, edit) => (
          <>
            <Cell label={trans.__('Name')} value={row.name} onChange={name => edit({ name })} />
            <Cell label={trans.__('Value')} value={row.value} onChange={value => edit({ value })} />
          </>
        )}
      </Rows>
      {forCluster && open && <Mounts compute={compute} onChange={onChange} />}
    </Section>
  );
}

function Cell({ label, ...props }: { label: string } & Parameters<typeof TextInput>[0]) {
  return <TextInput aria-label={label} placeholder={label} {...props} />;
}

function Mounts({ compute, onChange }: IComputeProps) {
  const { client, connection } = useWorkbench();
  const trans = useTrans();
  const problems = computeProblems(compute);
  const [names, setNames] = useState({ secrets: [] as string[], claims: [] as string[] });
  const namespace = useModel(connection).connection?.chosen?.namespace;
  // Only suggestions: without the right to list them, names can still be typed.
  useEffect(
    () => void (namespace && client.call('mountables', {}).then(setNames, () => undefined)),
    [client, namespace]
  );
  return (
    <>
      <Rows
        label={trans.__('Secrets')}
        addLabel={trans.__('Add a secret')}
        help={trans.__('Without a folder, each key becomes a variable.')}
        problem={problems.secrets}
        rows={compute.secrets}
        blank={{ name: '', path: '' }}
        onChange={secrets => onChange({ ...compute, secrets })}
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
        onChange={volumes => onChange({ ...compute, volumes })}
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
            <label className="jp-slipway-Check">
              <input
                type="checkbox"
                checked={row.readOnly}
                onChange={({ target }) => edit({ readOnly: target.checked })}
              />
              {trans.__('Read only')}
            </label>
          </>
        )}
      </Rows>
    </>
  );
}
