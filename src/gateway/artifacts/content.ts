import { buffer } from 'node:stream/consumers';
import { SlipwayError } from '../../contract/errors';
import type { ArtifactPreview } from '../../contract/previews';
import { isVariable } from '../../core/lineage/items';
import { memoize } from '../io/memo';
import type { IContent, IFile, IFound } from '../lineage/source';

/** Up to this size an object is read whole, and so is checked against its hash. */
const CHECKED_BYTES = 1 << 19;

export async function contentOf(found: IFound): Promise<IContent> {
  const content = await found.content();
  if (!content) {
    throw new SlipwayError(
      'invalid',
      `${found.item.id} is an ${found.item.kind}, which has no content; choose one of its artifacts.`
    );
  }
  return content;
}

/** Without a name, the artifact must be one file. */
export function fileAmong(files: IFile[], { item }: IFound, name = ''): IFile {
  const file = files.find(candidate => candidate.name === name);
  if (!file) {
    const cause = name ? `has no file "${name}"` : 'is a folder';
    throw new SlipwayError('not-found', `${item.name} ${cause}; choose one of its files.`);
  }
  return file;
}

export async function previewArtifact(found: IFound, name?: string): Promise<ArtifactPreview> {
  const { item } = found;
  const content = await contentOf(found);
  const [{ previewOf }, files, summary] = await Promise.all([
    import('../previews/preview'),
    content.files(),
    content.summary()
  ]);
  const file = fileAmong(files, found, name);
  const whole = memoize(async () => buffer(await file.open()));
  const read = async (start: number, end: number) => {
    const bytes =
      file.size <= CHECKED_BYTES
        ? (await whole()).subarray(start, end)
        : end > start
          ? await buffer(await file.range(start, end))
          : Buffer.alloc(0);
    if (bytes.length !== end - start) {
      throw new SlipwayError(
        'invalid',
        `${item.uri} is shorter than when it was stored; run its step again.`
      );
    }
    return bytes;
  };
  return previewOf({
    name: file.name || item.name,
    pythonType: isVariable(item) ? item.type : null,
    pipelinesType: item.run?.isForeign && !file.name ? item.type : null,
    bytes: content.isOnlyNumbers ? null : { size: file.size, read },
    summary,
    metadata: file.name ? {} : content.metadata
  });
}
