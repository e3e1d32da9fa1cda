import type { ImageType } from '../../contract/previews';
import { formatBytes } from '../../core/format';
import type { PreviewDraft } from '../../core/previews/draft';
import type { IContent } from './content';

const LARGEST_IMAGE = 8_000_000;

export async function imagePreview(content: IContent, mimeType: ImageType): Promise<PreviewDraft> {
  const start = (content.size ?? 0) > LARGEST_IMAGE ? null : await content.start(LARGEST_IMAGE);
  const reason = `An image over ${formatBytes(LARGEST_IMAGE)} has no preview; save it to see it.`;
  return start?.isWhole
    ? { kind: 'image', format: 'image', mimeType, base64: start.data.toString('base64') }
    : { kind: 'none', format: 'image', reason };
}
