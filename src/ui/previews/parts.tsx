import type { TranslationBundle } from '@jupyterlab/translation';
import React from 'react';
import type { FactName, Part, Topic } from '../../contract/previews';
import { useTrans } from '../common/view';
import { MarkdownView } from './documents';
import { Grid } from './grid';
import { HtmlView } from './html';
import { MatrixChart } from './matrix';
import { RocChart } from './roc';
import { ScalarChart } from './scalars';
import { columnsLabel, rowsLabel } from './table';

const COUNTS: FactName[] = ['length', 'parameters', 'trainable', 'tensors', 'features'];

function factLabels(trans: TranslationBundle): Record<FactName, string> {
  return {
    class: trans.__('Class'),
    format: trans.__('Format'),
    version: trans.__('Version'),
    shape: trans.__('Shape'),
    dtype: trans.__('Data type'),
    device: trans.__('Device'),
    length: trans.__('Length'),
    layers: trans.__('Layers'),
    parameters: trans.__('Parameters'),
    trainable: trans.__('Trainable parameters'),
    tensors: trans.__('Tensors'),
    trees: trans.__('Trees'),
    rounds: trans.__('Boosting rounds'),
    features: trans.__('Features')
  };
}

function topicLabels(trans: TranslationBundle): Record<Topic, string> {
  return {
    parameters: trans.__('Parameters'),
    fitted: trans.__('Fitted attributes'),
    layers: trans.__('Layers'),
    tensors: trans.__('Tensors'),
    contents: trans.__('Contents'),
    metadata: trans.__('Metadata')
  };
}

function Pairs({ pairs }: { pairs: [string, string][] }) {
  return (
    <dl className="jp-slipway-Pairs">
      {pairs.map(([name, value], at) => (
        <React.Fragment key={at}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </React.Fragment>
      ))}
    </dl>
  );
}

function PartView({ part, name }: { part: Part; name: string }) {
  const trans = useTrans();
  switch (part.kind) {
    case 'scalars':
      return <ScalarChart values={part.values} />;
    case 'roc':
      return <RocChart part={part} />;
    case 'matrix':
      return <MatrixChart part={part} />;
    case 'facts': {
      const labels = factLabels(trans);
      const pairs = part.facts.map(([fact, value]): [string, string] => [
        labels[fact],
        COUNTS.includes(fact) && /^\d+$/.test(value) ? BigInt(value).toLocaleString() : value
      ]);
      return (
        <section>
          <Pairs pairs={pairs} />
        </section>
      );
    }
    case 'pairs':
      return (
        <section className="jp-mod-code">
          <h4>{topicLabels(trans)[part.topic]}</h4>
          <Pairs pairs={part.pairs} />
        </section>
      );
    case 'table': {
      const { table, topic } = part;
      const heading = topic ? topicLabels(trans)[topic] : trans.__('Values');
      const size = [rowsLabel(trans, table), ...(topic ? [] : [columnsLabel(trans, table)])];
      return (
        <section>
          <h4>
            {heading} <span className="jp-slipway-Muted">{size.join(' · ')}</span>
          </h4>
          <Grid table={table} label={heading} />
        </section>
      );
    }
    case 'markdown':
      return (
        <section>
          <MarkdownView text={part.text} />
        </section>
      );
    case 'html':
      return (
        <section>
          <HtmlView text={part.text} name={name} />
        </section>
      );
    case 'text':
      return (
        <section>
          <pre>{part.text}</pre>
        </section>
      );
  }
}

export function Parts({ parts, name }: { parts: Part[]; name: string }) {
  return (
    <div className="jp-slipway-Preview-scroller" tabIndex={0}>
      <div className="jp-slipway-Cards jp-slipway-Parts">
        {parts.map((part, at) => (
          <PartView key={at} part={part} name={name} />
        ))}
      </div>
    </div>
  );
}
