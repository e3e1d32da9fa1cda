import type { Part, Table } from '../../contract/previews';
import type { PreviewDraft } from '../../core/previews/draft';
import { floatText, halfOf } from '../../core/previews/floats';
import type { Reader } from './content';
import { Unreadable } from './unreadable';

const MOST_ROWS = 100;
const MOST_COLUMNS = 50;
const KINDS: Record<string, string> = { f: 'float', i: 'int', u: 'uint', c: 'complex' };

interface INpyHeader {
  /** As the file has it, such as `<f8`. */
  code: string;
  dtype: string;
  shape: number[];
  isByColumn: boolean;
  dataStart: number;
}

export function shapeText(shape: number[]): string {
  return `(${shape.join(', ')}${shape.length === 1 ? ',' : ''})`;
}

export function npyHeader(start: Buffer): INpyHeader {
  const [textStart, length] =
    start[6] === 1 ? [10, start.readUInt16LE(8)] : [12, start.readUInt32LE(8)];
  const text = start.toString('utf8', textStart, textStart + length);
  const code = /'descr': *(?:'([^']*)'|(\[.*\]))/s.exec(text)?.slice(1).find(Boolean);
  const shape = /'shape': *\(([\d, L]*)\)/.exec(text)?.[1];
  if (code === undefined || shape === undefined) {
    throw new Unreadable('its header names no type or shape');
  }
  const [, kind, bytes] = /^[<>|=]([fiuc])(\d+)$/.exec(code) ?? [];
  const other = { '|b1': 'bool', '|O': 'object' }[code] ?? code;
  return {
    code,
    dtype: kind ? `${KINDS[kind]}${Number(bytes) * 8}` : other,
    shape: shape.match(/\d+/g)?.map(Number) ?? [],
    isByColumn: /'fortran_order': *True/.test(text),
    dataStart: textStart + length
  };
}

function valueText(code: string, bytes: Buffer): string {
  const big = code[0] === '>' ? bytes : Buffer.from(bytes).reverse();
  const whole = BigInt(`0x${big.toString('hex')}`);
  switch (code.slice(1)) {
    case 'b1':
      return whole ? 'True' : 'False';
    case 'f2':
      return floatText(halfOf(Number(whole)), 16);
    case 'f4':
      return floatText(big.readFloatBE(), 32);
    case 'f8':
      return floatText(big.readDoubleBE(), 64);
    default:
      return `${code[1] === 'i' ? BigInt.asIntN(bytes.length * 8, whole) : whole}`;
  }
}

/** The top left corner of the array's first matrix. */
async function corner(file: Reader, header: INpyHeader): Promise<Table> {
  const { code, dtype, shape, isByColumn, dataStart } = header;
  const size = Number(code[2]);
  const product = (lengths: number[]) => lengths.reduce((a, b) => a * b, 1);
  const [rowCount = 1, columnCount = 1] = shape.slice(-2);
  const layers = product(shape.slice(0, -2));
  if (dataStart + product(shape) * size > file.size) {
    throw new Unreadable('it ends before its last value');
  }
  const [rowStride, columnStride] = isByColumn ? [layers, layers * rowCount] : [columnCount, 1];
  const columns = Array.from({ length: Math.min(columnCount, MOST_COLUMNS) }, (_, at) => ({
    name: `${at}`,
    type: dtype,
    isNumeric: dtype !== 'bool'
  }));
  const rows: string[][] = [];
  for (let row = 0; row < Math.min(layers && rowCount, MOST_ROWS); row++) {
    rows.push([]);
    for (let column = 0; column < columns.length; column++) {
      const at = dataStart + (row * rowStride + column * columnStride) * size;
      rows[row].push(valueText(code, await file.readAhead(at, at + size)));
    }
  }
  return { columns, rows, rowCount, columnCount };
}

/** `file` is null where it cannot be read at will, and then only the header is shown. */
export async function npyPreview(start: Buffer, file: Reader | null): Promise<PreviewDraft> {
  const header = npyHeader(start);
  const { code, dtype, shape, isByColumn } = header;
  const parts: Part[] = [
    {
      kind: 'facts',
      facts: [
        ['format', 'NumPy'],
        ['shape', shapeText(shape)],
        ['dtype', dtype]
      ]
    }
  ];
  const notes: string[] = [];
  const isScattered = isByColumn && shape.length > 2;
  if (file && !isScattered && /^[<>|=](b1|f[248]|[iu][1248])$/.test(code)) {
    parts.push({ kind: 'table', topic: null, table: await corner(file, header) });
    if (shape.length > 2) {
      notes.push(`The values are those of [${'0, '.repeat(shape.length - 2)}:, :].`);
    }
  }
  return { kind: 'summary', format: 'npy', parts, notes };
}
