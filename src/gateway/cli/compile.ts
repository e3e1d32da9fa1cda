import type { ExportFormat } from '../../contract/exports';
import type { IHost } from '../host/host';
import { faultOf } from '../io/faults';
import { findContext } from '../kubernetes/contexts';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { draftFrom, type INotebookOptions, trainRequest } from './draft';
import { burstTarget } from './options';
import { EXIT, print, say } from './terminal';

type Options = INotebookOptions & { to: ExportFormat | 'manifests' };

/** Print YAML and start nothing. */
export async function compile(
  host: IHost,
  notebook: string,
  scriptArguments: string[],
  options: Options
): Promise<number> {
  const { to, step } = options;
  const target = options.target === 'local' ? null : await reachable(host, options);
  // For a component, --step only chooses; it is the step that trains if other flags ask for training.
  const onlyChooses = to === 'component' && !trainRequest({ ...options, step: undefined });
  const draft = await draftFrom(
    host,
    notebook,
    scriptArguments,
    {
      ...options,
      target: burstTarget(options) ?? (target ? 'cluster' : 'local'),
      step: onlyChooses ? undefined : step,
      // With nowhere to store them, the kernel's packages are not worth packing.
      packages: target || host.env.SLIPWAY_STORE ? options.packages : 'image'
    },
    true
  );
  if (to === 'manifests') {
    await (await import('./compile-manifests')).printManifests(host, target, draft);
    return EXIT.done;
  }
  const { exportDraft } = await import('../export/export');
  const exported = await exportDraft(host, target, draft, { to, step, lenient: true });
  exported.warnings.forEach(text => say(`Warning: ${text}`));
  say(
    exported.isUploaded
      ? `It needs ${exported.needs.join('; ')}.`
      : `It cannot run yet: it needs ${exported.needs.join('; ')}. Slipway's part of that must be uploaded first; compile again with a cluster and a store.`
  );
  print(exported.yaml.trimEnd());
  return EXIT.done;
}

async function reachable(host: IHost, options: Options): Promise<ClusterTarget | null> {
  try {
    // Without a context, the cluster's code need not load.
    findContext(host.env, options.context);
    const target = new (await import('../targets/cluster/cluster')).ClusterTarget(host, options);
    await target.namespace.apiGroups();
    return target;
  } catch (error) {
    const what = options.to === 'manifests' ? 'The manifests are' : 'The YAML is';
    say(`${faultOf(error)} ${what} made for a current Kubeflow instead.`);
    return null;
  }
}
