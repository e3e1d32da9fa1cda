import React from 'react';

const HIGH = 0.9;

interface IMeterProps {
  label: string;
  /** The same in words, for those who cannot see the bar. */
  text: string;
  /** Null where it is unknown: the bar is then hatched, not empty. */
  used: number | null;
  limit: number | null;
  /** Drawn after `used`, in this order. */
  waiting?: number;
  adding?: number;
  stale?: boolean;
}

/** A bar of how much of a limit is in use. */
export function Meter({ label, text, used, limit, waiting = 0, adding = 0, stale }: IMeterProps) {
  const isKnown = used !== null && limit !== null;
  const whole = Math.max(limit ?? 0, (used ?? 0) + waiting + adding);
  const width = (amount: number) => ({ width: `${whole ? (100 * amount) / whole : 0}%` });
  const range = isKnown
    ? { role: 'meter', 'aria-valuemax': limit, 'aria-valuenow': used, 'aria-valuetext': text }
    : { 'aria-hidden': true };
  return (
    <span
      className="jp-slipway-Meter"
      data-state={!isKnown ? 'unknown' : stale ? 'stale' : used >= limit * HIGH ? 'high' : 'fine'}
      aria-label={label}
      {...range}
    >
      {isKnown && (
        <>
          <span data-part="used" style={width(used)} />
          {waiting > 0 && <span data-part="waiting" style={width(waiting)} />}
          {adding > 0 && <span data-part="adding" style={width(adding)} />}
          {whole > limit && <span data-part="limit" style={{ left: width(limit).width }} />}
        </>
      )}
    </span>
  );
}
