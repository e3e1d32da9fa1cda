import { readFile } from 'node:fs/promises';
import path from 'node:path';
import JSON5 from 'json5';
import { messageOf, parseOrRefuse, SlipwayError } from '../../contract/errors';
import { Settings } from '../../contract/settings';
import { decodeText, unlessMissing } from '../io/files';
import type { IHost } from './host';

const PLUGIN = 'jupyterlab-slipway:plugin';

/** Read JupyterLab's own files, so that the command line sees what the Settings editor shows. */
export async function readSettings(host: IHost): Promise<Settings> {
  const userFile = path.join(host.userSettings, `${PLUGIN.replace(':', '/')}.jupyterlab-settings`);
  const [overrides, overrides5, user] = await Promise.all([
    readObject(path.join(host.appSettings, 'overrides.json')),
    readObject(path.join(host.appSettings, 'overrides.json5')),
    readObject(userFile)
  ]);
  return parseOrRefuse(
    Settings,
    { ...(overrides[PLUGIN] as object), ...(overrides5[PLUGIN] as object), ...user },
    fault => `Slipway's settings are not valid (${fault}); correct them in the Settings editor.`
  );
}

async function readObject(file: string): Promise<Record<string, unknown>> {
  try {
    const bytes = await unlessMissing(readFile(file));
    return JSON5.parse((bytes && decodeText(bytes).trim()) || '{}') ?? {};
  } catch (error) {
    throw new SlipwayError(
      'invalid',
      `${file} cannot be read (${messageOf(error)}); correct or delete it.`
    );
  }
}
