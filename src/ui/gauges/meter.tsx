import React from 'react';
import { Mark } from '../common/mark';
import { useTrans } from '../common/view';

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
  /** A full bar is no warning, as with a busy GPU. */
  isFullFine?: boolean;
}

/** A bar of how much of a limit is in use. */
export function Meter(props: IMeterProps) {
  const { label, text, used, limit, waiting = 0, adding = 0, stale, isFullFine } = props;
  const trans = useTrans();
  const isKnown = used !== null && limit !== null;
  const isHigh = isKnown && !stale && !isFullFine && used > 0 && used >= limit * HIGH;
  const whole = Math.max(limit ?? 0, (used ?? 0) + waiting + adding);
  const width = (amount: number) => ({ width: `${whole ? (100 * amount) / whole : 0}%` });
  const range = isKnown
    ? { role: 'meter', 'aria-valuemax': limit, 'aria-valuenow': used, 'aria-valuetext': text }
    : { 'aria-hidden': true };
  return (
    <span className="jp-slipway-MeterRow">
      <span
        className="jp-slipway-Meter"
        data-state={!isKnown ? 'unknown' : stale ? 'stale' : isHigh ? 'high' : 'fine'}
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
      {isHigh && <Mark kind="warning" label={trans.__('At or near its limit')} />}
    </span>
  );
}
