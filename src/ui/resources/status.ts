import type { TranslationBundle } from '@jupyterlab/translation';
import type { Quota } from '../../contract/resources';
import { tightest } from '../../core/resources/gauges';
import { isGpu } from '../../core/room/amounts';
import { addStatusButton } from '../common/status-button';
import type { ConnectionModel } from '../connection/model';
import { CommandIDs, WidgetIDs } from '../shell/ids';
import type { ILab } from '../shell/lab';
import { resourceLabel, usedLabel } from './labels';
import type { ResourcesModel } from './model';

const MOST_KINDS = 2;

/** Empty where there is no such quota. */
export function gpuQuotaLabel(trans: TranslationBundle, quota: Quota | null, most = 1): string {
  const gpus = quota?.rows.filter(({ resource, inert }) => isGpu(resource) && !inert) ?? [];
  const general = tightest(gpus);
  // A quota of none is how an admin turns a kind off.
  const rows = (general.length ? general : gpus).sort((a, b) => Number(!a.hard) - Number(!b.hard));
  const labels = rows.map(row => `${usedLabel(trans, row)} ${resourceLabel(trans, row.resource)}`);
  return [...labels.slice(0, most), ...(labels.length > most ? ['…'] : [])].join(' · ');
}

export function showQuotaInStatusBar(
  lab: ILab,
  resources: ResourcesModel,
  connection: ConnectionModel
): void {
  const { trans } = lab;
  const button = addStatusButton(lab, WidgetIDs.quotaStatus, CommandIDs.showResources, 901);
  const render = () => {
    const { quota } = resources.state;
    const label = gpuQuotaLabel(trans, quota, MOST_KINDS);
    const isStale = Boolean(quota?.staleSince ?? connection.state.lost);
    const unknown = quota?.missing ? trans.__('GPU quota unknown') : '';
    button.textContent = label ? (isStale ? trans.__('%1 (stale)', label) : label) : unknown;
    button.title = quota?.missing?.message ?? trans.__("The namespace's GPU quota: used / limit");
  };
  resources.subscribe(render);
  connection.subscribe(render);
  resources.follow('quota');
}
