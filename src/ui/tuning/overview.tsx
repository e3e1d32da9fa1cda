import React from 'react';
import type { TuningDetail } from '../../contract/tuning';
import { typedForm } from '../../core/plan/parameters';
import { dimensionAxis, numberAxis } from '../../core/tuning/axes';
import { Empty, LinkButton } from '../common/controls';
import { Facts } from '../common/facts';
import { useWorkbench } from '../common/view';
import { CommandIDs } from '../shell/ids';
import { readingLabel, trialLabel, valueLabel } from './labels';
import { Legend, Scatter } from './scatter';

const MOST_CHARTS = 24;

/** The best trial, and the objective against each parameter and against time. */
export function Overview({ tuning }: { tuning: TuningDetail }) {
  const { app, trans } = useWorkbench().lab;
  const { best, trials, metric, dimensions, phase } = tuning;
  if (!best) {
    const isOver = phase === 'succeeded' || phase === 'failed';
    return (
      <Empty>
        {isOver ? trans.__('No trial gave a result.') : trans.__('No trial has a result yet.')}
      </Empty>
    );
  }
  const { isRun, layers = [], metrics = {} } = trials.find(({ name }) => name === best.trial) ?? {};
  const open = (id: string) => app.commands.execute(CommandIDs.openRun, { id });
  const points = trials.flatMap((trial, at) => {
    const { name, objective: y, state, values } = trial;
    const facts = [
      `${name} (${trialLabel(trans, state)})`,
      `${metric} = ${readingLabel(y)}`,
      ...dimensions.map(one => `${one.name} = ${valueLabel(values[one.name])}`)
    ];
    const kind = name === best.trial ? 'best' : state === 'stopped' ? 'stopped' : 'plain';
    const onOpen = trial.isRun ? () => open(name) : undefined;
    return typeof y === 'number'
      ? [{ name, y, values, number: at + 1, kind, title: facts.join('\n'), onOpen } as const]
      : [];
  });
  const values = tuning.isArchitectureSearch ? [] : Object.entries(best.values);
  return (
    <div className="jp-slipway-Tuning">
      <section aria-label={trans.__('Best trial')}>
        <h3>
          {trans.__('Best trial')}{' '}
          {isRun ? (
            <LinkButton title={trans.__('Open its run')} onClick={() => open(best.trial)}>
              {best.trial}
            </LinkButton>
          ) : (
            <span className="jp-slipway-Muted">{best.trial}</span>
          )}
        </h3>
        <Facts
          rows={[
            [metric, <strong key="objective">{readingLabel(best.objective)}</strong>],
            ...Object.entries(metrics).map(([name, one]): Row => [name, readingLabel(one)]),
            ...values
              .sort(([a], [b]) => a.localeCompare(b))
              .map(([name, json]): Row => [name, typedForm(json) || json]),
            ...layers.map((layer, at): Row => [trans.__('Layer %1', at + 1), layer])
          ]}
        />
      </section>
      {points.length > 0 && (
        <>
          <Legend hasStopped={points.some(({ kind }) => kind === 'stopped')} />
          <div className="jp-slipway-Cards">
            {dimensions.slice(0, MOST_CHARTS).map(dimension => {
              const seen = points.filter(point => Object.hasOwn(point.values, dimension.name));
              const xs = seen.map(point => point.values[dimension.name]);
              const axis = dimensionAxis(dimension, xs);
              return (
                <Scatter
                  key={dimension.name}
                  title={trans.__('%1 by %2', metric, dimension.name)}
                  axis={axis}
                  points={seen.map((point, at) => ({ ...point, x: axis.place(xs[at]) }))}
                />
              );
            })}
            <ByOrder metric={metric} points={points} count={trials.length} />
          </div>
        </>
      )}
    </div>
  );
}

type Row = [string, string];
type Points = React.ComponentProps<typeof Scatter>['points'];

interface IByOrderProps {
  metric: string;
  points: (Omit<Points[number], 'x'> & { number: number })[];
  count: number;
}

function ByOrder({ metric, points, count }: IByOrderProps) {
  const { trans } = useWorkbench().lab;
  const { place, ticks } = numberAxis([1, count], false);
  return (
    <Scatter
      title={trans.__('%1 by trial, in the order started', metric)}
      axis={{ ticks: ticks.filter(({ value }) => Number.isInteger(value)) }}
      points={points.map(point => ({ ...point, x: place(point.number) }))}
    />
  );
}
