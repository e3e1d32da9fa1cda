import type { TranslationBundle } from '@jupyterlab/translation';
import { SlipwayError } from '../../contract/errors';
import { presetToCron } from '../../core/schedules/presets';

/** The timing as it stands in the form. Each kind keeps its fields while another is chosen. */
export interface ITimingChoices {
  every: 'hour' | 'day' | 'week' | 'cron';
  minute: string;
  time: string;
  weekdays: number[];
  cron: string;
  zone: string;
}

export function cronOf(trans: TranslationBundle, choices: ITimingChoices): string {
  const { every, minute, weekdays } = choices;
  const time = choices.time.trim();
  const refuse = (message: string) => {
    throw new SlipwayError('invalid', message);
  };
  if (every === 'cron') {
    return choices.cron;
  }
  if (every === 'hour') {
    return /^[0-5]?\d$/.test(minute.trim())
      ? presetToCron({ every, minute: Number(minute) })
      : refuse(trans.__('That is no minute of the hour; give one from 0 to 59.'));
  }
  if (!/^([01]?\d|2[0-3]):[0-5]\d$/.test(time)) {
    refuse(trans.__('That is no time of day; give one from 00:00 to 23:59.'));
  }
  if (every === 'week' && weekdays.length === 0) {
    refuse(trans.__('No day is ticked; tick at least one.'));
  }
  return presetToCron({ every, time, weekdays });
}
