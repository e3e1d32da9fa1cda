import React, { useState } from 'react';
import type { ArtifactPreview } from '../../contract/previews';
import { Empty, Notice } from '../common/controls';
import { MarkdownView, NotebookView, TextView } from './documents';
import { HtmlView } from './html';
import { ImageView } from './image';
import { Parts } from './parts';
import { TableView } from './table';

interface IPreviewProps {
  preview: ArtifactPreview;
  name: string;
}

function Body({ preview, name }: IPreviewProps) {
  switch (preview.kind) {
    case 'table':
      return <TableView preview={preview} name={name} />;
    case 'image':
      return <ImageView url={`data:${preview.mimeType};base64,${preview.base64}`} name={name} />;
    case 'text':
      return <TextView text={preview.text} name={name.replace(/\.gz$/i, '')} />;
    case 'json':
      return <TextView text={preview.text} name="preview.json" />;
    case 'markdown':
      return (
        <div className="jp-slipway-Preview-scroller" tabIndex={0}>
          <MarkdownView text={preview.text} />
        </div>
      );
    case 'notebook':
      return <NotebookView text={preview.text} />;
    case 'html':
      return <HtmlView text={preview.text} name={name} />;
    case 'metrics':
    case 'summary':
      return <Parts parts={preview.parts} name={name} />;
    case 'none':
      return <Empty>{preview.reason}</Empty>;
  }
}

/** Fills a flex parent, and scrolls by itself. */
export function Preview({ preview, name }: IPreviewProps) {
  // Another preview starts afresh: without the cursor, or the leave to run scripts, of the last.
  const [shown, setShown] = useState({ preview, count: 0 });
  if (shown.preview !== preview) {
    setShown({ preview, count: shown.count + 1 });
  }
  return (
    <section className="jp-slipway-Preview" data-kind={preview.kind} aria-label={name}>
      {preview.notes.length > 0 && (
        <Notice kind="info">
          {preview.notes.map((note, at) => (
            <div key={at}>{note}</div>
          ))}
        </Notice>
      )}
      <Body key={shown.count} preview={shown.preview} name={name} />
    </section>
  );
}
