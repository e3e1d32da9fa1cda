import * as z from 'zod';
import type { Part } from '../../contract/previews';
import type { PreviewDraft } from '../../core/previews/draft';
import { listing, shortened } from '../../core/previews/limits';
import { MIB, type Reader } from './content';
import { shapeText } from './npy';
import { Unreadable } from './unreadable';

const Tensors = z.record(
  z.string(),
  z.object({
    dtype: z.string(),
    shape: z.array(z.int()),
    data_offsets: z.tuple([z.int(), z.int()])
  })
);
const Metadata = z.record(z.string(), z.string()).catch({});

export async function safetensorsPreview(file: Reader): Promise<PreviewDraft> {
  const format = 'safetensors';
  const dataStart = 8 + (await file.read(0, 8)).readUInt32LE();
  if (dataStart > 8 * MIB && dataStart <= file.size) {
    return { kind: 'none', format, reason: 'Its list of tensors is too long for a preview.' };
  }
  const { __metadata__, ...header } = JSON.parse((await file.read(8, dataStart)).toString());
  const tensors = Object.entries(Tensors.safeParse(header).data ?? {});
  if (tensors.length < Object.keys(header).length) {
    throw new Unreadable('its header is not a list of tensors');
  }
  if (tensors.some(([, { data_offsets }]) => dataStart + data_offsets[1] > file.size)) {
    throw new Unreadable('it ends before its last tensor');
  }
  const sizes = tensors.map(([, { shape }]) => shape.reduce((a, b) => a * b, 1));
  const rows = tensors.map(([name, it], at) => [
    name,
    it.dtype,
    shapeText(it.shape),
    `${sizes[at]}`
  ]);
  const pairs = Object.entries(Metadata.parse(__metadata__))
    .slice(0, 100)
    .map(([name, value]): [string, string] => [shortened(name), shortened(value)]);
  const parts: Part[] = [
    {
      kind: 'facts',
      facts: [
        ['format', format],
        ['tensors', `${tensors.length}`],
        ['parameters', `${sizes.reduce((a, b) => a + b, 0)}`]
      ]
    },
    ...(pairs.length ? [{ kind: 'pairs', topic: 'metadata', pairs } as const] : []),
    {
      kind: 'table',
      topic: 'tensors',
      table: listing(['name', 'dtype', 'shape', 'parameters'], rows)
    }
  ];
  return { kind: 'summary', format, parts };
}
