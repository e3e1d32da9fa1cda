import { execFile } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod';
import { SlipwayError } from '../../contract/errors';
import { listed } from '../../core/format';
import { decodeText } from '../io/files';
import type { IHost } from './host';

const KernelSpec = z.object({
  argv: z.array(z.string()).min(1),
  language: z.string().default('python'),
  env: z.record(z.string(), z.string()).default({})
});
type KernelSpec = z.infer<typeof KernelSpec>;
const Listing = z.object({ kernelspecs: z.record(z.string(), z.object({ spec: z.unknown() })) });

/** How to start the Python that a kernel uses. */
export interface IInterpreter {
  command: string[];
  env: NodeJS.ProcessEnv;
}

export async function findInterpreter(host: IHost, kernel: string): Promise<IInterpreter> {
  const spec = (await fromFolders(host, kernel)) ?? (await fromJupyter(host, kernel));
  if (!isPython(spec)) {
    throw new SlipwayError(
      'invalid',
      `The kernel "${kernel}" runs ${spec.language}, and only Python can run here; choose a Python kernel.`
    );
  }
  // What precedes `-m ipykernel` may be a wrapper, such as `conda run -n name python`.
  const end = spec.argv.lastIndexOf('-m');
  const [program, ...options] = spec.argv.slice(0, end > 0 ? end : 1);
  const env = Object.entries(spec.env).map(([name, value]) => [
    name,
    value.replace(/\$\{(\w+)\}/g, (whole, other: string) => host.env[other] ?? whole)
  ]);
  return {
    // Jupyter reads a bare `python` as the server's own.
    command: [/^python3?$/.test(program) ? host.python : program, ...options],
    env: { ...host.env, ...Object.fromEntries(env) }
  };
}

/** The Python that runs a step on this machine. For one in another `language`, it drives the kernel. */
export async function findRunner(
  host: IHost,
  kernel: string,
  language: string | undefined
): Promise<IInterpreter> {
  if (!language) {
    return findInterpreter(host, kernel);
  }
  const named = await fromFolders(host, kernel);
  if (!named || isPython(named)) {
    const specs = await listKernels(host);
    // As runner/kernels/choice.py chooses.
    const fits = ([name, spec]: [string, KernelSpec]) =>
      spec.language.toLowerCase() === language.toLowerCase() ||
      (name === kernel.toLowerCase() && !isPython(spec));
    if (![...specs].some(fits)) {
      throw new SlipwayError(
        'invalid',
        `The notebook's kernel "${kernel}" is not installed, nor any other for ${language} (there is ${namesOf(specs)}); install it, or run on a cluster in an image that has it.`
      );
    }
  }
  return { command: [host.python], env: host.env };
}

/** What an installed kernel speaks: null for Python, and undefined if no folder holds that kernel. */
export async function languageOfKernel(
  host: IHost,
  kernel: string
): Promise<string | null | undefined> {
  const spec = await fromFolders(host, kernel);
  return spec ? (isPython(spec) ? null : spec.language) : undefined;
}

function isPython({ language }: KernelSpec): boolean {
  return /^python/i.test(language);
}

async function fromFolders(host: IHost, kernel: string): Promise<KernelSpec | null> {
  for (const folder of /^\w[\w.-]*$/.test(kernel) ? host.kernelFolders : []) {
    try {
      const text = decodeText(await readFile(path.join(folder, kernel, 'kernel.json')));
      return KernelSpec.parse(JSON.parse(text));
    } catch {
      // Jupyter also passes over a kernel that it cannot read.
    }
  }
  return /^python3?$/.test(kernel) ? KernelSpec.parse({ argv: ['python'] }) : null;
}

async function fromJupyter(host: IHost, kernel: string): Promise<KernelSpec> {
  const specs = await listKernels(host);
  const found = specs.get(kernel.toLowerCase());
  if (!found) {
    throw new SlipwayError(
      'invalid',
      `The notebook's kernel "${kernel}" is not installed; install it, or change the notebook to one that is (${namesOf(specs)}).`
    );
  }
  return found;
}

/** Slower, but it sees the kernels that a plugin such as nb_conda_kernels provides. */
async function listKernels(host: IHost): Promise<Map<string, KernelSpec>> {
  const list = ['-m', 'jupyter_client.kernelspecapp', 'list', '--json'];
  const specs = await promisify(execFile)(host.python, list, { env: host.env, timeout: 30_000 })
    .then(({ stdout }) => Object.entries(Listing.parse(JSON.parse(stdout)).kernelspecs))
    .catch(() => []);
  return new Map(
    specs.flatMap(([name, { spec }]) => {
      const { data } = KernelSpec.safeParse(spec);
      return data ? [[name, data] as const] : [];
    })
  );
}

function namesOf(specs: Map<string, KernelSpec>): string {
  return listed([...new Set(['python3', ...specs.keys()])], 10);
}
