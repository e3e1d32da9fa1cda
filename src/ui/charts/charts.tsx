import React, { useMemo } from 'react';
import type { Chart } from '../../contract/curves';
import { Empty } from '../common/controls';
import { useTrans } from '../common/view';
import { Cards } from './card';

/** The charts of one step or replica. */
export function Charts({ charts }: { charts: Chart[] }) {
  const cards = useMemo(
    () =>
      charts.map(({ metric, axis, goal, curves }) => ({
        title: metric,
        axis,
        goal,
        lines: curves.map((curve, index) => ({
          label: curve.name,
          // Held-out data is never the first colour, so that it looks alike in every chart.
          look: { hue: index + Number(curves[0].isHeldOut) },
          curve
        }))
      })),
    [charts]
  );
  return <Cards cards={cards} />;
}

export function NoCharts({ mayCome }: { mayCome: boolean }) {
  const trans = useTrans();
  return (
    <Empty>
      {mayCome ? trans.__('No charts yet.') : trans.__('There are no charts.')}{' '}
      {trans.__(
        'A number becomes one when it is printed twice or more, as in loss=0.31 or by Keras, Lightning, tqdm or Hugging Face.'
      )}
    </Empty>
  );
}
