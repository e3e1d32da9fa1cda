import React, { useCallback } from 'react';
import { TextField } from '../common/controls';
import { useSettled } from '../common/settled';
import { useWorkbench } from '../common/view';
import { useRead } from './hooks';

const MOST_SUGGESTED = 50;

interface IExperimentFieldProps {
  value: string;
  /** The name that an empty field stands for, or '' where that is not known. */
  fallback: string;
  onChange(value: string): void;
}

/** A name, with the experiments that match it to choose from. Any other name makes a new one. */
export function ExperimentField({ value, fallback, onChange }: IExperimentFieldProps) {
  const { client, lab } = useWorkbench();
  const { trans } = lab;
  const search = useSettled(value.trim());
  const read = useCallback(
    () => client.call('experiments', { search, limit: MOST_SUGGESTED }),
    [client, search]
  );
  const { value: page, problem } = useRead(read, null);
  const names = page?.items.map(({ name }) => name) ?? [];
  const wanted = (search || fallback).toLowerCase();
  const isNew = wanted && page && !page.next && !names.some(name => name.toLowerCase() === wanted);
  return (
    <TextField
      label={trans.__('Experiment')}
      hint={isNew && search === value.trim() ? trans.__('will be created') : undefined}
      help={problem ? trans.__('The experiments cannot be listed now.') : undefined}
      title={trans.__('Choose one, or type a new name')}
      placeholder={fallback}
      suggestions={names}
      value={value}
      onChange={onChange}
    />
  );
}
