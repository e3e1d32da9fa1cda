import React from 'react';
import type { Dimension, TuningDetail } from '../../contract/tuning';
import { LinkButton } from '../common/controls';
import { Facts } from '../common/facts';
import { useWorkbench } from '../common/view';
import { algorithmLabel, dimensionLabel, goalLabel } from './labels';

type Row = [string, string];

export function Details({ tuning }: { tuning: TuningDetail }) {
  const { app, trans } = useWorkbench().lab;
  const { path, source, earlyStopping, architecture, dimensions } = tuning;
  const named = (name: string, settings: Record<string, string>) =>
    [name, ...Object.entries(settings).map(pair => pair.join(' = '))].join('\n');
  const spans = (all: Dimension[]) => all.map((one): Row => [one.name, dimensionLabel(trans, one)]);
  const strategy = {
    min: trans.__('Its lowest value'),
    max: trans.__('Its highest value'),
    latest: trans.__('Its last value')
  }[tuning.strategy];
  const notebook = path ? (
    <LinkButton onClick={() => app.commands.execute('docmanager:open', { path })}>
      {path}
    </LinkButton>
  ) : (
    source
  );
  return (
    <div className="jp-slipway-Tuning">
      <Facts
        rows={[
          [trans.__('Notebook'), notebook],
          [trans.__('Goal'), goalLabel(trans, tuning)],
          [trans.__('Stops at'), tuning.target?.toString()],
          [trans.__('A trial counts by'), strategy],
          [trans.__('Algorithm'), named(algorithmLabel(trans, tuning.algorithm), tuning.settings)],
          [trans.__('Trials'), tuning.most ?? trans.__('No limit')],
          [trans.__('At a time'), tuning.parallel],
          [trans.__('Gives up after failures'), tuning.mostFailed?.toString()],
          [
            trans.__('Early stopping'),
            earlyStopping ? named(earlyStopping.algorithm, earlyStopping.settings) : trans.__('Off')
          ],
          [trans.__('Kind of job'), tuning.jobKind],
          [trans.__('Collector'), tuning.collector]
        ]}
      />
      <section>
        <h3>{trans.__('Search space')}</h3>
        <Facts rows={spans(dimensions)} />
        {architecture && (
          <Facts
            rows={[
              [trans.__('Layers'), architecture.layers],
              [trans.__('Input'), architecture.inputs.join(' × ')],
              [trans.__('Output'), architecture.outputs.join(' × ')],
              ...architecture.operations.map(({ type, dimensions: own }): Row => [
                type,
                spans(own)
                  .map(pair => pair.join(': '))
                  .join('\n') || '–'
              ])
            ]}
          />
        )}
      </section>
    </div>
  );
}
