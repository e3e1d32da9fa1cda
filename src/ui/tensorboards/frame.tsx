import { URLExt } from '@jupyterlab/coreutils';
import React, { useState } from 'react';
import { ROUTE_PREFIX } from '../../contract/operations';
import type { BoardAddress } from '../../contract/tensorboards';
import { Empty, Notice } from '../common/controls';
import { useWorkbench } from '../common/view';

const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

/** TensorBoard's own page. */
export function Frame({ address: { path, port } }: { address: BoardAddress }) {
  const { app, trans } = useWorkbench().lab;
  const [isDark] = useState(document.body.dataset.jpThemeLight === 'false');
  const [isLoaded, setLoaded] = useState(false);
  if (port && !LOOPBACK.includes(location.hostname)) {
    return (
      <Notice kind="warning">
        {trans.__(
          "A TensorBoard of another namespace or cluster is shown only where JupyterLab runs on the browser's own machine; open it from Kubeflow's dashboard."
        )}
      </Notice>
    );
  }
  // Cookies ignore ports, so its host must have another name than Jupyter's.
  const host = location.hostname === 'localhost' ? '127.0.0.1' : 'localhost';
  const root = port
    ? `http://${host}:${port}/${path}`
    : URLExt.join(app.serviceManager.serverSettings.baseUrl, ROUTE_PREFIX, path);
  return (
    <div className="jp-IFrame jp-slipway-Board">
      {!isLoaded && <Empty>{trans.__('Loading…')}</Empty>}
      <iframe
        title={trans.__('TensorBoard')}
        src={`${root}?darkMode=${isDark}`}
        onLoad={() => setLoaded(true)}
      />
    </div>
  );
}
