import type { Inventory } from '../../contract/packages';

/** By release: the Python of its maker's image, and the rest of that image's tag. */
const PYTORCH: Record<string, [string, string]> = {
  '2.1': ['3.10', 'cuda12.1-cudnn8'],
  '2.2': ['3.10', 'cuda12.1-cudnn8'],
  '2.3': ['3.10', 'cuda12.1-cudnn8'],
  '2.4': ['3.11', 'cuda12.4-cudnn9'],
  '2.5': ['3.11', 'cuda12.4-cudnn9'],
  '2.6': ['3.11', 'cuda12.6-cudnn9'],
  '2.7': ['3.11', 'cuda12.8-cudnn9'],
  '2.8': ['3.11', 'cuda12.8-cudnn9'],
  '2.9': ['3.11', 'cuda12.8-cudnn9']
};
const TENSORFLOW = { python: '3.11', releases: /^2\.(1[4-9]|20)\.\d+$/ };
/** For a framework that the notebook imports and the kernel has not got. */
const NEWEST: Record<string, string> = { torch: '2.9.0', tensorflow: '2.20.0' };
const NEWEST_PYTHON = '3.11';

/**
 * A framework's own image where that has the kernel's Python and release, or where the kernel is
 * `missing` the framework. Otherwise plain Python, to which the kernel's packages are added.
 */
export function proposeImage(
  { python }: Pick<Inventory, 'python'>,
  used: { name: string; version: string }[],
  hasGpus: boolean,
  missing: string[] = []
): string {
  const withFramework = imageWith(missing, hasGpus);
  if (withFramework) {
    return withFramework;
  }
  const versionOf = (pattern: RegExp) =>
    used.find(({ name }) => pattern.test(name))?.version.split('+')[0] ?? '';
  const [torch, tensorflow] = [/^torch$/, /^tensorflow(-cpu|-macos)?$/].map(versionOf);
  const [itsPython, build] = PYTORCH[/^(\d+\.\d+)\.\d+$/.exec(torch)?.[1] ?? ''] ?? [];
  if (itsPython === python) {
    return `pytorch/pytorch:${torch}-${build}-runtime`;
  }
  return python === TENSORFLOW.python && TENSORFLOW.releases.test(tensorflow)
    ? `tensorflow/tensorflow:${tensorflow}${hasGpus ? '-gpu' : ''}`
    : `python:${python}`;
}

/** The image of a framework that is among these modules. */
export function imageWith(modules: string[], hasGpus: boolean): string | null {
  const name = Object.keys(NEWEST).find(one => modules.includes(one));
  return name
    ? proposeImage({ python: NEWEST_PYTHON }, [{ name, version: NEWEST[name] }], hasGpus)
    : null;
}

export function lacksImage(proposal: string): string {
  return `No image is chosen. ${proposal} suits the kernel; choose it under Packages in the Pipeline panel, or pass --image ${proposal}.`;
}
