import React from 'react';
import type { ArtifactPreview } from '../../contract/previews';
import { Empty } from '../common/controls';

export function Preview({ preview, name }: { preview: ArtifactPreview; name: string }) {
  return (
    <section className="jp-slipway-Preview" aria-label={name}>
      {preview.kind === 'none' ? (
        <Empty>{preview.reason}</Empty>
      ) : (
        <pre>{'text' in preview ? preview.text : JSON.stringify(preview, null, 2)}</pre>
      )}
    </section>
  );
}
