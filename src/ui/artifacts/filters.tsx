import React, { useSyncExternalStore } from 'react';
import type { ItemFilter, ItemKind, ItemRun } from '../../contract/artifacts';
import { notebookName } from '../../core/format';
import { Checkbox, TextInput } from '../common/controls';
import { useModel } from '../common/model';
import { useSettled } from '../common/settled';
import { useWorkbench } from '../common/view';

const MOST_RUNS = 30;

/** The filter as it is to be sent. Null while "this notebook" names none. */
export function useFilter(): ItemFilter | null {
  const { artifacts, lab } = useWorkbench();
  const { filter, isThisNotebook } = useModel(artifacts);
  const current = useSyncExternalStore(
    changed => {
      lab.notebooks.currentChanged.connect(changed);
      return () => lab.notebooks.currentChanged.disconnect(changed);
    },
    () => lab.notebooks.currentWidget?.context.localPath
  );
  const search = useSettled(filter.search);
  if (isThisNotebook && !current) {
    return null;
  }
  return { ...filter, search, notebook: isThisNotebook ? current : filter.notebook };
}

/** `seen` are the runs of the listed items, which may be older than the recent ones, or foreign. */
export function Filters({ seen }: { seen: ItemRun[] }) {
  const { artifacts: model, runs: recent, lab } = useWorkbench();
  const { trans } = lab;
  const { filter, isThisNotebook } = useModel(model);
  const newest = [...(useModel(recent).runs?.values() ?? [])].sort((a, b) => b.created - a.created);
  const runs = new Map([
    ...(filter.run ? [[filter.run, filter.run] as const] : []),
    ...newest.slice(0, MOST_RUNS).map(({ id }) => [id, id] as const),
    ...seen.map(({ id, name, isForeign }) => [id, isForeign ? name : id] as const)
  ]);
  const sources = [...new Set([filter.notebook, ...[...newest, ...seen].map(run => run.source)])];
  const notebooks = sources.flatMap(source => source || []);
  const isAlone = (source: string) =>
    notebooks.every(other => other === source || notebookName(other) !== notebookName(source));
  const kinds: [ItemKind | '', string][] = [
    ['', trans.__('All types')],
    ['dataset', trans.__('Datasets')],
    ['model', trans.__('Models')],
    ['metrics', trans.__('Metrics')],
    ['file', trans.__('Files')],
    ['notebook', trans.__('Executed notebooks')],
    ['value', trans.__('Other values')],
    ['execution', trans.__('Executions')]
  ];
  return (
    <>
      <TextInput
        type="search"
        aria-label={trans.__('Search artifacts')}
        placeholder={trans.__('Name, class, step or run')}
        value={filter.search}
        onChange={search => model.filterBy({ search })}
      />
      <div className="jp-slipway-ItemFilters">
        <Choice
          label={trans.__('Type')}
          value={filter.kind}
          options={kinds}
          onChange={kind => model.filterBy({ kind })}
        />
        <Choice
          label={trans.__('Run')}
          value={filter.run}
          options={[['', trans.__('All runs')], ...runs]}
          onChange={run => model.filterBy({ run })}
        />
        <Choice
          label={trans.__('Notebook')}
          disabled={isThisNotebook}
          value={isThisNotebook ? undefined : filter.notebook}
          options={[
            ['', isThisNotebook ? trans.__('This notebook') : trans.__('All notebooks')],
            ...notebooks.map((source): [string, string] => [
              source,
              isAlone(source) ? notebookName(source) : source
            ])
          ]}
          onChange={notebook => model.filterBy({ notebook })}
        />
        <div>
          <Checkbox
            label={trans.__('This notebook only')}
            checked={isThisNotebook}
            onChange={only => model.update({ isThisNotebook: only })}
          />
          <Checkbox
            label={trans.__('Pinned')}
            checked={filter.pinned}
            onChange={pinned => model.filterBy({ pinned })}
          />
        </div>
      </div>
    </>
  );
}

interface IChoiceProps<Value> {
  label: string;
  disabled?: boolean;
  value: Value | undefined;
  /** The empty value stands for none. */
  options: [Value | '', string][];
  onChange(value: Value | undefined): void;
}

function Choice<Value extends string>({
  label,
  disabled,
  value,
  options,
  onChange
}: IChoiceProps<Value>) {
  return (
    <select
      className="jp-slipway-Input"
      aria-label={label}
      disabled={disabled}
      value={value ?? ''}
      onChange={({ target }) => onChange((target.value as Value) || undefined)}
    >
      {options.map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}
