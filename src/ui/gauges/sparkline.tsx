import React from 'react';

const WIDTH = 100;
const HEIGHT = 20;

/** Evenly spaced values, from zero to `top` or the largest of them. A null is a gap. */
export function Sparkline({ values, top }: { values: (number | null)[]; top?: number | null }) {
  const most = Math.max(top ?? 0, ...values.map(value => value ?? 0)) || 1;
  const path = values.map((value, at) => {
    if (value === null) {
      return '';
    }
    const x = ((at * WIDTH) / Math.max(values.length - 1, 1)).toFixed(1);
    const y = (HEIGHT - 1 - ((HEIGHT - 2) * value) / most).toFixed(1);
    // A stroke of no length shows a value that stands alone as a dot.
    return (values[at - 1] ?? null) === null ? `M${x} ${y}h0` : `L${x} ${y}`;
  });
  return (
    <svg
      className="jp-slipway-Sparkline"
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden
    >
      <path d={path.join('')} />
    </svg>
  );
}
