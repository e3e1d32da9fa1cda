import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { buffer } from 'node:stream/consumers';
import { messageOf, SlipwayError } from '../../contract/errors';
import { LIMITS, pastLimit } from '../../contract/limits';
import type { Notebook } from '../../contract/notebook';
import { isPipelineFile } from '../../core/elyra/file';
import { readNotebook } from '../../core/notebook/read';
import { otherLanguage } from '../../core/plan/joined';
import { decodeText, errorCode, realLocation, unlessMissing } from '../io/files';
import { isInside } from '../io/paths';
import type { IOutlineRequest } from './request';

export function isScript(file: string): boolean {
  return /\.py$/i.test(file);
}

/** Of a file that has no size, such as a pipe, no more is read than the limit. */
async function readLimited(file: string): Promise<string> {
  // A script is parsed whole, as a cell is.
  const most = isScript(file) ? LIMITS.cellCharacters : LIMITS.documentBytes;
  const status = await stat(file);
  const read = () =>
    status.isFile() ? readFile(file) : buffer(createReadStream(file, { end: most }));
  const bytes = status.size > most ? null : await read();
  if (!bytes || bytes.length > most) {
    const fix = `${isScript(file) ? '' : 'clear its outputs, or '}move its data into a file`;
    throw pastLimit(path.basename(file), most / 1e6, 'MB', fix);
  }
  return decodeText(bytes);
}

/** The file that the user asked for, as it is on the screen or else as it is saved. */
export async function readDocument({ file, notebook }: IOutlineRequest): Promise<unknown> {
  const [kind, extension] = isPipelineFile(file)
    ? ['pipeline', '.pipeline']
    : isScript(file)
      ? ['script', '.py']
      : ['notebook', '.ipynb'];
  try {
    return notebook ?? (await readLimited(file));
  } catch (error) {
    if (error instanceof SlipwayError) {
      throw error;
    }
    throw errorCode(error) === 'ENOENT'
      ? new SlipwayError('not-found', `There is no ${kind} at ${file}; check the path.`)
      : new SlipwayError(
          'invalid',
          `${file} cannot be read (${messageOf(error)}); name a readable ${extension} file.`
        );
  }
}

/** A file that the document names, relative to itself. */
export async function readNamedFile(
  { file, root }: IOutlineRequest,
  name: string
): Promise<{ path: string; text: string }> {
  const target = path.resolve(path.dirname(file), name);
  try {
    if (!isInside(root, target) || !isInside(root, await realLocation(target))) {
      throw new SlipwayError(
        'forbidden',
        `${name} is outside the Jupyter server's root folder; move it inside, or use "jupyter slipway run".`
      );
    }
    if (!(await unlessMissing(stat(target)))?.isFile()) {
      throw new SlipwayError(
        'not-found',
        `There is no file ${name}; restore it, or correct the path, which starts from the folder of ${path.basename(file)}.`
      );
    }
    return { path: target, text: await readLimited(target) };
  } catch (error) {
    throw error instanceof SlipwayError
      ? error
      : new SlipwayError(
          'invalid',
          `${name} cannot be read (${messageOf(error)}); check its name and permissions.`
        );
  }
}

export function readPythonNotebook(text: string, name: string): Notebook {
  const notebook = readNotebook(text, name);
  const language = otherLanguage(notebook);
  if (language) {
    throw new SlipwayError(
      'invalid',
      `${name} is written in ${language}, and only Python notebooks can be steps of a pipeline; run it by itself, or replace it with one in Python.`
    );
  }
  return notebook;
}
