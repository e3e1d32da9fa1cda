import type { ArtifactPreview, Encoding, FileFormat } from '../../contract/previews';
import { formatByName, partsOfName } from './formats';
import { variableName } from './variable-name';

export interface ILoadable {
  /** Relative to the notebook. */
  path: string;
  name: string;
  pythonType: string | null;
  preview: ArtifactPreview | null;
}

interface ILoader {
  imports: string[];
  /** A Python expression. */
  value: string;
}

/** Python reads JSON's escapes. What cannot be seen is escaped too, so that the code is as it looks. */
function literal(text: string): string {
  return JSON.stringify(text).replace(/[\p{C}\p{Zl}\p{Zp}]/gu, character => {
    return `\\U${character.codePointAt(0)!.toString(16).padStart(8, '0')}`;
  });
}

/** Each of these drops a byte-order mark. */
const CODECS: Record<Encoding, string> = {
  'utf-8': 'utf-8-sig',
  'utf-16le': 'utf-16',
  'utf-16be': 'utf-16',
  'windows-1252': 'cp1252'
};

/** The file, and the ways in which a cell can open it. */
class Source {
  readonly path: string;
  readonly isGzipped: boolean;
  readonly encoding: Encoding;

  constructor(readonly file: ILoadable) {
    this.path = literal(file.path);
    this.isGzipped = file.preview?.isGzipped ?? /\.gz$/i.test(file.name);
    this.encoding = file.preview?.encoding ?? 'utf-8';
  }

  /** For a function that takes a path or a binary file. */
  opened(imports: string, call: (file: string) => string): ILoader {
    return this.isGzipped
      ? { imports: ['import gzip', imports], value: call(`gzip.open(${this.path})`) }
      : { imports: [imports], value: call(this.path) };
  }

  bytes(): ILoader {
    const read = `Path(${this.path}).read_bytes()`;
    return this.isGzipped
      ? { imports: ['import gzip', 'from pathlib import Path'], value: `gzip.decompress(${read})` }
      : { imports: ['from pathlib import Path'], value: read };
  }

  text(): ILoader {
    const codec = literal(CODECS[this.encoding]);
    const { imports, value } = this.bytes();
    return this.isGzipped
      ? { imports, value: `${value}.decode(${codec})` }
      : { imports, value: `Path(${this.path}).read_text(encoding=${codec})` };
  }

  pandas(reader: string, options: (string | false | null)[]): ILoader {
    // pandas goes by the extension, which an output of Pipelines lacks.
    const isGzipUnsaid = this.isGzipped && !/\.gz$/i.test(this.file.path);
    const all = [this.path, ...options, isGzipUnsaid && 'compression="gzip"'];
    return {
      imports: ['import pandas as pd'],
      value: `pd.${reader}(${all.filter(Boolean).join(', ')})`
    };
  }
}

function through(module: string, call: (inner: string) => string, inner: ILoader): ILoader {
  return { imports: [`import ${module}`, ...inner.imports], value: call(inner.value) };
}

function delimited(source: Source): ILoader {
  const { preview, name } = source.file;
  const encoding = source.encoding !== 'utf-8' && `encoding=${literal(CODECS[source.encoding])}`;
  if (preview?.kind !== 'table' || !preview.dialect) {
    const isTabbed = ['tsv', 'tab'].includes(partsOfName(name).extension);
    return source.pandas('read_csv', [isTabbed && 'sep="\\t"', encoding]);
  }
  const { separator, decimal, thousands, skippedRows, textColumns, ...layout } = preview.dialect;
  return source.pandas('read_csv', [
    separator !== ',' && `sep=${literal(separator)}`,
    decimal !== '.' && `decimal=${literal(decimal)}`,
    thousands && `thousands=${literal(thousands)}`,
    encoding,
    skippedRows > 0 && `skiprows=${skippedRows}`,
    !layout.hasHeader && 'header=None',
    layout.isPadded && 'skipinitialspace=True',
    layout.isTrailed && 'index_col=False',
    textColumns.length > 0 && `dtype={${textColumns.map(at => `${at}: str`).join(', ')}}`
  ]);
}

function jsonLines(source: Source): ILoader {
  const encoding = `encoding=${literal(CODECS[source.encoding])}`;
  // Left to guess, pandas makes numbers of strings such as "007".
  return source.pandas('read_json', [
    'lines=True',
    'dtype=False',
    'convert_dates=False',
    'precise_float=True',
    encoding
  ]);
}

/** Keras goes by the extension, which an output of Pipelines lacks. */
function keras({ file, path }: Source, extension: string): ILoader {
  const copy = `shutil.copy(${path}, tempfile.mkdtemp() + "/model${extension}")`;
  return file.path.endsWith(extension)
    ? { imports: ['import keras'], value: `keras.models.load_model(${path})` }
    : {
        imports: ['import shutil', 'import tempfile', 'import keras'],
        value: `keras.models.load_model(${copy})`
      };
}

const numpy = (source: Source) => source.opened('import numpy as np', file => `np.load(${file})`);

const LOADERS: Record<FileFormat, (source: Source) => ILoader> = {
  delimited,
  jsonl: jsonLines,
  parquet: source => source.opened('import pandas as pd', file => `pd.read_parquet(${file})`),
  arrow: source => source.opened('import pandas as pd', file => `pd.read_feather(${file})`),
  json: source => through('json', text => `json.loads(${text})`, source.text()),
  text: source => source.text(),
  image: source => source.opened('from PIL import Image', file => `Image.open(${file})`),
  npy: numpy,
  npz: numpy,
  pickle: source => through('pickle', bytes => `pickle.loads(${bytes})`, source.bytes()),
  joblib: ({ path }) => ({ imports: ['import joblib'], value: `joblib.load(${path})` }),
  // A whole model is a pickle, which newer versions of PyTorch refuse unless told.
  torch: source =>
    source.opened(
      'import torch',
      file => `torch.load(${file}, map_location="cpu", weights_only=False)`
    ),
  torchscript: source =>
    source.opened('import torch', file => `torch.jit.load(${file}, map_location="cpu")`),
  keras: source => keras(source, '.keras'),
  'keras-hdf5': source => keras(source, '.h5'),
  safetensors: ({ path }) => ({
    imports: ['from safetensors.torch import load_file'],
    value: `load_file(${path})`
  })
};

/** Plain Python that loads a file into a variable whose name is not among `taken`. */
export function loadingCell(file: ILoadable, taken: string[]): { code: string; variable: string } {
  const { name, pythonType, preview } = file;
  const variable = variableName(name, pythonType !== null, taken);
  const format = pythonType !== null ? 'pickle' : preview ? preview.format : formatByName(name);
  const source = new Source(file);
  const { imports, value } = format
    ? LOADERS[format](source)
    : { imports: ['from pathlib import Path'], value: `Path(${source.path})` };
  return { code: `${imports.join('\n')}\n\n${variable} = ${value}`, variable };
}
