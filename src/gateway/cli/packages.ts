import type { PackagesPreview, ShownPackage } from '../../contract/packages';
import { counted, listed } from '../../core/format';

const WHY: Record<Exclude<ShownPackage['why'], 'dependency'>, string> = {
  editable: 'editable; its code is bundled',
  path: 'installed from a path',
  git: 'installed from git',
  installed: 'installed since the image was built',
  imported: 'used by the notebook'
};

/** The lines that `plan` prints. */
export function describePackages({ python, packages, missing }: PackagesPreview): string[] {
  const dependencies = packages.filter(({ why }) => why === 'dependency').map(({ name }) => name);
  const lines = [
    ...packages.flatMap(({ name, version, why }) =>
      why === 'dependency' ? [] : `${name} ${version} (${WHY[why]})`
    ),
    ...(dependencies.length ? [`and what they need: ${listed(dependencies, 10)}`] : []),
    ...missing.map(module => `${module} (not in the kernel)`)
  ];
  const heading = `Packages: ${counted(packages.length, 'package')} of the kernel's Python ${python}`;
  return lines.length ? [heading, ...lines.map(line => `  ${line}`)] : [];
}
