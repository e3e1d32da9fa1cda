import * as z from 'zod';
import { Inventory } from '../../contract/packages';
import { statOrNull } from '../bundle/disk';
import { bundledFile, type IHost } from '../host/host';
import type { IInterpreter } from '../host/kernels';
import { Note } from './notes';
import { askPython } from './python';

const Taken = z.object({ stamp: z.string(), inventory: Inventory });
const SETTING_THE_PATH = ['PATH', 'HOME', 'PYTHONPATH', 'PYTHONUSERBASE', 'PYTHONNOUSERSITE'];
/** A folder's time may not show a change that comes this soon after another. */
const SETTLED_MS = 2000;

/** Those that are not on disk yet: planning writes nothing. */
const unsaved = new Map<string, z.infer<typeof Taken>>();

export interface ITakenInventory {
  inventory: Inventory;
  /** Spare later commands the question. */
  save(): Promise<void>;
}

/** What the kernel has installed. Python is asked only if one of its folders has changed. */
export async function takeInventory(
  host: IHost,
  interpreter: IInterpreter
): Promise<ITakenInventory> {
  const zipapp = bundledFile(host, 'analysis.pyz');
  const variables = SETTING_THE_PATH.map(name => interpreter.env[name]);
  const note = new Note(host, Taken, ['inventory', interpreter.command, variables]);
  const save = async () => {
    const fresh = unsaved.get(note.file);
    unsaved.delete(note.file);
    await (fresh && note.write(fresh));
  };
  const timesOf = ({ watched }: Inventory) =>
    [zipapp, ...watched].map(folder => statOrNull(folder)?.mtimeMs ?? 0);
  const taken = unsaved.get(note.file) ?? (await note.read());
  if (taken && taken.stamp === timesOf(taken.inventory).join()) {
    return { inventory: taken.inventory, save };
  }
  const began = Date.now();
  const inventory = await askPython<Inventory>(interpreter, zipapp, 'installed');
  const times = timesOf(inventory);
  if (times.every(time => time < began - SETTLED_MS)) {
    unsaved.set(note.file, { stamp: times.join(), inventory });
  }
  return { inventory, save };
}
