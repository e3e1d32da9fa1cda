import * as z from 'zod';
import { Problem } from './errors';
import { Count, Nothing, operation, RequestId, Switch } from './operation';
import { GitState } from './plan';
import { ArtifactPreview } from './previews';
import { Place, RunId } from './records';
import { StepState, TargetName } from './runs';

export const ArtifactKind = z.enum(['dataset', 'model', 'metrics', 'file', 'notebook', 'value']);
export type ArtifactKind = z.infer<typeof ArtifactKind>;

export const ItemKind = z.enum([...ArtifactKind.options, 'execution', 'endpoint']);
export type ItemKind = z.infer<typeof ItemKind>;

export const ItemRun = z.object({
  /** Slipway's id, or for a foreign run that of Pipelines. */
  id: z.string(),
  name: z.string(),
  /** Only ML Metadata has a record of it. */
  isForeign: z.boolean(),
  /** The notebook's absolute path when it was submitted. */
  source: z.string().nullable(),
  place: Place.nullable(),
  created: z.int(),
  /** Those that replace defaults, as JSON text. */
  parameters: z.record(z.string(), z.string())
});
export type ItemRun = z.infer<typeof ItemRun>;

/** An artifact or an execution, from any source: a row of a list, and a node of a lineage. */
export const Item = z.object({
  id: z.string(),
  kind: ItemKind,
  name: z.string(),
  /** Null for a file that was there before the runs that read it. */
  run: ItemRun.nullable(),
  step: z.string().nullable(),
  /** The burst target that its step ran on. */
  burst: z.string().nullable(),
  time: z.int().nullable(),
  /** An execution's. An artifact has that of its step only where that did not succeed. */
  state: StepState.nullable(),
  /** The run that did the work, where its own did not. */
  reusedFrom: z.string().nullable(),
  /** A variable's class, or a type of Pipelines such as `system.Model`. */
  type: z.string().nullable(),
  uri: z.string().nullable(),
  size: z.int().nullable(),
  sha256: z.string().nullable(),
  metrics: z.record(z.string(), z.number()),
  isPinned: z.boolean(),
  /** What is wrong with this one alone. */
  problem: z.string().nullable()
});
export type Item = z.infer<typeof Item>;

export const ItemFilter = z.object({
  /** Without it, artifacts of every kind. */
  kind: ItemKind.optional(),
  run: z.string().trim().optional(),
  /** Its path, absolute or under the server's root. */
  notebook: z.string().optional(),
  search: z.string().default(''),
  pinned: Switch
});
export type ItemFilter = z.infer<typeof ItemFilter>;

export const ItemPage = z.object({
  /** Those of the newest run first. A search may fill a page only in part, and still have a `next`. */
  items: z.array(Item),
  next: z.string().nullable(),
  /** Of sources that could not be read. */
  problems: z.array(Problem)
});
export type ItemPage = z.infer<typeof ItemPage>;

export const Direction = z.enum(['upstream', 'downstream']);
export type Direction = z.infer<typeof Direction>;

export const Lineage = z.object({
  /** `more` names the sides on which a node has neighbours that were left out. */
  nodes: z.array(Item.extend({ more: z.array(Direction) })),
  /** With the flow of data. `label` names the variables that passed, or a file's name where it was read. */
  edges: z.array(
    z.object({ from: z.string(), to: z.string(), label: z.string(), isReuse: z.boolean() })
  ),
  problems: z.array(Problem)
});
export type Lineage = z.infer<typeof Lineage>;
export type LineageNode = Lineage['nodes'][number];
export type LineageEdge = Lineage['edges'][number];

export const CodeCell = z.object({
  index: z.int(),
  id: z.string(),
  source: z.string(),
  /** Null for one that every step runs first. */
  step: z.string().nullable()
});
export type CodeCell = z.infer<typeof CodeCell>;

