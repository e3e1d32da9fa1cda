import React, { useState } from 'react';
import { type IAxis, numberAxis } from '../../core/tuning/axes';
import { numberLabel } from '../charts/labels';
import { Checkbox } from '../common/controls';
import { useTrans } from '../common/view';

interface IPoint {
  name: string;
  /** A place on the axis. */
  x: number;
  y: number;
  kind: 'plain' | 'stopped' | 'best';
  title: string;
  onOpen?(): void;
}

interface IScatterProps {
  title: string;
  axis: Pick<IAxis<never>, 'ticks'>;
  points: IPoint[];
}

/** Each kind has its own shape, so that none rests on colour alone. */
const CIRCLE = 'M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0';
const SHAPES = { plain: CIRCLE, stopped: CIRCLE, best: 'M0-7L7 0L0 7L-7 0z' };
/** About as many characters fit along the narrowest chart. */
const AXIS_CHARACTERS = 48;

const percent = (place: number) => `${place * 100}%`;

/** The Trials tab has the same figures, for the keyboard and for screen readers. */
export function Scatter({ title, axis, points }: IScatterProps) {
  const trans = useTrans();
  const [isLog, setLog] = useState(false);
  const ys = points.map(({ y }) => y);
  const upright = numberAxis(ys, isLog);
  const longest = Math.floor(AXIS_CHARACTERS / axis.ticks.length);
  const label = (value: number | string) =>
    typeof value === 'number'
      ? numberLabel(value, 6)
      : value.length > longest
        ? `${value.slice(0, longest - 1)}…`
        : value;
  const bestLast = [...points].sort(
    (a, b) => Number(a.kind === 'best') - Number(b.kind === 'best')
  );
  return (
    <figure className="jp-slipway-Card">
      <figcaption>
        <strong>{title}</strong>
        {ys.every(y => y > 0) && (
          <Checkbox label={trans.__('Log scale')} checked={isLog} onChange={setLog} />
        )}
      </figcaption>
      <div className="jp-slipway-Scatter">
        <svg role="img" aria-label={title}>
          {upright.ticks.map(({ at, value }) => (
            <g key={at}>
              <line x1="0" x2="100%" y1={percent(1 - at)} y2={percent(1 - at)} />
              <text x="-6" y={percent(1 - at)} dy="0.35em" textAnchor="end">
                {label(value)}
              </text>
            </g>
          ))}
          {axis.ticks.map(({ at, value }) => (
            <g key={at}>
              <line x1={percent(at)} x2={percent(at)} y1="0" y2="100%" />
              <text x={percent(at)} y="100%" dy="1.3em" textAnchor="middle">
                <title>{value}</title>
                {label(value)}
              </text>
            </g>
          ))}
          {bestLast.map(({ name, x, y, kind, title: facts, onOpen }) => (
            <svg key={name} x={percent(x)} y={percent(1 - upright.place(y))}>
              <path d={SHAPES[kind]} data-kind={kind} cursor={onOpen && 'pointer'} onClick={onOpen}>
                <title>{facts}</title>
              </path>
            </svg>
          ))}
        </svg>
      </div>
    </figure>
  );
}

export function Legend({ hasStopped }: { hasStopped: boolean }) {
  const trans = useTrans();
  const entry = (kind: IPoint['kind'], label: string) => (
    <span>
      <svg viewBox="-8 -8 16 16" aria-hidden>
        <path d={SHAPES[kind]} data-kind={kind} />
      </svg>
      {label}
    </span>
  );
  return (
    <div className="jp-slipway-ScatterLegend jp-slipway-Muted">
      {entry('best', trans.__('Best'))}
      {entry('plain', trans.__('Finished'))}
      {hasStopped && entry('stopped', trans.__('Stopped early'))}
    </div>
  );
}
