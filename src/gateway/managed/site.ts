import { IN_CLUSTER } from '../../contract/connection';
import { SlipwayError } from '../../contract/errors';
import { readSettings } from '../host/settings';
import type { ClusterTarget } from '../targets/cluster/cluster';

/** Where a browser finds Kubeflow's pages: empty if it is there already, and null if unknown. */
export async function kubeflowSite({ host, client }: ClusterTarget): Promise<string | null> {
  const { kubeflowUrl, pipelinesEndpoint } = await readSettings(host);
  if (kubeflowUrl) {
    if (!/^https?:\/\//i.test(kubeflowUrl) || !URL.canParse(kubeflowUrl)) {
      throw new SlipwayError(
        'invalid',
        `"${kubeflowUrl}" is not Kubeflow's address; write it like https://kubeflow.example.com in Slipway's settings.`
      );
    }
    return new URL(kubeflowUrl).origin;
  }
  const isOnKubeflow = /^\/(notebook|workspace)\//.test(host.env.NB_PREFIX ?? '');
  if (isOnKubeflow && client.context.name === IN_CLUSTER) {
    return '';
  }
  return /^(https?:\/\/[^/@]+)\/(_\/)?pipeline\/?$/.exec(pipelinesEndpoint)?.[1] ?? null;
}
