import type { V1Container } from '@kubernetes/client-node';
import type { IDemand, IScalable } from '../room/demand';
import { COLLECTOR } from './katib';

/** Katib's default for the containers that it adds. Only an admin can read a cluster's own. */
function added(name: string): V1Container {
  const requests = { cpu: '50m', memory: '10Mi', 'ephemeral-storage': '500Mi' };
  const limits = { cpu: '500m', memory: '100Mi', 'ephemeral-storage': '5Gi' };
  return { name, resources: { requests, limits } };
}

/** An experiment whose "nodes" are the trials that run at a time, beside its algorithm's pod. */
export function experimentDemand(trial: IDemand, parallel: number, stopsEarly: boolean): IScalable {
  const [first, ...others] = trial.pods;
  const spec = first.template.spec!;
  const leader = { ...spec, containers: [...spec.containers, added(COLLECTOR)] };
  const pods = [
    { template: { ...first.template, spec: leader }, count: 1 },
    { ...first, count: first.count - 1 },
    ...others
  ];
  const containers = ['suggestion', ...(stopsEarly ? ['early-stopping'] : [])].map(added);
  return {
    size: { nodes: parallel, gpus: 0 },
    fewestNodes: 1,
    at({ nodes: trials }) {
      const objects = Object.entries(trial.objects).map(([kind, count]) => [kind, count * trials]);
      const { services = 0, ...rest } = Object.fromEntries(objects);
      return {
        pods: [
          ...pods.map(group => ({ ...group, count: group.count * trials })),
          { template: { spec: { containers } }, count: 1 }
        ],
        objects: { ...rest, services: services + 1, 'deployments.apps': 1 }
      };
    }
  };
}
