import type { ArtifactPreview } from '../../contract/previews';

type Defaulted = 'format' | 'isGzipped' | 'encoding' | 'notes';
type Draft<Preview> = Preview extends ArtifactPreview
  ? Omit<Preview, Defaulted> & Partial<Pick<Preview, Defaulted>>
  : never;

/** A preview, less the fields that have a default. */
export type PreviewDraft = Draft<ArtifactPreview>;

export function completed(draft: PreviewDraft): ArtifactPreview {
  return { format: null, isGzipped: false, encoding: null, notes: [], ...draft };
}
