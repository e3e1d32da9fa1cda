import React from 'react';
import { colourOf, type ILineLook, strokeOf } from './labels';

/** A piece of a line, for a legend. Without a look, it is that of a limit. */
export function Swatch({ look }: { look?: ILineLook }) {
  const { dashes, width } = look ? strokeOf(look) : { dashes: [2, 3], width: 1 };
  return (
    <svg className="jp-slipway-Swatch" viewBox="0 0 32 4" aria-hidden>
      <path
        d="M0 2H32"
        stroke={look ? `var(${colourOf(look.hue)})` : 'currentColor'}
        strokeWidth={width}
        strokeDasharray={dashes.join(' ')}
      />
    </svg>
  );
}
