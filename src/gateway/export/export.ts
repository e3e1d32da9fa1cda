import path from 'node:path';
import type { Exported, ExportFormat } from '../../contract/exports';
import { headerOf, summarise } from '../../core/export/summary';
import { notebookName } from '../../core/format';
import { toLabelName } from '../../core/kubernetes/names';
import { irYaml } from '../../core/pipelines/ir';
import type { IHost } from '../host/host';
import { compilePipeline } from '../pipelines/compile';
import { type IDraft, warningsBesideImage } from '../planning/draft';
import type { ClusterTarget } from '../targets/cluster/cluster';

const UNSEEN_STATE =
  'It gets only the variables that its code names, and no open figure, closure or cache; if it relies on such state, export the whole notebook.';

export interface IExportRequest {
  to: ExportFormat;
  step?: string;
  /** What the cluster would refuse, or a missing cluster, store or image, is only a warning. */
  lenient: boolean;
}

/** The IR of a draft, as a pipeline or as a component. What that refers to is uploaded where it can be. */
export async function exportDraft(
  host: IHost,
  target: ClusterTarget | null,
  whole: IDraft,
  { to, step, lenient }: IExportRequest
): Promise<Exported> {
  const component =
    to === 'component' ? await (await import('./component')).toComponent(host, whole, step) : null;
  const draft = component?.draft ?? whole;
  const isPart = component && step !== undefined && whole.steps.length > 1;
  const stem = toLabelName(notebookName(draft.file), 'notebook');
  const { spec, notes, isUploaded } = await compilePipeline(host, target, draft, {
    lenient,
    ports: component?.ports,
    choices: component?.choices,
    name: component ? `${stem}-${isPart ? draft.steps[0].id : 'notebook'}` : undefined
  });
  const summary = summarise(spec, {
    store: isUploaded && target ? (await target.store()).uri : null,
    namespace: target?.client.namespace ?? null
  });
  const source = path.basename(draft.file);
  const description = `${isPart ? `The step ${step} of ${source}` : source}, exported by Slipway.`;
  const takesInputs = component?.ports.some(({ holds }) => holds === 'input');
  const warnings = [
    ...warningsBesideImage(draft),
    ...(component?.gaps ?? []),
    ...(isPart && takesInputs ? [UNSEEN_STATE] : []),
    ...notes
  ];
  return {
    ...summary,
    yaml: headerOf(description, summary.needs) + irYaml(spec),
    isUploaded,
    warnings: [...new Set(warnings)]
  };
}
