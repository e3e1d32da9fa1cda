import { readFile } from 'node:fs/promises';
import type { V1ConfigMap } from '@kubernetes/client-node';
import { ourLabels } from '../../../core/kubernetes/names';
import { RUNNER_FILE } from '../../../core/kubernetes/pod';
import { bundledFile, type IHost } from '../../host/host';
import { sha256 } from '../../io/files';

/** It is shared by all runs of one version of the runner. */
export async function runnerConfigMap(host: IHost): Promise<V1ConfigMap> {
  const zipapp = await readFile(bundledFile(host, RUNNER_FILE));
  return {
    apiVersion: 'v1',
    kind: 'ConfigMap',
    metadata: {
      name: `slipway-runner-${sha256(zipapp).slice(0, 12)}`,
      labels: ourLabels('runner')
    },
    immutable: true,
    binaryData: { [RUNNER_FILE]: zipapp.toString('base64') }
  };
}
