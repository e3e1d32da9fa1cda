import type { Compute } from '../../contract/notebook';
import type { Gang } from '../../contract/training';

export type Role = 'master' | 'chief' | 'worker' | 'ps' | 'evaluator';

/** One pod of a training. runner/gang/members.py numbers them alike. */
export interface IMember {
  /** Such as `worker-1`. */
  name: string;
  role: Role;
  /** Among those of its role. */
  index: number;
  /** One for each process that runs the cells. */
  ranks: number[];
}

/** How many pods have each role, in the order of their ranks. */
export function rolesOf(gang: Gang): [Role, number][] {
  const { framework, nodes, chief, parameterServers, evaluator } = gang;
  const leads = framework === 'pytorch' || chief ? 1 : 0;
  const roles: [Role, number][] = [
    [framework === 'pytorch' ? 'master' : 'chief', leads],
    ['worker', nodes - leads],
    ['ps', parameterServers],
    ['evaluator', Number(evaluator)]
  ];
  return roles.filter(([, count]) => count > 0);
}

export function membersOf(gang: Gang): IMember[] {
  const each = gang.spawns ? 1 : gang.processes;
  return rolesOf(gang)
    .flatMap(([role, count]) => Array.from({ length: count }, (_, index) => ({ role, index })))
    .map(({ role, index }, position) => ({
      name: `${role}-${index}`,
      role,
      index,
      ranks: Array.from({ length: each }, (_, local) => position * each + local)
    }));
}

/** The cost of all of a step's pods for one hour, where its profile has a price. */
export function hourlyCost({ price }: Compute, gang: Gang | null): number | null {
  return price === undefined ? null : price * (gang ? membersOf(gang).length : 1);
}
