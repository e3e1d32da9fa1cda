import { stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { SentItem } from '../../contract/secrets';
import type { ITokenFile } from '../../core/secrets/libraries';
import { describesMachine, isNeverSent, soundsSecret } from '../../core/secrets/names';
import { assignedIn, definedIn, type IReading, readCode } from '../../core/secrets/reading';
import { hasSecretName } from '../../core/bundle/secrets';
import type { ICollected } from '../bundle/collect';
import { readText } from '../io/files';
import { isInside, portable, portableRelative } from '../io/paths';
import type { ISituation } from '../planning/provision';
import { type IKernelEnvironment, kernelEnvironment } from './environment';

const EXPANDS_VARIABLES = /\.(sh|bash|ya?ml)$|(^|\/)Makefile$/;
const DOTENV = /^\.env([.-].*)?$|\.env$/;
/** Each pod is given its own tokens there. */
const OF_THE_POD = /^(\/var)?\/run\/secrets\/(kubernetes\.io|kubeflow|eks\.amazonaws\.com)\//;
const MOST_FILES_READ = 50;
const LARGEST_READ_BYTES = 64 << 10;

/** A variable of the kernel or a token file, which could be sent. */
export interface ICandidate extends Omit<SentItem, 'key'> {
  isUsed: boolean;
  reader: string | null;
}

/** Finds what a run's code may take from the kernel's environment and the user's token files. */
export class Candidates {
  private readonly found = new Map<string, ICandidate>();
  /** The variables that its `.env` files set. */
  private readonly defined = new Set<string>();

  private constructor(
    private readonly folder: string,
    private readonly environment: IKernelEnvironment,
    private readonly reading: IReading
  ) {}

  static async find({ host, request, study }: ISituation, collected: ICollected) {
    const { notebook, steps, sharing, kernel } = study;
    const positions = new Set([...(sharing?.prelude ?? []), ...steps.flatMap(step => step.cells)]);
    const scripts = collected.files
      .list()
      .filter(({ name, size }) => size <= LARGEST_READ_BYTES && EXPANDS_VARIABLES.test(name))
      .slice(0, MOST_FILES_READ)
      .map(file => file.path);
    const [environment, ...texts] = await Promise.all([
      kernelEnvironment(host, kernel, request.file),
      ...[...scripts, ...(request.file.endsWith('.py') ? [request.file] : [])].map(textOf)
    ]);
    const reading = readCode(
      [...texts, ...[...positions].map(at => notebook.cells[at].source)],
      collected.facts.flatMap(({ facts }) => facts)
    );
    const whole = notebook.cells.flatMap(cell => (cell.cell_type === 'code' ? cell.source : []));
    if (request.study) {
      // Selected cells take along what other cells have read from the environment.
      readCode(whole, []).named.forEach(name => reading.named.add(name));
    }
    const candidates = new Candidates(path.dirname(request.file), environment, reading);
    await candidates.addFiles(collected);
    await candidates.addVariables(assignedIn(whole.join('\n')));
    return candidates;
  }

  get all(): ICandidate[] {
    return [...this.found.values()];
  }

  /** Those that the code requires, and that neither the kernel nor a `.env` file has. */
  get missing(): string[] {
    return this.reading.required.filter(
      name =>
        !this.environment.variables.has(name) && !this.defined.has(name) && !describesMachine(name)
    );
  }

  valueOf(variable: string): string {
    return this.environment.variables.get(variable)!;
  }

  /** One that the user names. Null where there is no such variable or file. */
  async named(name: string): Promise<ICandidate | null> {
    const origin = this.resolve(name);
    const known =
      this.found.get(name) ??
      this.all.find(
        ({ file }) => file && (file.origin === origin || file.variables.includes(name))
      );
    if (known) {
      return known;
    }
    const unread = { name, isUsed: true, reader: null };
    if (this.environment.variables.has(name)) {
      return isNeverSent(name) ? null : unread;
    }
    if (await isFile(origin)) {
      return { ...unread, file: { origin, places: [portable(name)], variables: [] } };
    }
    // As `.env` for one that was found in a folder above.
    const alike = this.all.filter(({ file }) => file && path.basename(file.origin) === name);
    return alike.length === 1 ? alike[0] : null;
  }

  private async addFiles({ held, facts }: ICollected): Promise<void> {
    for (const { name: reader, files = [] } of this.reading.libraries) {
      for (const token of files) {
        const origin = this.locate(token);
        if (await isFile(origin)) {
          this.addFile(origin, reader, true, [token.place], token.variables);
        }
      }
    }
    const texts = facts.flatMap(one => one.facts.flatMap(({ paths }) => paths.map(p => p.text)));
    const spelled = new Set(texts.map(text => path.basename(text)));
    for (const { name } of held.filter(({ reason }) => reason === 'secret')) {
      const origin = this.resolve(name);
      const isDotenv = DOTENV.test(path.basename(name));
      this.addFile(origin, null, isDotenv || spelled.has(path.basename(name)), [portable(name)]);
      definedIn(isDotenv ? await textOf(origin) : '').forEach(one => this.defined.add(one));
    }
    // The code may name one by a path that the bundle does not follow.
    for (const text of new Set(texts.filter(text => /^(~?\/)[^*\0]+$/.test(text)))) {
      if (hasSecretName(text) && (await isFile(this.resolve(text)))) {
        this.addFile(this.resolve(text), null, true, [portable(text)]);
      }
    }
  }

  /** `setByCells` has those of cells that this run leaves out, too. */
  private async addVariables(setByCells: Set<string>): Promise<void> {
    const { named, assigned, libraries } = this.reading;
    const { variables, liveOnly } = this.environment;
    const pointers = this.all.flatMap(({ file }) => file?.variables ?? []);
    for (const [name, value] of [...variables].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const reader = libraries.find(library => library.variables.test(name))?.name ?? null;
      const isMadeByCode =
        assigned.has(name) ||
        this.defined.has(name) ||
        (setByCells.has(name) && !soundsSecret(name));
      if (
        !(named.has(name) || reader) ||
        describesMachine(name) ||
        pointers.includes(name) ||
        (isMadeByCode && liveOnly.has(name))
      ) {
        continue;
      }
      const namesToken = path.isAbsolute(value) && (soundsSecret(name) || hasSecretName(value));
      if (namesToken && (await isFile(value))) {
        this.addFile(value, reader, true, [], [name]);
      } else {
        this.found.set(name, { name, isUsed: true, reader: named.has(name) ? null : reader });
      }
    }
  }

  private addFile(
    origin: string,
    reader: string | null,
    isUsed: boolean,
    places: string[],
    variables: string[] = []
  ): void {
    if (OF_THE_POD.test(origin)) {
      return;
    }
    const name = this.nameOf(origin);
    const known = this.found.get(name);
    this.found.set(name, {
      name,
      isUsed: isUsed || Boolean(known?.isUsed),
      reader: known?.reader ?? reader,
      file: {
        origin,
        places: [...new Set([...(known?.file?.places ?? []), ...places])],
        variables: [...new Set([...(known?.file?.variables ?? []), ...variables])]
      }
    });
  }

  /** A file's name is never one that a variable could have. */
  private nameOf(origin: string): string {
    const from = (folder: string) => portableRelative(folder, origin);
    const isHidden = isInside(this.home, origin) && /^\.[^/]*\//.test(from(this.home));
    if (isInside(this.folder, origin) && !isHidden) {
      return /^\w+$/.test(from(this.folder)) ? `./${from(this.folder)}` : from(this.folder);
    }
    return isInside(this.home, origin) ? `~/${from(this.home)}` : origin;
  }

  private locate({ place, variables: [pointer], home = '' }: ITokenFile): string {
    const { variables } = this.environment;
    const [given, folder] = [variables.get(pointer), variables.get(home)];
    const inFolder = (name: string) => path.join(name, path.basename(place));
    return this.resolve(
      given
        ? pointer.endsWith('_DIR')
          ? inFolder(given)
          : given
        : folder
          ? inFolder(folder)
          : place
    );
  }

  private resolve(name: string): string {
    return name.startsWith('~/')
      ? path.join(this.home, name.slice(2))
      : path.resolve(this.folder, name);
  }

  private get home(): string {
    return this.environment.variables.get('HOME') ?? homedir();
  }
}

function isFile(file: string): Promise<boolean> {
  return stat(file).then(
    status => status.isFile(),
    () => false
  );
}

function textOf(file: string): Promise<string> {
  return readText(file).catch(() => '');
}