/** What made an item. A field is null where it was not recorded. */
export const Origin = z.object({
  /** The execution that did the work. */
  execution: Item,
  /** The notebook's path under the server's root, or null if it lies elsewhere. */
  path: z.string().nullable(),
  cells: z.array(CodeCell),
  /** The `index` of the cell whose text shows that it made the artifact; else of the step's first. */
  cell: z.int().nullable(),
  /** As JSON text. */
  parameters: z.record(z.string(), z.string()),
  image: z.string().nullable(),
  python: z.string().nullable(),
  packages: z.record(z.string(), z.string()).nullable(),
  git: GitState.nullable(),
  /** `hash` is a file's SHA-256, or a variable's version. */
  inputs: z.array(
    z.object({ name: z.string(), from: z.string().nullable(), hash: z.string().nullable() })
  ),
  unlistedInputs: z.int()
});
export type Origin = z.infer<typeof Origin>;

export const RunCode = z.object({
  cells: z.array(CodeCell),
  /** The hashes of its bundled files, by name. */
  files: z.record(z.string(), z.string())
});
export type RunCode = z.infer<typeof RunCode>;

export const Saving = z.object({
  done: z.int(),
  total: z.int(),
  /** Under the server's root. Set once all is there. */
  path: z.string().nullable()
});
export type Saving = z.infer<typeof Saving>;

const Share = z.object({ bytes: z.int(), runs: z.int() });

/** A store's space, by what holds it. Bytes that several hold count for the first. */
export const Space = z.object({
  store: z.string(),
  pinned: Share,
  /** For schedules, exported pipelines, served models, active runs and what was written or reused within a day. */
  needed: Share,
  kept: Share,
  removable: Share,
  /** Why less is removable than might be. */
  notes: z.array(z.string())
});
export type Space = z.infer<typeof Space>;

export const OneItem = z.object({ id: z.string().regex(/^[\w.-]+$/, 'not the id of an artifact') });
/** `file` names one of a folder's. */
export const OneFile = OneItem.extend({ file: z.string().optional() });
const Cleaning = z.object({
  target: TargetName.default('local'),
  /** Runs that ended more days ago than this go too. Without it, every run is kept. */
  days: Count.min(1).optional()
});

export const artifactOperations = {
  artifacts: operation(
    'GET',
    'artifacts',
    ItemFilter.extend({ limit: Count.min(1).max(1000).default(50), cursor: z.string().optional() }),
    ItemPage
  ),
  artifact: operation('GET', 'artifacts/:id', OneItem, Item),
  /** What it holds: one file without a name, or a folder's files. */
  artifactFiles: operation(
    'GET',
    'artifacts/:id/files',
    OneItem,
    z.object({ files: z.array(z.object({ name: z.string(), size: z.int() })), unlisted: z.int() })
  ),
  preview: operation('GET', 'artifacts/:id/preview', OneFile, ArtifactPreview),
  origin: operation(
    'GET',
    'artifacts/:id/origin',
    OneItem,
    z.object({ origin: Origin.nullable() })
  ),
  /** Without `expand`, all that is upstream and downstream. With it, the neighbours on that side. */
  lineage: operation(
    'GET',
    'artifacts/:id/lineage',
    OneItem.extend({ expand: Direction.optional() }),
    Lineage
  ),
  pin: operation('POST', 'artifacts/:id/pin', OneItem, Nothing),
  unpin: operation('DELETE', 'artifacts/:id/pin', OneItem, Nothing),
  /** Begins to copy it into a folder, under a name that is free. `saving` follows that. */
  saveArtifact: operation(
    'POST',
    'artifacts/:id/save',
    OneFile.extend({ folder: z.string(), requestId: RequestId }),
    Saving
  ),
  saving: operation('GET', 'savings/:requestId', z.object({ requestId: RequestId }), Saving),
  stopSaving: operation(
    'DELETE',
    'savings/:requestId',
    z.object({ requestId: RequestId }),
    Nothing
  ),
  runCode: operation('GET', 'runs/:id/code', z.object({ id: RunId }), RunCode),
  space: operation('GET', 'store/space', Cleaning, Space),
  clean: operation('POST', 'store/clean', Cleaning, Share.extend({ notes: z.array(z.string()) }))
};
