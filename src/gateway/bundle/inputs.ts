import path from 'node:path';
import type { Facts } from '../../contract/facts';
import type { Effects } from '../../contract/flow';
import type { Variables } from '../../core/bundle/variables';
import { PathUses, pathsOf } from '../../core/graph/files';
import { expandHome } from '../io/paths';
import { statOrNull } from './disk';
import { isAbsolute } from './places';

/** `org/model` and `v1.5` are more often the names of things than of files. */
const FILE_NAME = /^[^\n:]*\.\p{L}\w{0,9}$/u;

interface IReading {
  variables: Variables;
  /** The working folders that the code has at some point. */
  folders: string[];
  userHome: string;
}

/** The paths that `own` code reads by name, which are not there and which `all` code does not write. */
export function absentInputs(own: Facts[], all: Facts[], reading: IReading): string[] {
  const { variables, folders, userHome } = reading;
  const exists = (name: string) =>
    folders.some(folder => statOrNull(path.resolve(folder, expandHome(name, userHome))));
  const reads = new Set(own.flatMap(effectsOf).flatMap(effects => effects.readsFiles ?? []));
  const absent = [...reads].flatMap(text => {
    const names = pathsOf(text, variables);
    const isPlain = (name: string) =>
      !name.includes('*') && (isAbsolute(name) || FILE_NAME.test(name));
    // A variable with several values may have the one that exists.
    return names.every(isPlain) && !names.some(exists) ? names : [];
  });
  const written = new PathUses();
  for (const facts of absent.length ? all : []) {
    effectsOf(facts)
      .flatMap(effects => effects.writesFiles ?? [])
      .flatMap(text => pathsOf(text, variables))
      .forEach(name => /[^*/.]/.test(name) && written.add(name, 0));
  }
  return absent.filter(name => written.overlapping(name).length === 0);
}

/** Whether the first cell that touches the file only writes it, so that what it holds now is no input. */
export function isWrittenFirst(name: string, cells: Facts[], variables: Variables): boolean {
  const namesIt = (texts: string[] = []) =>
    texts.some(text => pathsOf(text, variables).includes(name));
  const first = cells
    .map(effectsOf)
    .find(all =>
      all.some(({ readsFiles, writesFiles }) => namesIt(readsFiles) || namesIt(writesFiles))
    );
  return first?.every(({ readsFiles }) => !namesIt(readsFiles)) ?? false;
}

function effectsOf({ flow }: Facts): Effects[] {
  return [...(flow.own ? [flow.own] : []), ...Object.values(flow.definitions ?? {})];
}
