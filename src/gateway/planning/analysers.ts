import { SlipwayError } from '../../contract/errors';
import type { Notebook } from '../../contract/notebook';
import { kernelName } from '../../core/notebook/read';
import { otherLanguage } from '../../core/plan/joined';
import { bundledFile, type IHost } from '../host/host';
import { findInterpreter, languageOfKernel } from '../host/kernels';
import { Analyser } from './analyser';

export const DEFAULT_KERNEL = 'python3';
export const KERNELSPEC = { name: DEFAULT_KERNEL, display_name: 'Python 3', language: 'python' };
/** Learning that a kernel is absent takes a Python process, too slow to follow typing. */
const ABSENT_FOR_MS = 30_000;

export interface IKernel {
  name: string;
  analyser: Analyser;
}

/** One analyser for each Python that kernels use. */
export class Analysers {
  private readonly started = new Map<string, Analyser>();
  private readonly absentSince = new Map<string, number>();

  constructor(private readonly host: IHost) {}

  async require(name: string): Promise<IKernel> {
    const interpreter = await findInterpreter(this.host, name);
    const key = JSON.stringify(interpreter);
    const analyser =
      this.started.get(key) ?? new Analyser(interpreter, bundledFile(this.host, 'analysis.pyz'));
    this.started.set(key, analyser);
    return { name, analyser };
  }

  /** For files of tools that run them in an image, where their author's kernel never was. */
  async orDefault(name: string): Promise<IKernel> {
    if (Date.now() - (this.absentSince.get(name) ?? 0) > ABSENT_FOR_MS) {
      try {
        return await this.require(name);
      } catch (error) {
        if (!(error instanceof SlipwayError)) {
          throw error;
        }
        this.absentSince.set(name, Date.now());
      }
    }
    return this.require(DEFAULT_KERNEL);
  }

  /** Null for Python. The kernel's word counts before the notebook's, which may be out of date. */
  async otherLanguageOf(notebook: Notebook): Promise<string | null> {
    const [name, declared] = [kernelName(notebook), otherLanguage(notebook)];
    // The default kernel is also that of a notebook that names none.
    const isUnnamed = name === DEFAULT_KERNEL && !notebook.metadata.kernelspec;
    const installed = isUnnamed ? undefined : await languageOfKernel(this.host, name);
    return installed === undefined ? declared : installed;
  }

  dispose(): void {
    this.started.forEach(analyser => analyser.dispose());
  }
}

export function standInNote(wanted: string, used: IKernel): string[] {
  return wanted === used.name
    ? []
    : [`No Python kernel "${wanted}" is installed, so ${used.name} stands in for it.`];
}
