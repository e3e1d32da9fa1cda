import { Compute, type Deployment } from '../../contract/notebook';
import { nameProblem } from '../managed/names';
import { type ComputeProblems, computeProblems } from '../plan/compute';

const MOST_REPLICAS = 1000;
const LONGEST_LABEL = 63;

type Size = Pick<Deployment, 'compute' | 'minReplicas' | 'maxReplicas'>;
export type DeploymentProblems = ComputeProblems &
  Partial<Record<'name' | 'minReplicas' | 'maxReplicas', string>>;

/** KServe makes a Service's name and a host name of it. */
export function longestName(namespace: string): number {
  const added = ['-predictor-00001-private', `-predictor-${namespace}`];
  return LONGEST_LABEL - Math.max(...added.map(({ length }) => length));
}

/** What is wrong with each field, so that the form and the gateway refuse alike. */
export function sizeProblems({ compute, minReplicas, maxReplicas }: Size): DeploymentProblems {
  const isCount = (count: number, least: number) =>
    Number.isInteger(count) && count >= least && count <= MOST_REPLICAS;
  const problems: DeploymentProblems = computeProblems(Compute.parse(compute));
  if (!isCount(minReplicas, 0)) {
    problems.minReplicas = `Minimum replicas is not valid; write a whole number from 0 to ${MOST_REPLICAS}.`;
  }
  const least = problems.minReplicas ? 1 : Math.max(minReplicas, 1);
  if (!isCount(maxReplicas, least)) {
    problems.maxReplicas = `Maximum replicas is not valid; write a whole number from ${least} to ${MOST_REPLICAS}.`;
  }
  return problems;
}

export function deploymentProblems(
  deployment: Size & { name: string },
  namespace: string
): DeploymentProblems {
  const name = nameProblem(deployment.name, longestName(namespace));
  return { ...(name && { name }), ...sizeProblems(deployment) };
}
