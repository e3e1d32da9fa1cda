import * as z from 'zod';

/** What a file turned out to hold, whatever its name says. */
export const FileFormat = z.enum([
  'delimited',
  'parquet',
  'arrow',
  'json',
  'jsonl',
  'text',
  'image',
  'npy',
  'npz',
  'pickle',
  'joblib',
  'torch',
  'torchscript',
  'keras',
  'keras-hdf5',
  'safetensors'
]);
export type FileFormat = z.infer<typeof FileFormat>;

export const Encoding = z.enum(['utf-8', 'utf-16le', 'utf-16be', 'windows-1252']);
export type Encoding = z.infer<typeof Encoding>;

/** How a delimited file is written. */
export const Dialect = z.object({
  separator: z.string(),
  decimal: z.enum(['.', ',']),
  thousands: z.string().nullable(),
  /** Rows above the header, blank ones included. */
  skippedRows: z.int(),
  hasHeader: z.boolean(),
  /** A space follows each separator. */
  isPadded: z.boolean(),
  /** Each row but the header ends with a separator. */
  isTrailed: z.boolean(),
  /** The positions of columns that a reader must not take for numbers, such as 1.234 or 007. */
  textColumns: z.array(z.int())
});
export type Dialect = z.infer<typeof Dialect>;

export const Column = z.object({ name: z.string(), type: z.string(), isNumeric: z.boolean() });
export type Column = z.infer<typeof Column>;

/** The start of a table. Values are text, so that nothing rounds them. */
export const Table = z.object({
  columns: z.array(Column),
  rows: z.array(z.array(z.string().nullable())),
  /** Of the whole table. Null where only reading all of it would tell. */
  rowCount: z.number().nullable(),
  columnCount: z.int()
});
export type Table = z.infer<typeof Table>;

export const RocPoint = z.object({
  falsePositiveRate: z.number(),
  truePositiveRate: z.number(),
  threshold: z.number().nullable()
});
export type RocPoint = z.infer<typeof RocPoint>;

/** The headings that the page translates. Any other title is the user's own. */
export const Topic = z.enum(['parameters', 'fitted', 'layers', 'tensors', 'contents', 'metadata']);
export type Topic = z.infer<typeof Topic>;

/** The names of facts that the page translates. */
export const FactName = z.enum([
  'class',
  'format',
  'version',
  'shape',
  'dtype',
  'device',
  'length',
  'layers',
  'parameters',
  'trainable',
  'tensors',
  'trees',
  'rounds',
  'features'
]);
export type FactName = z.infer<typeof FactName>;

const Pairs = z.array(z.tuple([z.string(), z.string()]));
const Titled = z.object({ title: z.string().nullable() });

export const Part = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('facts'), facts: z.array(z.tuple([FactName, z.string()])) }),
  z.object({ kind: z.literal('pairs'), topic: Topic, pairs: Pairs }),
  z.object({ kind: z.literal('table'), topic: Topic.nullable(), table: Table }),
  z.object({ kind: z.literal('scalars'), values: z.array(z.tuple([z.string(), z.number()])) }),
  /** There is an area only under points that span all rates. */
  Titled.extend({ kind: z.literal('roc'), points: z.array(RocPoint), area: z.number().nullable() }),
  /** A row for each true class, and a column for each predicted one. */
  Titled.extend({
    kind: z.literal('matrix'),
    labels: z.array(z.string()),
    counts: z.array(z.array(z.number()))
  }),
  z.object({ kind: z.enum(['text', 'markdown', 'html']), text: z.string() })
]);
export type Part = z.infer<typeof Part>;

export const ImageType = z.enum([
  'image/png',
  'image/jpeg',
  'image/gif',
  'image/webp',
  'image/bmp',
  'image/svg+xml'
]);
export type ImageType = z.infer<typeof ImageType>;

const Common = z.object({
  /** Null for a variable, for metrics without a file, and for an unknown format. */
  format: FileFormat.nullable(),
  isGzipped: z.boolean(),
  /** Null unless it is text. */
  encoding: Encoding.nullable(),
  /** Sentences on what is left out or in doubt. */
  notes: z.array(z.string())
});

/** What the runner writes about a variable that it keeps. */
export const ValueSummary = z.object({
  version: z.literal(1),
  facts: z.record(z.string(), z.string()).default({}),
  table: Table.optional(),
  png: z.base64().optional(),
  parameters: Pairs.optional(),
  fitted: Pairs.optional(),
  layers: Table.optional(),
  values: Table.optional(),
  text: z.string().optional(),
  notes: z.array(z.string()).default([])
});
export type ValueSummary = z.infer<typeof ValueSummary>;

export const ArtifactPreview = z.discriminatedUnion('kind', [
  Common.extend({ kind: z.literal('table'), table: Table, dialect: Dialect.nullable() }),
  Common.extend({ kind: z.literal('image'), mimeType: ImageType, base64: z.string() }),
  /** A notebook's text is its JSON. */
  Common.extend({
    kind: z.enum(['text', 'json', 'markdown', 'html', 'notebook']),
    text: z.string()
  }),
  Common.extend({ kind: z.enum(['metrics', 'summary']), parts: z.array(Part) }),
  Common.extend({ kind: z.literal('none'), reason: z.string() })
]);
export type ArtifactPreview = z.infer<typeof ArtifactPreview>;
