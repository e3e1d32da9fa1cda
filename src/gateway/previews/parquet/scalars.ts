import { isUtf8 } from 'node:buffer';
import type { SchemaElement } from 'hyparquet';
import { floatText, halfOf } from '../../../core/previews/floats';
import { LONGEST_VALUE } from '../../../core/previews/limits';

/** How a leaf's stored values are written out. hyparquet's own would round decimals and times. */
export interface IScalar {
  type: string;
  form: 'number' | 'text' | 'other';
  text(value: unknown): string;
}

const DIGITS = { MILLIS: 3, MICROS: 6, NANOS: 9 };
const UNITS = { MILLIS: 'ms', MICROS: 'us', NANOS: 'ns' };
type Unit = keyof typeof DIGITS;
const UNIX_JULIAN_DAY = 2_440_588n;
const DAYS_IN_400_YEARS = 146_097n;

const bytesOf = (value: unknown) => {
  const { buffer, byteOffset, length } = value as Uint8Array;
  return Buffer.from(buffer, byteOffset, length);
};

function wholeOf(value: unknown): bigint {
  return value instanceof Uint8Array
    ? BigInt.asIntN(value.length * 8, BigInt(`0x0${bytesOf(value).toString('hex')}`))
    : BigInt(value as number | bigint);
}

function divided(value: bigint, by: bigint): [bigint, bigint] {
  const rest = ((value % by) + by) % by;
  return [(value - rest) / by, rest];
}

function decimalText(value: bigint, scale: number): string {
  const digits = `${value < 0 ? -value : value}`.padStart(scale + 1, '0');
  const text = scale > 0 ? `${digits.slice(0, -scale)}.${digits.slice(-scale)}` : digits;
  return value < 0 ? `-${text}` : text;
}

/** The calendar repeats every 400 years, which takes this beyond the range of a Date. */
function dateText(days: bigint): string {
  const [cycles, rest] = divided(days, DAYS_IN_400_YEARS);
  const date = new Date(Number(rest) * 86_400_000);
  const year = date.getUTCFullYear() + Number(cycles) * 400;
  return `${year < 0 ? '-' : ''}${`${Math.abs(year)}`.padStart(4, '0')}${date.toISOString().slice(4, 10)}`;
}

function timeText(ticks: bigint, unit: Unit): string {
  const [seconds, rest] = divided(ticks, 10n ** BigInt(DIGITS[unit]));
  const clock = [seconds / 3600n, (seconds / 60n) % 60n, seconds % 60n];
  const fraction = `.${`${rest}`.padStart(DIGITS[unit], '0')}`.replace(/(000)+$/, '');
  return clock.map(part => `${part}`.padStart(2, '0')).join(':') + (rest ? fraction : '');
}

function timestamp(unit: Unit, isUtc: boolean, ticksOf = wholeOf): IScalar {
  return {
    type: `timestamp[${UNITS[unit]}${isUtc ? ', UTC' : ''}]`,
    form: 'text',
    text(value) {
      const [days, ticks] = divided(ticksOf(value), 86_400n * 10n ** BigInt(DIGITS[unit]));
      return `${dateText(days)} ${timeText(ticks, unit)}${isUtc ? 'Z' : ''}`;
    }
  };
}

function binaryText(value: unknown, isText: boolean): string {
  const bytes = bytesOf(value);
  // eslint-disable-next-line no-control-regex -- Old writers leave their text unmarked.
  return isText || (bytes.length <= LONGEST_VALUE && isUtf8(bytes) && !/[\0-\x08]/.test(`${bytes}`))
    ? bytes.toString('utf8', 0, 4 * LONGEST_VALUE + 4)
    : `0x${bytes.toString('hex', 0, 32)}${bytes.length > 32 ? `… (${bytes.length} bytes)` : ''}`;
}

export function scalarOf(element: SchemaElement): IScalar {
  const { type, logical_type: logical, converted_type: converted = '' } = element;
  const kind = logical?.type ?? converted.replace(/_(MILLIS|MICROS)$/, '');
  const unit = logical && 'unit' in logical ? logical.unit : (converted.split('_')[1] as Unit);
  const float = (bits: 16 | 32 | 64, numberOf: (value: unknown) => number = Number): IScalar => ({
    type: `float${bits}`,
    form: 'number',
    text: value => floatText(numberOf(value), bits)
  });
  switch (kind) {
    case 'DECIMAL': {
      const { precision, scale = 0 } = logical?.type === 'DECIMAL' ? logical : element;
      const text = (value: unknown) => decimalText(wholeOf(value), Math.min(scale, LONGEST_VALUE));
      return { type: `decimal(${precision}, ${scale})`, form: 'number', text };
    }
    case 'DATE':
      return { type: 'date', form: 'text', text: value => dateText(wholeOf(value)) };
    case 'TIME':
      return {
        type: `time[${UNITS[unit]}]`,
        form: 'text',
        text: it => timeText(wholeOf(it), unit)
      };
    case 'TIMESTAMP':
      return timestamp(unit, logical?.type !== 'TIMESTAMP' || logical.isAdjustedToUTC);
    case 'FLOAT16':
      return float(16, value => halfOf(bytesOf(value).readUInt16LE()));
    case 'UUID': {
      const text = (value: unknown) =>
        bytesOf(value)
          .toString('hex')
          .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
      return { type: 'uuid', form: 'text', text };
    }
    case 'INTERVAL': {
      const text = (value: unknown) => {
        const [months, days, ms] = [0, 4, 8].map(at => bytesOf(value).readUInt32LE(at));
        return `P${months}M${days}DT${ms / 1000}S`;
      };
      return { type: 'interval', form: 'text', text };
    }
    case 'NULL':
      return { type: 'null', form: 'other', text: () => 'null' };
    case 'JSON':
      return { type: 'json', form: 'other', text: value => binaryText(value, true) };
  }
  switch (type) {
    case 'BOOLEAN':
      return { type: 'bool', form: 'other', text: String };
    case 'FLOAT':
    case 'DOUBLE':
      return float(type === 'FLOAT' ? 32 : 64);
    case 'INT96':
      return timestamp('NANOS', false, value => {
        const [day, nanos] = [wholeOf(value) >> 64n, BigInt.asUintN(64, wholeOf(value))];
        return (day - UNIX_JULIAN_DAY) * 86_400_000_000_000n + nanos;
      });
    case 'INT32':
    case 'INT64': {
      const stored = type === 'INT32' ? 32 : 64;
      const isInteger = logical?.type === 'INTEGER';
      const bits = isInteger ? logical.bitWidth : (converted.split('_')[1] ?? stored);
      const isSigned = isInteger ? logical.isSigned : !converted.startsWith('UINT');
      const text = (it: unknown) =>
        `${isSigned ? wholeOf(it) : BigInt.asUintN(stored, wholeOf(it))}`;
      return { type: `${isSigned ? '' : 'u'}int${bits}`, form: 'number', text };
    }
    default: {
      const isText = ['STRING', 'UTF8', 'ENUM'].includes(kind);
      return {
        type: isText ? 'string' : 'binary',
        form: 'text',
        text: it => binaryText(it, isText)
      };
    }
  }
}
