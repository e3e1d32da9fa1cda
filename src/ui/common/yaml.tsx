import { Clipboard } from '@jupyterlab/apputils';
import React from 'react';
import { Button } from './controls';
import { useTrans } from './view';

export function Yaml({ yaml }: { yaml: string }) {
  const trans = useTrans();
  return (
    <div className="jp-slipway-Yaml">
      <Button onClick={() => Clipboard.copyToSystem(yaml)}>{trans.__('Copy')}</Button>
      <pre tabIndex={0}>{yaml}</pre>
    </div>
  );
}
