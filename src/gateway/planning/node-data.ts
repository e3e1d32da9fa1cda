import { existsSync } from 'node:fs';
import path from 'node:path';
import { ancestorsOf, type IWorkNode, propertiesOf } from '../../core/elyra/nodes';
import { isTrue, namesIn } from '../../core/elyra/properties';
import { WILDCARD } from '../bundle/patterns';
import { isInside, portableRelative } from '../io/paths';
import type { INodeFile } from './node-file';

/** The files that a node declares, and that its ancestors declare for it. */
export interface INodeData {
  /** Names and patterns to bundle, relative to its folder. */
  dependencies: string[];
  /** Outputs in other folders to copy beside it, each with the way there. */
  inputs: { folder: string; pattern: string }[];
  notes: string[];
}

/** `files` holds the nodes that can run, in the order in which they do. */
export function nodeData(
  work: IWorkNode,
  files: Map<IWorkNode, INodeFile>,
  root: string
): INodeData {
  const { folder } = files.get(work)!;
  const { dependencies, include_subdirectories } = propertiesOf(work);
  const declared = namesIn(dependencies);
  const goesDeep = (name: string) => isTrue(include_subdirectories) && !name.includes('/');
  const present = new Set(declared.filter(name => existsSync(path.resolve(folder, name))));
  const outputs = earlierOutputs(work, files);
  const notes = declared.flatMap(name => {
    if (!isInside(root, path.resolve(folder, name))) {
      return `Its dependency ${name} is outside the Jupyter server's root folder and is not sent; move it inside.`;
    }
    return present.has(name) || outputs.has(name) || WILDCARD.test(name) || goesDeep(name)
      ? []
      : `Its dependency ${name} does not exist; restore it, or take it off the list.`;
  });
  return {
    dependencies: declared.flatMap(name => (goesDeep(name) ? [name, `**/${name}`] : name)),
    // As in Elyra, a node's own dependency beats an input of the same name.
    inputs: [...outputs]
      .filter(([pattern, from]) => from !== folder && !present.has(pattern))
      .map(([pattern, from]) => ({ folder: portableRelative(folder, from), pattern })),
    notes
  };
}

/** For each output below its node's folder, the folder of the last ancestor to declare it. */
function earlierOutputs(work: IWorkNode, files: Map<IWorkNode, INodeFile>): Map<string, string> {
  const ancestors = ancestorsOf(work);
  return new Map(
    [...files]
      .filter(([other]) => ancestors.has(other))
      .flatMap(([other, { folder }]) =>
        namesIn(propertiesOf(other).outputs).map(
          name => [path.posix.normalize(name), folder] as const
        )
      )
      .filter(([pattern]) => !/^(\/|\.\.?(\/|$))/.test(pattern))
  );
}
