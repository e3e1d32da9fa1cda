import { expect, onTestFinished, test } from 'vitest';
import { keys } from '../../src/core/store/layout';
import { IMAGES, Profile, testbedStore } from '../support/cluster';
import { Jupyter } from '../support/jupyter';
import { notebook, parameters } from '../support/notebooks';
import { LONG } from '../support/tiers';

/** Has the API server refuse the name `late`, but only once it is no dry run. */
function lateRefusal(namespace: string): object[] {
  const apiVersion = 'admissionregistration.k8s.io/v1';
  const metadata = { name: namespace };
  const rule = {
    apiGroups: ['kubeflow.org'],
    apiVersions: ['*'],
    operations: ['CREATE'],
    resources: ['experiments']
  };
  const namespaceSelector = { matchLabels: { 'kubernetes.io/metadata.name': namespace } };
  const expression = "object.metadata.name != 'late' || request.dryRun";
  return [
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicy',
      metadata,
      spec: {
        matchConstraints: { namespaceSelector, resourceRules: [rule] },
        validations: [{ expression, message: 'not today' }]
      }
    },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: namespace, validationActions: ['Deny'] }
    }
  ];
}

test('an experiment holds its code and secrets only for as long as it exists', LONG, async () => {
  const profile = await Profile.create();
  profile.apply(...lateRefusal(profile.name));
  const cells = [parameters('x = 1'), 'import os\nos.environ["HF_TOKEN"]'];
  const project = profile.project(
    { 'n.ipynb': notebook(cells, { slipway: { compute: { image: IMAGES.plain, cpu: '100m' } } }) },
    { HF_TOKEN: 'hf_Zq81xKw0PbT5rLmN' }
  );
  const jupyter = await Jupyter.start(project);
  onTestFinished(async () => {
    await jupyter.stop();
    const kinds = 'validatingadmissionpolicies,validatingadmissionpolicybindings';
    profile.kubectl('delete', kinds, profile.name);
    profile.remove();
  });
  await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
  const choices = { HF_TOKEN: true };
  await jupyter.call('POST', 'secrets/consent', { path: 'n.ipynb', target: 'cluster', choices });
  const spans = { x: { kind: 'range', min: '1', max: '99' } };
  const post = (route: string, name: string, requestId = name) =>
    jupyter.call('POST', route, {
      requestId,
      path: 'n.ipynb',
      sweep: { name, spans, metric: 'loss', goal: 'minimize' }
    });
  const held = async () => [
    (await testbedStore(project.env.SLIPWAY_STORE!).list(keys.tuningIndex)).length,
    profile.names('secrets').filter(name => name.startsWith('slipway-sent-')).length
  ];

  profile.setQuota({ 'requests.cpu': '150m' });
  expect((await post('tunings/preview', 'a')).refusal).toContain('Not even one trial fits.');
  profile.kubectl('delete', 'resourcequotas', '--all');

  await post('tunings', 'a');
  await post('tunings', 'a');
  await expect(post('tunings', 'a', 'another')).rejects.toThrow('"a" already');
  await expect(post('tunings', 'late')).rejects.toThrow(/refuses .* "late" \(.*not today\)/);
  expect(await held()).toEqual([1, 1]);
  await jupyter.call('DELETE', 'tunings/a');
  expect(await held()).toEqual([0, 0]);
});
