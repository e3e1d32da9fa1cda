import { expect, onTestFinished, test, type TestContext } from 'vitest';
import { componentsOf } from '../../src/gateway/resources/components';
import { ClusterTarget } from '../../src/gateway/targets/cluster/cluster';
import { hostOf } from '../support/host';
import { AMBIENT } from '../support/kfp-runs';
import {
  absenceOf,
  ADMIN_KUBECONFIG,
  asAdmin,
  type Controller,
  CONTROLLERS,
  deploymentOf
} from '../support/platform';
import { Project } from '../support/project';

const MAY_STOP = Boolean(ADMIN_KUBECONFIG && process.env.SLIPWAY_TEST_OUTAGES);
const PATIENCE = { timeout: 200_000, interval: 1000 };
const targetOf = (env: object) =>
  new ClusterTarget(hostOf(new Project({}, { ...AMBIENT, ...env })), {});
const SILENT = 'Its webhook does not answer; tell an admin.';

async function goesDownAndUp(
  { skip }: TestContext,
  controller: Controller,
  { row = controller as string, env = {}, detail = '' }
) {
  skip(!MAY_STOP, 'It stops controllers; see SLIPWAY_TEST_OUTAGES in docs/contributing.md.');
  const absence = await absenceOf(controller);
  skip(absence !== null, absence ?? '');
  const { metadata, spec } = deploymentOf(controller)!;
  const scale = (to?: number) =>
    asAdmin('scale', 'deployment', metadata!.name!, '-n', metadata!.namespace!, `--replicas=${to}`);
  // Not through the route, which keeps its answer for a minute.
  const target = targetOf(env);
  const health = async () => (await componentsOf(target)).find(({ name }) => name === row);
  expect(await health()).toMatchObject({ status: 'healthy' });

  onTestFinished(() => void scale(spec!.replicas));
  scale(0);
  await expect
    .poll(health, PATIENCE)
    .toMatchObject({ status: 'down', detail: expect.stringContaining(detail) });
  scale(spec!.replicas);
  await expect.poll(health, PATIENCE).toMatchObject({ status: 'healthy' });
}

test.for<[Controller, string]>([
  ['Kubeflow Pipelines', 'Pipelines'],
  ['Katib', SILENT],
  ['Trainer', SILENT],
  ['KServe', SILENT]
])('a stock account sees that %s is stopped', ([controller, detail], context) =>
  goesDownAndUp(context, controller, { detail })
);

test.for<[Controller, string?]>([
  ['Argo Workflows'],
  ['Notebooks'],
  ['Katib'],
  ['Trainer'],
  ['JobSet', 'Trainer'],
  ['KServe']
])('an account that may list Deployments sees that %s is stopped', ([controller, row], context) =>
  goesDownAndUp(context, controller, {
    row,
    env: { KUBECONFIG: ADMIN_KUBECONFIG },
    detail: `${CONTROLLERS[controller].deployment}: 0 of 0 ready`
  })
);
