import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Input } from '../../contract/operations';
import { listed, notebookName } from '../../core/format';
import type { IHost } from '../host/host';
import { resolveUnderRoot, systemCause, writeAtomically } from '../io/files';
import { FolderStore } from '../stores/folder';

const FOLDER = 'slipway-examples';

/** Returns the notebook's path under the server's root. */
export async function copyExample(
  host: IHost,
  root: string,
  { name, folder }: Input<'copyExample'>
): Promise<string> {
  const shipped = path.join(host.bundled, 'examples');
  const files = await new FolderStore(shipped).list('');
  if (!files.includes(`${name}.ipynb`)) {
    const names = files.filter(file => file.endsWith('.ipynb')).map(notebookName);
    throw new SlipwayError('not-found', `There is no example "${name}"; choose ${listed(names)}.`);
  }
  // Opening an example takes the file browser there, and so the launcher too.
  const home = path.posix.basename(folder) === FOLDER ? folder : path.posix.join(folder, FOLDER);
  for (const file of files) {
    const copy = await resolveUnderRoot(root, path.posix.join(home, file));
    await writeAtomically(copy, await readFile(path.join(shipped, file)), { once: true }).catch(
      (error: unknown) => {
        throw new SlipwayError(
          'invalid',
          `The examples cannot be copied to ${home} (${systemCause(error)}); go to a folder that you may write to.`
        );
      }
    );
  }
  return path.posix.join(home, `${name}.ipynb`);
}
