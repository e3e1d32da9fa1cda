import type { ArtifactKind, Item, ItemFilter } from '../../contract/artifacts';
import { MODEL_NAME } from '../pipelines/ports';
import { describeValues } from '../plan/parameters';
import { hasWords } from '../search';
import { mayBeModel } from '../serving/formats';

export function item(fields: Pick<Item, 'id' | 'kind' | 'name'> & Partial<Item>): Item {
  const { id, kind, name } = fields;
  const whose = { run: null, step: null, burst: null, time: null, state: null, reusedFrom: null };
  const content = { type: null, uri: null, size: null, sha256: null, metrics: {} };
  const first = { id, kind, name };
  return { ...first, ...whose, ...content, isPinned: false, problem: null, ...fields };
}

const FILE_KINDS: [ArtifactKind, RegExp][] = [
  ['notebook', /\.ipynb$/],
  ['metrics', /(^|[/_-])metrics\.json$/],
  [
    'model',
    /\.(pt|pth|ckpt|keras|onnx|safetensors|joblib|pb|ubj|cbm|gguf|tflite|skops|mar|bst|pmml)$/
  ],
  // These formats hold data as often as models.
  ['model', /(model|clf|weights|checkpoint)[^/]*\.(pkl|pickle|h5|hdf5|bin)$/],
  [
    'dataset',
    /\.(csv|tsv|parquet|pq|feather|arrow|orc|avro|jsonl|ndjson|npy|npz|xlsx?|h5|hdf5|tfrecords?|sqlite|db)(\.(gz|bz2|xz|zst|zip))?$/
  ]
];

export function kindOfFile(name: string): ArtifactKind {
  return FILE_KINDS.find(([, pattern]) => pattern.test(name.toLowerCase()))?.[0] ?? 'file';
}

const DATA_CLASS =
  /\.(\w*DataFrame|Series|ndarray|Table|\w*Dataset(Dict)?|\w*Tensor|DataArray|cs[rc]_\w+)$/;
const MODEL_CLASS =
  /^(sklearn|keras|tf_keras|xgboost|lightgbm|catboost|statsmodels|transformers|torch\.nn|torchvision\.models)\./;
const FIGURE_CLASS = /^(matplotlib|plotly|altair|PIL)\./;

/** `isTicked` is false for one that was kept unasked, which only a fitted model is. */
export function kindOfVariable(name: string, type: string, isTicked: boolean): ArtifactKind {
  if (isTicked && DATA_CLASS.test(type)) {
    return 'dataset';
  }
  const isNamedSo = MODEL_NAME.test(name) && !type.startsWith('builtins.');
  const isModel = MODEL_CLASS.test(type) || (isNamedSo && !FIGURE_CLASS.test(type));
  return !isTicked || isModel ? 'model' : 'value';
}

export function kindOfForeign(type: string): ArtifactKind {
  const [, found] = /(Dataset|Model|Metrics)$/.exec(type) ?? [];
  return found ? (found.toLowerCase() as ArtifactKind) : 'file';
}

/** A row that only says what is wrong passes any filter by kind, since its kinds are unknown. */
export function matches(one: Item, { kind, notebook, search }: ItemFilter): boolean {
  const isOfKind = kind ? one.kind === kind : one.kind !== 'execution';
  const isOfNotebook = !notebook || one.run?.source === notebook;
  return (
    (isOfKind || one.problem !== null) && isOfNotebook && (!search || hasWords(textOf(one), search))
  );
}

function textOf({ name, kind, step, type, burst, state, run, metrics }: Item): string {
  const ofRun = run ? [run.id, run.name, describeValues(run.parameters)] : [];
  return [name, kind, step, type, burst, state, ...ofRun, ...Object.keys(metrics)].join('\n');
}

/** The name under which it is saved. It has no folder, whatever a record says. */
export function fileNameOf({ name, kind, type, run }: Item, file = ''): string {
  const last = (file || name).split('/').findLast(part => !/^\.*$/.test(part)) ?? 'artifact';
  const base = last.replace(/[\p{Cc}\\]/gu, '_');
  return isVariable({ type, run })
    ? `${base}.pkl`
    : kind === 'metrics' && !file && !base.includes('.')
      ? `${base}.json`
      : base;
}

/** Whether its bytes are a pickle of a notebook's variable. */
export function isVariable({ type, run }: Pick<Item, 'type' | 'run'>): boolean {
  return type !== null && !run?.isForeign;
}

/** Whether Deploy is worth offering for it. */
export function isDeployable({ kind, name }: Item): boolean {
  return kind === 'model' || (kind === 'file' && mayBeModel(name));
}
