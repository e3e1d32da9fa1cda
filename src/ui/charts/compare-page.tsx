import type { Widget } from '@lumino/widgets';
import React, { type ReactNode, useMemo } from 'react';
import { messageOf } from '../../contract/errors';
import { typedForm } from '../../core/plan/parameters';
import { isActive } from '../../core/runs/state';
import type { Client } from '../client/client';
import { Button, Empty, LinkButton } from '../common/controls';
import { Mark } from '../common/mark';
import { usePolled } from '../common/polled';
import { Trouble } from '../common/trouble';
import { useWorkbench, View } from '../common/view';
import { sizesLabel } from '../graph/labels';
import { ChangesBetween } from '../lineage/changes';
import { burstStepsLabel, durationLabel, hasPods, placeLabel, stateLabel } from '../runs/labels';
import { CommandIDs } from '../shell/ids';
import type { Workbench } from '../shell/workbench';
import { Cards } from './card';
import { NoCharts } from './charts';
import { differingParameters, finalValues, type ICompared, overlay } from './comparison';
import { valueLabel } from './labels';
import { Swatch } from './swatch';

const POLL_MS = 2500;

export function createComparePage(workbench: Workbench, ids: string[]): Widget {
  return new View(workbench, <ComparePage ids={ids} />);
}

/** A run that cannot be read keeps what it last showed, and does not spoil the others. */
function readerOf(client: Client, ids: string[]) {
  const known: (ICompared | undefined)[] = [];
  const readOne = async (id: string, index: number) => {
    const last = known[index];
    if (last && !isActive(last.run.state) && !last.curves.more) {
      return;
    }
    const whole = await client.call('run', { id });
    const curves = await client.call('curves', { id });
    // The size that matters is that of the step that trains.
    const step = curves.steps.at(0)?.name ?? whole.step;
    const run = step === whole.step ? whole : await client.call('run', { id, step });
    known[index] = { index, run, curves };
  };
  return async () => {
    const problems = await Promise.all(
      ids.map((id, index) => readOne(id, index).then(() => null, messageOf))
    );
    const runs = known.filter(one => one !== undefined);
    return {
      runs,
      problems: problems.flatMap((message, at) => (message ? { message, stale: at in known } : [])),
      more: runs.some(({ index, curves }) => curves.more && !problems[index])
    };
  };
}

function ComparePage({ ids }: { ids: string[] }) {
  const { client, lab } = useWorkbench();
  const { app, trans } = lab;
  const read = useMemo(() => readerOf(client, ids), [client, ids]);
  const { value } = usePolled(read, POLL_MS);
  const cards = useMemo(() => overlay(value?.runs ?? []), [value]);
  return (
    <div className="jp-slipway-RunPage">
      <header>
        <h2>{trans.__('Compare runs')}</h2>
        <Button onClick={() => app.commands.execute(CommandIDs.compareRuns, { ids, ask: true })}>
          {trans.__('Choose runs…')}
        </Button>
      </header>
      {!value && <Empty>{trans.__('Loading…')}</Empty>}
      {value?.problems.map((problem, index) => (
        <Trouble key={index} {...problem} />
      ))}
      {value && value.runs.length > 0 && (
        <>
          <Differences runs={value.runs} />
          {cards.length ? (
            <Cards cards={cards} />
          ) : (
            <NoCharts mayCome={value.runs.some(({ run }) => isActive(run.state))} />
          )}
          {value.runs.slice(1).map(({ index, run }) => (
            <section key={run.id} className="jp-slipway-Changes">
              <h3>{trans.__('Code, from #%1 to #%2', value.runs[0].index + 1, index + 1)}</h3>
              <ChangesBetween from={value.runs[0].run.id} to={run.id} />
            </section>
          ))}
        </>
      )}
    </div>
  );
}

function Differences({ runs }: { runs: ICompared[] }) {
  const { app, trans } = useWorkbench().lab;
  const sizeOf = ({ run }: ICompared) =>
    [
      run.training && `${run.training.nodes} × ${run.training.processes}`,
      hasPods(run) && sizesLabel(trans, run.compute),
      placeLabel(trans, run),
      burstStepsLabel(trans, run)
    ]
      .filter(Boolean)
      .join(' · ');
  const rows: [string, ReactNode[]][] = [
    [
      trans.__('State'),
      runs.map(({ run }) => (
        <span key={run.id} className="jp-slipway-RunPage-facts">
          <Mark kind={run.state} />
          {[stateLabel(trans, run.state), durationLabel(run, Date.now())]
            .filter(Boolean)
            .join(' · ')}
        </span>
      ))
    ],
    [trans.__('Size'), runs.map(sizeOf)],
    ...differingParameters(runs).map(([name, each]): [string, ReactNode[]] => [
      trans.__('Parameter %1', name),
      each.map(json => json && (typedForm(json).slice(0, 200) || '""'))
    ]),
    ...finalValues(runs).map(([name, each]): [string, ReactNode[]] => [
      trans.__('Last %1', name),
      each.map(curve => curve && valueLabel(curve, curve.last))
    ])
  ];
  return (
    <div className="jp-slipway-Differences">
      <table className="jp-slipway-Table">
        <thead>
          <tr>
            <td />
            {runs.map(({ index, run: { id, name, created } }) => (
              <th key={id}>
                <Swatch look={{ hue: index }} />{' '}
                <LinkButton
                  title={id}
                  onClick={() => app.commands.execute(CommandIDs.openRun, { id })}
                >
                  #{index + 1} {name}
                </LinkButton>
                <div className="jp-slipway-Muted">{new Date(created).toLocaleString()}</div>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(([name, cells]) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              {cells.map((cell, at) => (
                <td key={at}>{cell ?? '–'}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
