import { definitionsIn, PythonText } from './python-text';

export interface IStepSources {
  /** The cells that the step runs. */
  own: string[];
  /** Earlier steps' cells, where their names pass on to it. */
  earlier: string[];
  /** The bundle's Python and shell files, by their paths from the step's folder. */
  files: Map<string, string>;
}

export interface IReach {
  /** The step's cells, the scripts that it starts and the definitions that it names. */
  runs: PythonText[];
  /** Those, with the earlier cells and all of every module that is imported. */
  sees: PythonText[];
}

/** Follow a step's code to the code that it uses. The rest of the bundle says nothing about it. */
export function reachOf({ own, earlier, files }: IStepSources): IReach {
  const locate = locator([...files.keys()]);
  const runs = new Set(own.map(source => new PythonText(source)));
  const sees = new Set([...runs, ...earlier.map(source => new PythonText(source))]);
  const texts = new Map<string, PythonText>();
  const definitions = new Map<string, PythonText[]>();
  const define = (source: string) =>
    definitionsIn(source).forEach(([name, text]) =>
      definitions.has(name) ? definitions.get(name)!.push(text) : definitions.set(name, [text])
    );
  const open = (file: string) => {
    if (!texts.has(file)) {
      texts.set(file, new PythonText(files.get(file)!, /\.sh$/i.test(file)));
      sees.add(texts.get(file)!);
      define(files.get(file)!);
    }
    return texts.get(file)!;
  };

  earlier.forEach(define);
  for (const text of sees) {
    [...text.imports().flatMap(moduleFiles), ...scriptsIn(text)].flatMap(locate).forEach(open);
  }
  for (const text of runs) {
    scriptsIn(text)
      .flatMap(locate)
      .forEach(file => runs.add(open(file)));
    for (const [word] of text.code.matchAll(/\w+/g)) {
      definitions.get(word)?.forEach(definition => runs.add(definition));
      definitions.delete(word);
    }
  }
  return { runs: [...runs], sees: [...sees] };
}

function moduleFiles(module: string): string[] {
  const parts = module.split('.').filter(Boolean).slice(0, 20);
  return parts.flatMap((_, at) => {
    const stem = parts.slice(0, at + 1).join('/');
    return [`${stem}.py`, `${stem}/__init__.py`];
  });
}

function scriptsIn({ commands }: PythonText): string[] {
  return commands.flatMap(command => {
    const words = command.split(/[\s"';]+/);
    const named = words.flatMap((word, at) =>
      words[at - 1] === '-m' ? [`${word.replaceAll('.', '/')}.py`] : [word]
    );
    // A script's own name may hold spaces.
    return [command, ...named].filter(word => /\.(py|sh)$/i.test(word));
  });
}

/** Finds a file by its path, or else by how its path ends, since the import path is not known. */
function locator(files: string[]): (name: string) => string[] {
  const byEnding = new Map<string, string[]>();
  for (const file of files) {
    file.split('/').forEach((_, at, parts) => {
      const ending = parts.slice(at).join('/');
      const found = byEnding.get(ending) ?? [];
      byEnding.set(ending, found);
      found.push(file);
    });
  }
  const all = new Set(files);
  return written => {
    const name = written.replace(/^\.\//, '');
    return all.has(name) ? [name] : (byEnding.get(name) ?? []);
  };
}
