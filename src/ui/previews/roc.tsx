import React, { useState } from 'react';
import type { Part, RocPoint } from '../../contract/previews';
import { numberLabel } from '../charts/labels';
import { useTrans } from '../common/view';

const SIDE = 280;
const [LEFT, TOP, RIGHT, BOTTOM] = [46, 8, 12, 40];
const TICKS = [0, 0.25, 0.5, 0.75, 1];
const MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  Home: -Infinity,
  End: Infinity
};

const xOf = (point: RocPoint) => point.falsePositiveRate * SIDE;
const yOf = (point: RocPoint) => (1 - point.truePositiveRate) * SIDE;

/** An SVG, since uPlot wants one y for each x and these curves have vertical steps. */
export function RocChart({ part }: { part: Extract<Part, { kind: 'roc' }> }) {
  const trans = useTrans();
  const [chosen, choose] = useState<number | null>(null);
  const { points, area, title } = part;
  const heading = title === null ? trans.__('ROC curve') : trans.__('ROC curve: %1', title);
  const line = points.map(point => `${xOf(point)},${yOf(point)}`).join(' ');
  const point = chosen === null ? null : points[chosen];
  const dot = points.length === 1 ? points[0] : point;
  const chooseNearest = ({ currentTarget, clientX, clientY }: React.MouseEvent<SVGSVGElement>) => {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      currentTarget.getScreenCTM()!.inverse()
    );
    const distances = points.map(it => Math.hypot(xOf(it) - x, yOf(it) - y));
    choose(distances.indexOf(Math.min(...distances)));
  };
  const step = (event: React.KeyboardEvent) => {
    if (event.key in MOVES) {
      event.preventDefault();
      choose(Math.max(0, Math.min((chosen ?? -1) + MOVES[event.key], points.length - 1)));
    }
  };
  return (
    <figure className="jp-slipway-Card jp-slipway-Roc">
      <figcaption>
        <strong>{heading}</strong>
        {area !== null && (
          <span className="jp-slipway-Muted">{trans.__('area %1', area.toFixed(3))}</span>
        )}
      </figcaption>
      <svg
        viewBox={`${-LEFT} ${-TOP} ${LEFT + SIDE + RIGHT} ${TOP + SIDE + BOTTOM}`}
        role="img"
        aria-label={heading}
        tabIndex={0}
        onMouseMove={chooseNearest}
        onMouseLeave={() => choose(null)}
        onBlur={() => choose(null)}
        onKeyDown={step}
      >
        {TICKS.map(tick => (
          <g key={tick}>
            <path
              className="jp-mod-grid"
              d={`M0 ${tick * SIDE}H${SIDE}M${tick * SIDE} 0V${SIDE}`}
            />
            <text x={tick * SIDE} y={SIDE + 15} textAnchor="middle">
              {tick}
            </text>
            <text x={-5} y={(1 - tick) * SIDE + 4} textAnchor="end">
              {tick}
            </text>
          </g>
        ))}
        <text x={SIDE / 2} y={SIDE + 34} textAnchor="middle">
          {trans.__('False positive rate')}
        </text>
        <text transform={`translate(-36 ${SIDE / 2}) rotate(-90)`} textAnchor="middle">
          {trans.__('True positive rate')}
        </text>
        <path className="jp-mod-chance" d={`M0 ${SIDE}L${SIDE} 0`} />
        {area !== null && <polygon points={`${line} ${SIDE},${SIDE} 0,${SIDE}`} />}
        <polyline points={line} />
        {dot && <circle cx={xOf(dot)} cy={yOf(dot)} r={4} />}
      </svg>
      <output className="jp-slipway-Muted">
        {point &&
          [
            trans.__('false positives %1', numberLabel(point.falsePositiveRate, 3)),
            trans.__('true positives %1', numberLabel(point.truePositiveRate, 3)),
            ...(point.threshold === null
              ? []
              : [trans.__('threshold %1', numberLabel(point.threshold, 3))])
          ].join(' · ')}
      </output>
    </figure>
  );
}
