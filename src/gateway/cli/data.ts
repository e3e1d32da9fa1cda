import type { DataPreview } from '../../contract/data';

/** The lines that `plan` prints. */
export function describeData(_: DataPreview): string[] {
  return [];
}
