import React, { useEffect, useState } from 'react';
import { messageOf } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import type { TrainingChoices } from '../../contract/training';
import type { ComputeProblems } from '../../core/plan/compute';
import { useTargetRevision } from '../burst/hooks';
import { TextField, TextInput } from '../common/controls';
import { useTrans, useWorkbench } from '../common/view';
import { Rows } from './rows';

export const SCHEDULING = ['queue', 'priority', 'scratch', 'podDefaults', 'pullSecrets'] as const;
type Scheduling = Pick<Compute, (typeof SCHEDULING)[number]>;

export interface IOffered {
  /** Null until the cluster has answered. */
  choices: TrainingChoices | null;
  problem: string | null;
}

const UNASKED: IOffered = { choices: null, problem: null };

/** What a target's namespace offers. */
export function useOffered(target: string): IOffered {
  const { client } = useWorkbench();
  const [offered, setOffered] = useState(UNASKED);
  const revision = useTargetRevision(target);
  useEffect(() => {
    let isCurrent = true;
    setOffered(UNASKED);
    if (revision) {
      client.call('trainingChoices', { target }).then(
        choices => isCurrent && setOffered({ choices, problem: null }),
        (error: unknown) => isCurrent && setOffered({ choices: null, problem: messageOf(error) })
      );
    }
    return () => void (isCurrent = false);
  }, [client, target, revision]);
  return offered;
}

interface ISchedulingProps {
  compute: Scheduling;
  /** What an empty field comes to. */
  inherited?: Scheduling;
  problems: ComputeProblems;
  /** Only suggestions: without the right to list them, names can still be typed. */
  choices: TrainingChoices | null;
  onChange(changes: Scheduling): void;
}

export function SchedulingFields(props: ISchedulingProps) {
  const { compute, inherited, problems, choices, onChange } = props;
  const trans = useTrans();
  const field = (name: 'queue' | 'priority' | 'scratch', otherwise: string) => ({
    value: compute[name] ?? '',
    placeholder: inherited?.[name] || otherwise,
    problem: problems[name],
    onChange: (value: string) => onChange({ [name]: value })
  });
  const names = (name: 'podDefaults' | 'pullSecrets', label: string, suggestions?: string[]) => ({
    rows: (compute[name] ?? []).map(value => ({ value })),
    blank: { value: '' },
    problem: problems[name],
    onChange: (rows: { value: string }[]) => onChange({ [name]: rows.map(row => row.value) }),
    children: (row: { value: string }, edit: (changes: { value: string }) => void) => (
      <TextInput
        aria-label={label}
        placeholder={label}
        suggestions={suggestions}
        value={row.value}
        onChange={value => edit({ value })}
      />
    )
  });
  return (
    <>
      <TextField
        label={trans.__('Queue')}
        suggestions={choices?.queues ?? undefined}
        {...field('queue', trans.__("One of Kueue's"))}
      />
      <TextField
        label={trans.__('Priority')}
        {...field('priority', trans.__('A priority class'))}
      />
      <TextField
        label={trans.__('Scratch space')}
        {...field('scratch', trans.__('Such as 50Gi'))}
      />
      <Rows
        label={trans.__('PodDefaults')}
        addLabel={trans.__('Add a PodDefault')}
        {...names(
          'podDefaults',
          trans.__('PodDefault'),
          choices?.podDefaults?.map(({ name }) => name)
        )}
      />
      <Rows
        label={trans.__('Pull secrets')}
        addLabel={trans.__('Add a pull secret')}
        {...names('pullSecrets', trans.__('Pull secret'), choices?.pullSecrets ?? undefined)}
      />
    </>
  );
}
