import React, { useMemo, useState } from 'react';
import type { Chart, Curve } from '../../contract/curves';
import { bestOf } from '../../core/curves/chart';
import { useTrans } from '../common/view';
import { axisLabel, type ILineLook, positionLabel, valueLabel } from './labels';
import { Plot } from './plot';
import { Swatch } from './swatch';

interface IDrawnCurve {
  label: string;
  look: ILineLook;
  curve: Curve;
}

export interface ICard extends Pick<Chart, 'axis' | 'goal'> {
  title: string;
  lines: IDrawnCurve[];
}

const loadCanvas = async () => (await import('./canvas')).Canvas;

export function Cards({ cards }: { cards: ICard[] }) {
  return (
    <div className="jp-slipway-Cards">
      {cards.map((card, index) => (
        <Card
          // Not by position: a new metric may come before this one.
          key={`${cards.slice(0, index).filter(({ title }) => title === card.title).length} ${card.title}`}
          {...card}
        />
      ))}
    </div>
  );
}

function Card({ title, axis, goal, lines }: ICard) {
  const trans = useTrans();
  const [wantsLog, setWantsLog] = useState(false);
  const [hovered, setHovered] = useState<number | null>(null);
  const strokes = useMemo(
    () =>
      lines.flatMap(({ curve, look }) =>
        [...curve.earlier, curve].map(trace => ({ trace, look, isFaded: trace !== curve }))
      ),
    [lines]
  );
  const canBeLog = lines.some(({ curve }) => curve.y.some(y => y !== null && y > 0));
  const isLog = wantsLog && canBeLog;
  const drawing = useMemo(() => ({ strokes, isLog }), [strokes, isLog]);
  const at = (x: number) => positionLabel(trans, axis, x);
  return (
    <figure className="jp-slipway-Card" aria-label={title}>
      <figcaption>
        <strong>{title}</strong>
        <span className="jp-slipway-Muted">{axisLabel(trans, axis)}</span>
        <label className="jp-slipway-Check jp-slipway-Muted">
          <input
            type="checkbox"
            checked={isLog}
            disabled={!canBeLog}
            onChange={({ target }) => setWantsLog(target.checked)}
          />
          {trans.__('Log scale')}
        </label>
      </figcaption>
      <Plot
        label={trans.__('Chart of %1. The arrow keys read its values.', title)}
        drawing={drawing}
        load={loadCanvas}
        onHover={setHovered}
      />
      <div
        className="jp-slipway-Readout"
        role="status"
        data-side={hovered !== null && hovered > middleOf(lines) ? 'left' : 'right'}
      >
        {hovered !== null &&
          lines.map((line, index) => {
            const { x, y } = nearest(line.curve, hovered);
            return (
              <div key={index}>
                <Swatch look={line.look} />
                <strong>{y === null ? trans.__('nan or inf') : valueLabel(line.curve, y)}</strong>
                <span className="jp-slipway-Muted">{at(x)}</span>
              </div>
            );
          })}
      </div>
      <table>
        <thead className="jp-slipway-Muted">
          <tr>
            <td />
            <th>{trans.__('Last')}</th>
            {goal && <th>{trans.__('Best')}</th>}
          </tr>
        </thead>
        <tbody>
          {lines.map((line, index) => {
            const { label, curve } = line;
            const best = bestOf(curve, goal);
            return (
              <tr key={index}>
                <th scope="row" title={label}>
                  <Swatch look={line.look} /> {label}
                </th>
                <td>{valueLabel(curve, curve.last)}</td>
                {goal && (
                  <td>
                    {best && valueLabel(curve, best.y)}{' '}
                    <span className="jp-slipway-Muted">{best && at(best.x)}</span>
                  </td>
                )}
              </tr>
            );
          })}
        </tbody>
      </table>
      {lines.map(
        ({ label, curve: { x, y } }, index) =>
          y.includes(null) && (
            <div key={index} className="jp-slipway-Problem">
              {trans.__('%1 was nan or inf, first at %2.', label, at(x[y.indexOf(null)]))}
            </div>
          )
      )}
      {strokes.some(({ isFaded }) => isFaded) && (
        <div className="jp-slipway-Muted">
          {trans.__('The faint line is from before training went back or began again.')}
        </div>
      )}
    </figure>
  );
}

function middleOf(lines: IDrawnCurve[]): number {
  const ends = lines.flatMap(({ curve: { x } }) => [x[0], x[x.length - 1]]);
  return (Math.min(...ends) + Math.max(...ends)) / 2;
}

function nearest({ x, y }: Curve, to: number): { x: number; y: number | null } {
  const index = x.reduce(
    (best, one, at) => (Math.abs(one - to) < Math.abs(x[best] - to) ? at : best),
    0
  );
  return { x: x[index], y: y[index] };
}
