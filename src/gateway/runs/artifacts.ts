import type { StoredFile } from '../../contract/plan';
import type { Artifact } from '../../contract/runs';
import { currentAttempt, type IRunRecords } from '../../core/runs/state';
import { artifactId } from '../../core/store/layout';
import { blobUri } from '../stores/blobs';
import type { IStore } from '../stores/store';

/** The files and outputs of each step, in the notebook's order. */
export function artifactsOf(store: IStore, { steps }: IRunRecords): Artifact[] {
  return steps.flatMap(records => {
    const { attempt, result } = currentAttempt(records) ?? {};
    const files = (result?.files ?? []).map(file => ({ ...file, type: null }));
    return [...files, ...(result?.outputs ?? [])].map(({ name, type, size, sha256 }, position) => ({
      id: artifactId(attempt!, position),
      name,
      step: records.step.name,
      type,
      uri: blobUri(store, { size, sha256 }),
      size,
      sha256
    }));
  });
}

/** Each file as the last step to write it left it. */
export function finalFiles({ steps }: IRunRecords): StoredFile[] {
  const written = steps.flatMap(step => currentAttempt(step)?.result?.files ?? []);
  return [...new Map(written.map(file => [file.name, file])).values()];
}
