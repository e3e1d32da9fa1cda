import type { BlobRef, Plan } from '../../contract/plan';
import type { Place } from '../../contract/records';
import type { IStoreAccess } from '../../core/kubernetes/step-pod';
import { buildIr, type ISpec } from '../../core/pipelines/ir';
import { valuesOf } from '../../core/pipelines/parameters';
import { bundledFile, type IHost } from '../host/host';
import type { IPlanned } from '../runs/planned';
import { putTemplate } from '../runs/template';
import { putFile } from '../stores/blobs';
import type { IStore } from '../stores/store';
import type { ILayout } from './layout';

export interface IDestination {
  store: IStore;
  access: IStoreAccess;
  place: Place;
}

export interface IAssembled {
  name: string;
  spec: ISpec;
  /** For a run's `runtime_config`. */
  parameters: Record<string, unknown>;
  template: BlobRef;
}

/** Store the template that the pipeline's pods start from, and make the IR that names it. */
export async function assemble(
  host: IHost,
  { store, access, place }: IDestination,
  planned: Pick<IPlanned, 'source' | 'values'>,
  plan: Plan,
  { blueprint, relayed, choices }: ILayout,
  { schedule, run, homeImage = '' }: { schedule?: string; run?: string; homeImage?: string }
): Promise<IAssembled> {
  const parameters = valuesOf(blueprint.parameters);
  const template = await putTemplate(store, planned, plan, place, {
    schedule: schedule ?? null,
    run,
    sent: parameters,
    isComponent: blueprint.isComponent,
    choices,
    ports: Object.fromEntries(blueprint.tasks.map(({ step, ports }) => [step.id, ports])),
    relay: relayed.length
      ? {
          steps: relayed.map(({ step }) => step.id),
          gateway: await putFile(store, bundledFile(host, 'gateway/main.cjs')),
          access: { ...access },
          homeImage
        }
      : null
  });
  const spec = buildIr(blueprint, template.sha256, run);
  return { name: blueprint.name, spec, parameters, template };
}
