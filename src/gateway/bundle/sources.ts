import { readFile } from 'node:fs/promises';
import { hasSecretName } from '../../core/bundle/secrets';
import { readNotebook } from '../../core/notebook/read';
import { runnableCells } from '../../core/plan/steps';
import { decodeText } from '../io/files';
import { type IStampedFile, statOrNull } from './disk';

const LARGEST_MODULE_BYTES = 1 << 20;
const LARGEST_TEXT_BYTES = 65_535;
const NAMES_OTHER_FILES = /(\.(ya?ml|json|toml|ini|cfg|conf|sh|txt)|\/[Mm]akefile)$/;

/** What in a bundled file may name other files: its Python code, or its text. */
export async function readSource({
  path,
  size
}: Pick<IStampedFile, 'path' | 'size'>): Promise<{ code?: string[]; text?: string }> {
  const read = async () => decodeText(await readFile(path));
  if (path.endsWith('.ipynb')) {
    return { code: cellsOf(await read()) };
  }
  if (/\.i?py$/.test(path)) {
    return size <= LARGEST_MODULE_BYTES ? { code: [await read()] } : {};
  }
  return NAMES_OTHER_FILES.test(path) && size <= LARGEST_TEXT_BYTES ? { text: await read() } : {};
}

/** Of a file that is mounted rather than bundled. One that cannot be read says nothing. */
export async function readInPlace(path: string): ReturnType<typeof readSource> {
  const size = statOrNull(path)?.size;
  return size === undefined || hasSecretName(path)
    ? {}
    : readSource({ path, size }).catch(() => ({}));
}

/** The text of a held file that may name others, or nothing. */
export async function readSettings(path: string): Promise<string> {
  const isSettings = NAMES_OTHER_FILES.test(path) || /\.env([.-]\w+)?$/.test(path);
  const size = (isSettings && statOrNull(path)?.size) || Infinity;
  return size <= LARGEST_TEXT_BYTES ? readFile(path).then(decodeText, () => '') : '';
}

function cellsOf(text: string): string[] {
  try {
    const notebook = readNotebook(text, '');
    return runnableCells(notebook).map(index => notebook.cells[index].source);
  } catch {
    return []; // `%run` will say what is wrong with it
  }
}
