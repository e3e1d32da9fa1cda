import React, { useState } from 'react';
import { Checkbox, Notice } from '../common/controls';
import { useTrans } from '../common/view';

/** In an `img`, an SVG runs no script and fetches nothing. */
export function ImageView({ url, name }: { url: string; name: string }) {
  const trans = useTrans();
  const [size, setSize] = useState<[number, number] | 'broken' | null>(null);
  const [isFitted, setFitted] = useState(true);
  if (size === 'broken') {
    return <Notice kind="error">{trans.__('The image is damaged; make it again.')}</Notice>;
  }
  return (
    <>
      <div className="jp-slipway-Preview-bar">
        <span>{size && trans.__('%1 × %2 pixels', ...size)}</span>
        <Checkbox label={trans.__('Fit')} checked={isFitted} onChange={setFitted} />
      </div>
      <div className="jp-slipway-Preview-image" data-fitted={isFitted} tabIndex={0}>
        <img
          src={url}
          alt={name}
          onLoad={({ currentTarget: it }) => setSize([it.naturalWidth, it.naturalHeight])}
          onError={() => setSize('broken')}
        />
      </div>
    </>
  );
}
