import { expect, onTestFinished, test } from 'vitest';
import type { Holder } from '../../src/contract/resources';
import { Profile } from '../support/cluster';
import { batchJob, NOWHERE, sleepingPod } from '../support/gauges';
import { Jupyter } from '../support/jupyter';
import { LONG } from '../support/tiers';

test('holders are named after the pipeline run or the experiment above them', LONG, async () => {
  const profile = await Profile.create();
  onTestFinished(() => profile.remove());
  const below = (apiVersion: string, kind: string, metadata: { name: string } & object) => {
    profile.apply({ apiVersion, kind, metadata, spec: {} });
    const { name, uid } = profile.get(kind, metadata.name).metadata;
    return [{ apiVersion, kind, name, uid, controller: true }];
  };
  const run = { 'pipeline/runid': '7b81f77b', 'workflows.argoproj.io/workflow': 'refit-wwt6p' };
  const workflow = {
    name: 'refit-wwt6p',
    labels: run,
    annotations: { 'pipelines.kubeflow.org/run_name': 'Nightly refit' }
  };
  const trial = { name: 'tune-x7', labels: { 'katib.kubeflow.org/experiment': 'tune' } };
  profile.setQuota({ 'requests.cpu': '1' });
  profile.apply(
    {
      kind: 'Pod',
      metadata: {
        name: 'step',
        labels: run,
        ownerReferences: below('argoproj.io/v1alpha1', 'Workflow', workflow)
      },
      spec: sleepingPod({ cpu: '1' }, NOWHERE)
    },
    {
      ...batchJob(trial.name, 1, sleepingPod({ cpu: '2' }, NOWHERE)),
      metadata: { name: trial.name, ownerReferences: below('kubeflow.org/v1beta1', 'Trial', trial) }
    }
  );
  const jupyter = await Jupyter.start(profile.project({}));
  onTestFinished(() => jupyter.stop());
  await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });

  const route = 'resources/holders?quota=kf-resource-quota&resource=requests.cpu';
  const holders: Holder[] = (await jupyter.call('GET', route)).holders;
  expect(holders).toMatchObject([
    { title: 'Pipeline run', name: '7b81f77b', label: 'Nightly refit', amount: 1 },
    { title: 'Experiment', name: 'tune', waiting: 2 }
  ]);
});
