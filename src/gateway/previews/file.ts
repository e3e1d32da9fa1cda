import type { FileFormat } from '../../contract/previews';
import type { PreviewDraft } from '../../core/previews/draft';
import { formatByName } from '../../core/previews/formats';
import { archivePreview } from './archive';
import { gunzipped, type IContent, KIB, type Reader } from './content';
import { decode } from './decode';
import { imagePreview } from './image';
import { npyPreview } from './npy';
import { parquetPreview } from './parquet/table';
import { safetensorsPreview } from './safetensors';
import { signatureOf } from './signatures';
import type { IPreviewSubject } from './subject';
import { textualPreview } from './textual';
import { Unreadable } from './unreadable';

/** Files of these formats always begin with a signature, or are text. */
const RECOGNISABLE: (FileFormat | null)[] = [
  'delimited',
  'json',
  'jsonl',
  'parquet',
  'image',
  'npy',
  'npz',
  'keras',
  'safetensors'
];
const TEXTUAL: (FileFormat | null)[] = ['delimited', 'json', 'jsonl', 'text', null];

function none(what: string, format: FileFormat | null = null): PreviewDraft {
  const fix = format ? 'load it into a notebook' : 'save it to open it';
  return { kind: 'none', format, reason: `${what} has no preview; ${fix}.` };
}

function pickled(format: FileFormat): PreviewDraft {
  const reason =
    'It is a pickle, which can run code when it is read; load it into a notebook if you trust it.';
  return { kind: 'none', format, reason };
}

/** `file` is null inside a gzip file, where there is no seeking. */
async function contentPreview(
  subject: IPreviewSubject,
  content: IContent,
  file: Reader | null
): Promise<PreviewDraft> {
  const start = await content.start(64 * KIB);
  const named = formatByName(subject.name);
  const signature = signatureOf(start.data);
  if (!start.data.length) {
    return { kind: 'none', reason: 'The file is empty.' };
  }
  switch (signature) {
    case null:
      break;
    case 'gzip':
      return file
        ? { ...(await contentPreview(subject, gunzipped(file), null)), isGzipped: true }
        : none('A file that is compressed twice');
    case 'parquet':
      return file ? parquetPreview(file) : none('A Parquet file inside gzip', 'parquet');
    case 'zip':
      return file ? archivePreview(file) : none('An archive inside gzip');
    case 'safetensors':
      return file ? safetensorsPreview(file) : none('A safetensors file inside gzip');
    case 'npy':
      return npyPreview(start.data, file);
    case 'arrow':
      return none('An Arrow file', 'arrow');
    case 'torch':
      return pickled('torch');
    case 'pickle':
      return pickled(
        named === 'joblib' || start.data.includes('joblib.numpy_pickle') ? 'joblib' : 'pickle'
      );
    case 'hdf5':
      return none(
        'An HDF5 file',
        file && start.data.includes('model_config') ? 'keras-hdf5' : null
      );
    case 'pdf':
      return none('A PDF file');
    case 'compressed':
      return named === 'joblib' || named === 'pickle'
        ? pickled('joblib')
        : none('This kind of compression');
    default:
      return imagePreview(content, signature);
  }
  if (named === 'pickle' || named === 'joblib') {
    // The oldest protocols have no signature, and joblib reads those as well as its own zlib.
    return pickled(start.data[0] === 0x78 ? 'joblib' : named);
  }
  const text = decode(start);
  if (text && (TEXTUAL.includes(named) || !RECOGNISABLE.includes(named))) {
    return textualPreview(subject, content, text);
  }
  if (RECOGNISABLE.includes(named)) {
    const isWide = /^([^\0]\0){4}|^(\0[^\0]){4}/.test(start.data.toString('latin1', 0, 8));
    throw new Unreadable(
      isWide
        ? 'it looks like UTF-16 without a byte-order mark'
        : 'it does not hold what its name says'
    );
  }
  return none('This format');
}

export function filePreview(subject: IPreviewSubject, file: Reader): Promise<PreviewDraft> {
  return contentPreview(subject, file, file);
}
