import * as z from 'zod';
import { SECRET_PREFIX } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import { withBurst } from '../../core/burst/steps';
import { exportedSecret } from '../../core/export/choices';
import { isObjectName } from '../../core/kubernetes/names';
import { withVariables } from '../../core/workloads/manifests';
import type { KubernetesClient } from '../kubernetes/client';

/** What a relay's pod knows of its step that the plan cannot. runner/pipeline/performer.py writes it. */
export const Errand = z.object({
  /** The Secret that a component was told to burst to; empty for home. */
  target: z.string().nullable(),
  /** For a step that was planned for a burst target, and stays at home. */
  homeImage: z.string(),
  variables: z.record(z.string(), z.string())
});
export type Errand = z.infer<typeof Errand>;

/** The step as its pipeline wants it run. It refuses a target that cannot be had. */
export async function directed(
  client: KubernetesClient,
  planned: Step,
  { target, homeImage, variables }: Errand
): Promise<Step> {
  const step = { ...planned, compute: withVariables(planned.compute, variables) };
  if (target && !(isObjectName(target) && (await client.get('secrets', target)))) {
    throw new SlipwayError(
      'invalid',
      `Namespace "${client.namespace}" has no Secret ${JSON.stringify(target)} to burst to; add that target, or name none to run at home.`
    );
  }
  if (target === null || target === exportedSecret(step)) {
    return step;
  }
  requireUntied(step, target);
  const { compute } = withBurst(step, target && SECRET_PREFIX + target);
  return { ...step, compute: target ? compute : { ...compute, image: homeImage } };
}

/** Elsewhere the step would run without them, and might give another result. */
function requireUntied({ compute: { volumes, secrets, burst } }: Step, target: string): void {
  const [tie] = [
    ...volumes.map(({ claim }) => `the claim "${claim}"`),
    ...secrets.map(({ name }) => `the Secret "${name}"`)
  ];
  const at = (name?: string) => (name ? `on "${name}"` : 'at home');
  if (tie) {
    throw new SlipwayError(
      'invalid',
      `The step uses ${tie} ${at(burst)}, and so cannot run ${at(target)}; export it for there, or pass that data as an input.`
    );
  }
}
