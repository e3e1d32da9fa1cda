import { SlipwayError } from '../../contract/errors';
import type { Published } from '../../contract/exports';
import type { Input } from '../../contract/operations';
import { toLabelName } from '../../core/kubernetes/names';
import type { IDraft } from '../planning/draft';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { exportDraft } from './export';

type Wanted = Pick<Input<'publish'>, 'name' | 'description' | 'asVersion' | 'version'>;

/** Upload a draft as a new pipeline, or as a new version of one. */
export async function publishDraft(
  target: ClusterTarget,
  draft: IDraft,
  { name, description, asVersion, version }: Wanted
): Promise<Published> {
  const client = await target.pipelines.require();
  const existing = await client.pipelineNamed(name);
  if (asVersion !== Boolean(existing)) {
    throw existing
      ? new SlipwayError(
          'conflict',
          `There is already a pipeline "${name}"; publish a new version of it, or choose another name.`
        )
      : new SlipwayError(
          'not-found',
          `There is no pipeline "${name}" to add a version to; check the name, or publish a new pipeline.`
        );
  }
  const { yaml, warnings } = await exportDraft(target.host, target, draft, {
    to: 'kfp',
    lenient: false
  });
  const versionName = existing ? version || stamped(name) : name;
  const ids = await client.publish({
    name: versionName,
    yaml,
    description,
    pipelineId: existing?.pipeline_id
  });
  return { ...ids, name, version: versionName, warnings };
}

/** An install that keeps pipelines as Kubernetes objects takes only such names. */
function stamped(name: string): string {
  const time = new Date().toISOString().replace(/[-:]|\..*/g, '');
  return `${toLabelName(name, 'pipeline')}-${time.replace('T', '-')}`;
}
