import { expect, onTestFinished, test } from 'vitest';
import { Profile } from '../support/cluster';
import { Gateway, hostWith } from '../support/pipelines-ground';

test("Argo's API alone is no Pipelines, and that is no fault", async () => {
  const profile = await Profile.create();
  onTestFinished(() => profile.remove());
  const gateway = new Gateway(hostWith({ KUBECONFIG: profile.kubeconfig() }));
  const { pipelines, namespace } = gateway.target;
  expect(await namespace.apiGroups()).toContain('argoproj.io');
  expect(await pipelines.find()).toBeNull();
  expect(await gateway.connection()).toMatchObject({ state: 'none', problem: null });
  expect(await pipelines.checks()).toMatchObject([{ status: 'skipped' }]);
  await expect(gateway.call('pipelineRuns', {})).rejects.toThrow('KF_PIPELINES_ENDPOINT');
});
