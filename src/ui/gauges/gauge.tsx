import React, { type ReactNode } from 'react';

/** One named figure, with its bar or sparkline below. */
export function Gauge(props: { name: string; text: string; title?: string; children?: ReactNode }) {
  return (
    <span className="jp-slipway-Gauge" title={props.title}>
      <span className="jp-slipway-Gauge-name">{props.name}</span>
      <span className="jp-slipway-Gauge-text">{props.text}</span>
      {props.children}
    </span>
  );
}
