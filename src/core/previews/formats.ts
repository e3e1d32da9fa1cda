import type { FileFormat } from '../../contract/previews';

const EXTENSIONS: Record<FileFormat, string[]> = {
  delimited: ['csv', 'tsv', 'tab', 'psv'],
  parquet: ['parquet', 'pq'],
  arrow: ['feather', 'arrow'],
  json: ['json', 'geojson', 'ipynb'],
  jsonl: ['jsonl', 'ndjson'],
  text: ['txt', 'log', 'md', 'markdown', 'html', 'htm', 'svg', 'yaml', 'yml', 'py'],
  image: ['png', 'jpg', 'jpeg', 'gif', 'webp', 'bmp'],
  npy: ['npy'],
  npz: ['npz'],
  pickle: ['pkl', 'pickle'],
  joblib: ['joblib'],
  torch: ['pt', 'pth'],
  torchscript: [],
  keras: ['keras'],
  'keras-hdf5': [],
  safetensors: ['safetensors']
};

/** A file's name without its folders and a final `.gz`. The extension is in lower case. */
export function partsOfName(name: string): { stem: string; extension: string } {
  const base = name.slice(name.lastIndexOf('/') + 1).replace(/\.gz$/i, '');
  const [, stem = base, extension = ''] = /^(.+)\.([a-z][a-z0-9]*)$/is.exec(base) ?? [];
  return { stem, extension: extension.toLowerCase() };
}

export function formatByName(name: string): FileFormat | null {
  const { extension } = partsOfName(name);
  const formats = Object.keys(EXTENSIONS) as FileFormat[];
  return formats.find(format => EXTENSIONS[format].includes(extension)) ?? null;
}
