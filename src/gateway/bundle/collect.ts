import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Facts } from '../../contract/facts';
import type { Bundle, HeldFile } from '../../contract/plan';
import { isInside } from '../io/files';
import { statOrNull } from './disk';
import { OutsidePaths } from './outside';
import { expand } from './patterns';
import { type ICode, Search } from './search';
import { type IPickedFile, Selection } from './selection';

/** Code that runs in one working folder. */
export interface IProgram extends ICode {
  /** Names and patterns, relative to its folder, that it declares. Ignore rules do not hold them back. */
  needs: string[];
}

export interface ICollectRequest {
  /** The notebook or pipeline. Files are named relative to it. */
  document: string;
  root: string;
  programs: IProgram[];
  /** Folders that imports may come from, as those of editable packages do. */
  importPaths: string[];
  include: string[];
  exclude: string[];
  /** The host's `home`, for its cache. */
  stateFolder?: string;
}

export interface ICollected extends Omit<Bundle, 'version' | 'files'> {
  files: IPickedFile[];
  held: HeldFile[];
  /** What was learned of each cell, and of each module, script and notebook that was opened. */
  facts: { file: string; facts: Facts[] }[];
  /** Absolute paths in the code. `isInput`: one exists here and is not plainly an output. */
  outside: { name: string; isInput: boolean }[];
}

/** Find the local modules and data files that the programs use, and those that they use. */
export async function collectFiles(request: ICollectRequest): Promise<ICollected> {
  const { document, root, programs, importPaths, include } = request;
  const home = path.dirname(document);
  const chosen = include.map(name => path.resolve(home, name));
  const absent = include.find((name, at) => !name.includes('*') && !statOrNull(chosen[at]));
  if (absent !== undefined) {
    throw new SlipwayError(
      'invalid',
      `${absent} is chosen for the bundle but does not exist beside the notebook; correct its name, or stop including it.`
    );
  }
  const selection = new Selection(home, root, chosen, request.exclude, {
    stateFolder: request.stateFolder
  });
  const outside = new OutsidePaths();
  const facts = programs.map(program => ({ file: document, facts: program.facts }));
  // All needs come first, so that no program holds back what another declares.
  const needed = await Promise.all(programs.map(program => insistOnNeeds(selection, program)));
  for (const [at, program] of programs.entries()) {
    selection.reach(program.folder);
    await selection.addEmpty(program.folder);
    const included = at === 0 ? chosen.map(file => path.relative(program.folder, file) || '.') : [];
    await new Search(program, { document, root, importPaths, selection, outside, facts }).run(
      included,
      needed[at]
    );
  }
  return { ...describe(selection, home), facts, outside: outside.list() };
}

/** Returns the paths that they stand for. Only a file's own name lets credentials through. */
async function insistOnNeeds(selection: Selection, { folder, needs }: IProgram): Promise<string[]> {
  const found = needs.map(async name => {
    const literal = path.resolve(folder, name);
    const isExact = Boolean(statOrNull(literal));
    const files = isExact ? [literal] : await expand(selection, folder, name);
    files.forEach(file => selection.insist(file, isExact));
    return files;
  });
  return (await Promise.all(found)).flat();
}

function describe(selection: Selection, home: string): Omit<ICollected, 'outside' | 'facts'> {
  const { files, folders, links, held } = selection;
  const filled = new Set([...files.keys()].map(file => path.dirname(file)));
  [...filled, ...folders, ...links.keys()].forEach(file => selection.reach(file));
  const name = (file: string) => selection.nameOf(file);
  const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);
  return {
    folder: path.relative(path.dirname(selection.top), home),
    files: [...files.values()].sort(byName),
    emptyFolders: [...folders]
      .filter(folder => !filled.has(folder) && !isInside(folder, home))
      .map(name)
      .sort(),
    links: [...links].map(([file, target]) => ({ name: name(file), target })).sort(byName),
    held: [...held.values()].sort(byName)
  };
}
