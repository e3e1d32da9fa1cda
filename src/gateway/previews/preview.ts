import { isUtf8 } from 'node:buffer';
import type { ArtifactPreview } from '../../contract/previews';
import { formatByName } from '../../core/previews/formats';
import type { IPreviewSubject } from './subject';

export async function previewOf(subject: IPreviewSubject): Promise<ArtifactPreview> {
  const { bytes, name, metadata, pythonType } = subject;
  const common = { format: formatByName(name), isGzipped: false, encoding: null, notes: [] };
  if (!bytes) {
    const values = Object.entries(metadata).filter(
      (entry): entry is [string, number] => typeof entry[1] === 'number'
    );
    return { ...common, kind: 'metrics', parts: [{ kind: 'scalars', values }] };
  }
  const head = pythonType ? null : await bytes.read(0, Math.min(bytes.size, 1 << 16));
  return head && isUtf8(head)
    ? { ...common, kind: 'text', text: head.toString() }
    : { ...common, kind: 'none', reason: 'This format has no preview; load it in a notebook.' };
}
