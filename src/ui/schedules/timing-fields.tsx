import React, { useMemo } from 'react';
import { TextField } from '../common/controls';
import { SelectField } from '../common/select-field';
import { useTrans } from '../common/view';
import { cronOf, type ITimingChoices } from './choices';
import { weekdayLabel } from './labels';

const MONDAY_FIRST = [1, 2, 3, 4, 5, 6, 0];
const EXAMPLE = '30 6 * * mon-fri';

interface ITimingFieldsProps {
  choices: ITimingChoices;
  onChange(changes: Partial<ITimingChoices>): void;
}

export function TimingFields({ choices, onChange }: ITimingFieldsProps) {
  const trans = useTrans();
  const { every, weekdays } = choices;
  const zones = useMemo(() => [...new Set(['UTC', ...Intl.supportedValuesOf('timeZone')])], []);
  const choose = (kind: ITimingChoices['every']) => {
    try {
      // The cron starts as what was chosen so far.
      onChange({ every: kind, cron: cronOf(trans, choices) });
    } catch {
      onChange({ every: kind });
    }
  };
  return (
    <>
      <div className="jp-slipway-Pair">
        <SelectField label={trans.__('Repeat')} value={every} onChange={choose}>
          <option value="hour">{trans.__('Hourly')}</option>
          <option value="day">{trans.__('Daily')}</option>
          <option value="week">{trans.__('Weekly')}</option>
          <option value="cron">{trans.__('By cron')}</option>
        </SelectField>
        {every === 'hour' ? (
          <TextField
            label={trans.__('At minute')}
            inputMode="numeric"
            value={choices.minute}
            onChange={minute => onChange({ minute })}
          />
        ) : every === 'cron' ? (
          <TextField
            label={trans.__('Cron')}
            placeholder={EXAMPLE}
            value={choices.cron}
            onChange={cron => onChange({ cron })}
          />
        ) : (
          <TextField
            label={trans.__('At')}
            hint={trans.__('24-hour clock')}
            value={choices.time}
            onChange={time => onChange({ time })}
          />
        )}
      </div>
      {every === 'cron' && (
        <div className="jp-slipway-Muted">
          {trans.__('Minute, hour, day of the month, month and day of the week.')}
        </div>
      )}
      {every === 'week' && (
        <div className="jp-slipway-Weekdays" role="group" aria-label={trans.__('Days of the week')}>
          {MONDAY_FIRST.map(day => (
            <label key={day}>
              <input
                type="checkbox"
                checked={weekdays.includes(day)}
                onChange={({ target }) =>
                  onChange({
                    weekdays: target.checked ? [...weekdays, day] : weekdays.filter(d => d !== day)
                  })
                }
              />
              {weekdayLabel(day)}
            </label>
          ))}
        </div>
      )}
      <TextField
        label={trans.__('Time zone')}
        suggestions={zones}
        value={choices.zone}
        onChange={zone => onChange({ zone })}
      />
    </>
  );
}
