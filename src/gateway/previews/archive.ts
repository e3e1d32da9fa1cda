import * as z from 'zod';
import type { FactName, Part } from '../../contract/previews';
import type { PreviewDraft } from '../../core/previews/draft';
import { parseJson } from '../../core/previews/json-text';
import { listing } from '../../core/previews/limits';
import { KIB, MIB, type Reader } from './content';
import { npyHeader, shapeText } from './npy';
import { type IZipEntry, zipDirectory } from './zip';

const MOST_ARRAYS = 100;

const KerasLayer = z.object({
  class_name: z.string(),
  config: z.looseObject({ name: z.string().catch('') })
});
const KerasModel = z.object({
  class_name: z.string(),
  config: z.object({ layers: z.array(KerasLayer).catch([]) })
});
const KerasMetadata = z.object({ keras_version: z.string() });
const TELLING_SETTINGS = [
  'batch_shape',
  'units',
  'filters',
  'kernel_size',
  'output_dim',
  'rate',
  'activation'
];

async function arrays(entries: IZipEntry[], count: number): Promise<PreviewDraft> {
  const rows: string[][] = [];
  for (const entry of entries.slice(0, MOST_ARRAYS)) {
    const { dtype, shape } = npyHeader(await entry.start(16 * KIB));
    rows.push([entry.name.replace(/\.npy$/, ''), dtype, shapeText(shape)]);
  }
  const parts: Part[] = [
    { kind: 'facts', facts: [['format', 'NumPy']] },
    { kind: 'table', topic: 'contents', table: listing(['name', 'dtype', 'shape'], rows, count) }
  ];
  return { kind: 'summary', format: 'npz', parts };
}

async function keras(
  config: IZipEntry,
  metadata: IZipEntry,
  contents: Part
): Promise<PreviewDraft> {
  const json = async (entry: IZipEntry) => parseJson((await entry.start(4 * MIB)).toString());
  const model = KerasModel.safeParse(await json(config)).data;
  const version = KerasMetadata.safeParse(await json(metadata)).data?.keras_version;
  const rows = (model?.config.layers ?? []).map(({ class_name, config }) => [
    config.name,
    class_name,
    TELLING_SETTINGS.filter(name => name in config)
      .map(name => `${name}=${JSON.stringify(config[name])}`)
      .join(', ')
  ]);
  const facts: [FactName, string][] = [
    ['format', 'Keras'],
    ['version', version ?? ''],
    ['class', model?.class_name ?? ''],
    ['layers', `${rows.length || ''}`]
  ];
  const layers = listing(['name', 'class', 'settings'], rows);
  const parts: Part[] = [
    { kind: 'facts', facts: facts.filter(([, value]) => value) },
    rows.length ? { kind: 'table', topic: 'layers', table: layers } : contents
  ];
  return { kind: 'summary', format: 'keras', parts };
}

/** What the directory of a zip file tells, for NumPy's, PyTorch's and Keras's files too. */
export async function archivePreview(file: Reader): Promise<PreviewDraft> {
  const { entries, count } = await zipDirectory(file);
  const named = (pattern: RegExp) => entries.find(({ name }) => pattern.test(name));
  const rows = entries.map(({ name, size }) => [name, `${size}`]);
  const contents: Part = {
    kind: 'table',
    topic: 'contents',
    table: listing(['name', 'bytes'], rows, count)
  };
  if (entries.length && entries.every(({ name }) => name.endsWith('.npy'))) {
    return arrays(entries, count);
  }
  const [config, metadata] = [named(/^config\.json$/), named(/^metadata\.json$/)];
  if (config && metadata && named(/^model\.weights\./)) {
    return keras(config, metadata, contents);
  }
  if (named(/^[^/]+\/data\.pkl$/)) {
    const isScript = named(/^[^/]+\/constants\.pkl$/);
    return {
      kind: 'summary',
      format: isScript ? 'torchscript' : 'torch',
      parts: [
        { kind: 'facts', facts: [['format', isScript ? 'TorchScript' : 'PyTorch']] },
        contents
      ],
      notes: ['The names and shapes of its tensors are in a pickle, which a preview never opens.']
    };
  }
  return { kind: 'summary', parts: [{ kind: 'facts', facts: [['format', 'Zip']] }, contents] };
}
