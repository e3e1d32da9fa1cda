import React, { useState } from 'react';
import { describeValues } from '../../core/plan/parameters';
import { matchesSearch } from '../../core/runs/state';
import { Empty, TextInput } from '../common/controls';
import { showForm } from '../common/dialogs';
import { Mark } from '../common/mark';
import { useModel } from '../common/model';
import { useWorkbench } from '../common/view';
import { stateLabel, timeLabel } from '../runs/labels';
import type { Workbench } from '../shell/workbench';

/** As many as there are colours. */
const MOST_RUNS = 8;

/** Ask which runs to compare. Null if the dialog is dismissed. */
export async function chooseRuns(workbench: Workbench, ids: string[]): Promise<string[] | null> {
  const { trans } = workbench.lab;
  let chosen: string[] | null = null;
  await showForm(workbench, {
    title: trans.__('Compare runs'),
    accept: trans.__('Compare'),
    initial: { ids },
    fields: (values, change) => <RunChoice ids={values.ids} onChange={ids => change({ ids })} />,
    async submit(values) {
      if (values.ids.length < 2 || values.ids.length > MOST_RUNS) {
        throw new Error(trans.__('Choose from 2 to %1 runs.', MOST_RUNS));
      }
      chosen = values.ids;
    }
  });
  return chosen;
}

function RunChoice({ ids, onChange }: { ids: string[]; onChange(ids: string[]): void }) {
  const { runs: model, lab } = useWorkbench();
  const { runs, problem } = useModel(model);
  const { trans } = lab;
  const [search, setSearch] = useState('');
  const shown = [...(runs?.values() ?? [])]
    .filter(run => ids.includes(run.id) || matchesSearch(run, search))
    .sort((a, b) => b.created - a.created);
  // A chosen run that is older than the list, or deleted, can still be taken out.
  const [unlisted] = useState(ids);
  const box = (id: string) => (
    <input
      type="checkbox"
      checked={ids.includes(id)}
      onChange={({ target }) =>
        onChange(target.checked ? [...ids, id] : ids.filter(other => other !== id))
      }
    />
  );
  return (
    <>
      <TextInput
        type="search"
        aria-label={trans.__('Search runs')}
        placeholder={trans.__('Name, state or parameter')}
        value={search}
        onChange={setSearch}
      />
      <div className="jp-slipway-RunChoice">
        {shown.map(run => (
          <label key={run.id} title={run.id}>
            {box(run.id)}
            <Mark kind={run.state} label={stateLabel(trans, run.state)} />
            <span>
              {run.name} <span className="jp-slipway-Muted">{describeValues(run.parameters)}</span>
            </span>
            <time className="jp-slipway-Muted">{timeLabel(run.created, Date.now())}</time>
          </label>
        ))}
        {unlisted
          .filter(id => runs && !runs.has(id))
          .map(id => (
            <label key={id}>
              {box(id)}
              <span>{id}</span>
            </label>
          ))}
        {shown.length === 0 && (
          <Empty>{problem ?? (runs ? trans.__('No run matches.') : trans.__('Loading…'))}</Empty>
        )}
      </div>
    </>
  );
}
