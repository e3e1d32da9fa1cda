import React from 'react';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';

export const HOUR = 3600;
export const PERIODS = [HOUR / 4, HOUR, 6 * HOUR, 24 * HOUR, 7 * 24 * HOUR];

export function PeriodField({
  seconds,
  onChange
}: {
  seconds: number;
  onChange(seconds: number): void;
}) {
  const trans = useTrans();
  const label = (period: number) =>
    period < HOUR
      ? trans._n('Last minute', 'Last %1 minutes', period / 60)
      : period <= 24 * HOUR
        ? trans._n('Last hour', 'Last %1 hours', period / HOUR)
        : trans._n('Last day', 'Last %1 days', period / (24 * HOUR));
  return (
    <SelectField
      label={trans.__('Period')}
      value={String(seconds)}
      onChange={text => onChange(Number(text))}
    >
      {PERIODS.map(period => (
        <option key={period} value={period}>
          {label(period)}
        </option>
      ))}
    </SelectField>
  );
}
