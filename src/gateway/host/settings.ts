import { readFile } from 'node:fs/promises';
import path from 'node:path';
import JSON5 from 'json5';
import { messageOf, parseOrRefuse, SlipwayError } from '../../contract/errors';
import { PLUGIN_ID, Settings } from '../../contract/settings';
import { decodeText, unlessMissing } from '../io/files';
import type { IHost } from './host';

export function userSettingsFile(host: IHost): string {
  return path.join(host.userSettings, `${PLUGIN_ID.replace(':', '/')}.jupyterlab-settings`);
}

/** Read JupyterLab's own files, so that the command line sees what the Settings editor shows. */
export async function readSettings(host: IHost): Promise<Settings> {
  const [overrides, overrides5, user] = await Promise.all([
    readObject(path.join(host.appSettings, 'overrides.json')),
    readObject(path.join(host.appSettings, 'overrides.json5')),
    readObject(userSettingsFile(host))
  ]);
  return parseOrRefuse(
    Settings,
    { ...(overrides[PLUGIN_ID] as object), ...(overrides5[PLUGIN_ID] as object), ...user },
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
