import React from 'react';
import { useTrans } from '../common/view';

const KUBEFLOW = 'https://www.kubeflow.org/docs';

export function DocumentationLinks() {
  const trans = useTrans();
  const links = [
    ['Kubeflow', `${KUBEFLOW}/`],
    ['Notebooks', `${KUBEFLOW}/components/notebooks/`],
    ['Pipelines', `${KUBEFLOW}/components/pipelines/`],
    ['Trainer', `${KUBEFLOW}/components/trainer/`],
    ['Katib', `${KUBEFLOW}/components/katib/`],
    ['KServe', 'https://kserve.github.io/website/'],
    ['Kueue', 'https://kueue.sigs.k8s.io/docs/'],
    [trans.__('Quotas'), 'https://kubernetes.io/docs/concepts/policy/resource-quotas/']
  ];
  return (
    <nav className="jp-slipway-Dashboard-links" aria-label={trans.__('Documentation')}>
      <span className="jp-slipway-Muted">{trans.__('Documentation:')}</span>
      {links.map(([label, address]) => (
        <a
          key={address}
          className="jp-slipway-Link"
          href={address}
          target="_blank"
          rel="noreferrer"
        >
          {label}
        </a>
      ))}
    </nav>
  );
}
