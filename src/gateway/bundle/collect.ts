import { homedir } from 'node:os';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Facts } from '../../contract/facts';
import type { Bundle, HeldFile } from '../../contract/plan';
import { expandHome, isInside, portableRelative, topOf } from '../io/paths';
import type { CheckAhead } from './check-ahead';
import { Detours, type ISurroundings, type IVolumeUse } from './detours';
import { statOrNull } from './disk';
import type { HashCache } from './hash-cache';
import { absentInputs, isWrittenFirst } from './inputs';
import { type IOutsidePath, OutsidePaths } from './outside';
import { expand } from './patterns';
import { PickedFiles } from './picked-files';
import { isAbsolute } from './places';
import { type ICode, Search } from './search';
import { Selection } from './selection';

const MOST_BYTES_WITH_COPIES = 100e9;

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
  /** Without them, the steps run on this machine. */
  around?: ISurroundings;
  earlier?: CheckAhead;
}

export interface ICollected extends Omit<Bundle, 'version' | 'files'> {
  files: PickedFiles;
  held: HeldFile[];
  /** What was learned of each cell, and of each module, script and notebook that was opened. */
  facts: { file: string; facts: Facts[] }[];
  outside: IOutsidePath[];
  /** What is left on volumes. */
  mounted: IVolumeUse[];
  /** Paths that the code plainly reads, and that are neither there nor written by it. */
  absent: string[];
  /** Where it has been read already. */
  cache?: HashCache;
}

/** Find the local modules and data files that the programs use, and those that they use. */
export async function collectFiles(request: ICollectRequest): Promise<ICollected> {
  const { document, root, programs, importPaths, include } = request;
  const home = path.dirname(document);
  const around = request.around ?? onThisMachine();
  const chosen = include.map(name => path.resolve(home, expandHome(name, around.userHome)));
  const absent = include.find((name, at) => !name.includes('*') && !statOrNull(chosen[at]));
  if (absent !== undefined) {
    throw new SlipwayError(
      'invalid',
      `${absent} is chosen for the bundle but does not exist${isAbsolute(absent) ? '' : ' beside the notebook'}; correct its name, or stop including it.`
    );
  }
  const detours = new Detours(around, { folder: home, root, importPaths, chosen });
  const selection = new Selection(
    home,
    around.isRemote ? topOf(home) : root,
    chosen,
    request.exclude,
    {
      earlier: request.earlier,
      holdsTokens: around.isRemote,
      divert: (file, status, real) => detours.takes(file, status, real),
      ...(around.copies.length && { mostBytes: MOST_BYTES_WITH_COPIES })
    }
  );
  const outside = new OutsidePaths(home, detours);
  const unfound = new Set<string>();
  const facts = programs.map(program => ({ file: document, facts: program.facts }));
  // All needs come first, so that no program holds back what another declares.
  const needed = await Promise.all(programs.map(program => insistOnNeeds(selection, program)));
  for (const [at, program] of programs.entries()) {
    selection.reach(program.folder);
    await selection.addEmpty(program.folder);
    const included = include.map((name, which) =>
      isAbsolute(name) ? name : portableRelative(program.folder, chosen[which]) || '.'
    );
    const bundle = { document, root, importPaths, selection, detours, outside, facts };
    const search = new Search(program, bundle);
    await search.run(at === 0 ? included : [], needed[at]);
    for (const { name, reason } of selection.held.values()) {
      const file = path.resolve(home, name);
      const isInput = () =>
        !isWrittenFirst(portableRelative(program.folder, file), program.facts, search.variables);
      if (reason === 'ignored' && detours.mayMount(file) && isInput()) {
        detours.mountInPlace(file);
        selection.held.delete(name);
      }
    }
    absentInputs(
      program.facts,
      facts.flatMap(file => file.facts),
      { variables: search.variables, folders: search.workingFolders(), userHome: around.userHome }
    ).forEach(name => unfound.add(name));
  }
  const described = describe(selection, detours, home);
  return {
    ...described,
    held: heldAsNamed(described.held, outside.list(), home),
    facts,
    outside: outside.list(),
    mounted: [...detours.uses.values()],
    absent: [...unfound],
    cache: request.earlier?.cache
  };
}

/** One that the code names by an absolute path goes by that. */
function heldAsNamed(held: HeldFile[], outside: IOutsidePath[], home: string): HeldFile[] {
  const names = new Map(outside.map(({ file, name }) => [portableRelative(home, file), name]));
  return [
    ...held.map(file => ({ ...file, name: names.get(file.name) ?? file.name })),
    ...outside.flatMap(({ name, way }) =>
      way === 'credential' ? { name, reason: 'secret' as const } : []
    )
  ];
}

function onThisMachine(): ISurroundings {
  return {
    isRemote: false,
    userHome: homedir(),
    pathIn: () => undefined,
    volumes: [],
    copies: [],
    mountsLarge: false,
    imageTime: null
  };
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

function describe(
  selection: Selection,
  detours: Detours,
  home: string
): Pick<ICollected, 'folder' | 'files' | 'emptyFolders' | 'links' | 'held'> {
  // What lies behind a link is reached through it.
  const isOwn = (file: string) => detours.links.size === 0 || !detours.isLinked(file);
  const files = detours.links.size
    ? new PickedFiles(
        home,
        selection.files.list().filter(file => isOwn(file.path))
      )
    : selection.files;
  const folders = [...selection.folders].filter(isOwn);
  const links = new Map(
    [...selection.links, ...detours.links].filter(([file]) => isOwn(path.dirname(file)))
  );
  const held = [...selection.held.values()].filter(({ name }) => isOwn(path.resolve(home, name)));
  const filled = new Set(files.folderPaths().map(folder => path.resolve(folder)));
  [...filled, ...folders, ...links.keys()].forEach(file => selection.reach(file));
  const name = (file: string) => selection.nameOf(file);
  const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);
  return {
    folder: portableRelative(path.dirname(selection.top), home),
    files,
    emptyFolders: folders
      .filter(folder => !filled.has(folder) && !isInside(folder, home))
      .map(name)
      .sort(),
    links: [...links].map(([file, target]) => ({ name: name(file), target })).sort(byName),
    held: held.sort(byName)
  };
}
