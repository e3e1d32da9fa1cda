import type { PackagesPreview } from '../../contract/packages';

/** The lines that `plan` prints. */
export function describePackages(_: PackagesPreview): string[] {
  return [];
}
