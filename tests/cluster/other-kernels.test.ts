import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { notebook } from '../support/notebooks';
import { expectAnalysis, R_FILES, R_KERNEL, rAnalysis, rEnvironment } from '../support/r-kernel';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

/** Nothing can be installed from inside the testbed. */
const PREFIX = process.env.SLIPWAY_TEST_R;

test('an image without the kernel fails before the first cell', LONG, async () => {
  const project = profile.project({ 'n.ipynb': notebook(['1'], { kernelspec: R_KERNEL }) });
  const run = (image: string) =>
    project.slipway('run', 'n.ipynb', '--target', 'cluster', '--image', image);
  expect(await Promise.all([run(IMAGES.notebook), run(IMAGES.plain)])).toMatchObject([
    { status: 1, stderr: expect.stringMatching(/no kernel "ir" .* \(it has .*python3/) },
    { status: 1, stderr: expect.stringContaining('the kernel "ir" needs jupyter_client') }
  ]);
});

test.skipIf(!PREFIX)('R runs in a pod, though this machine has no such kernel', LONG, async () => {
  const name = `${profile.name}-r`;
  const size = { accessModes: ['ReadOnlyMany'], storageClassName: '' };
  profile.apply(
    {
      kind: 'PersistentVolume',
      metadata: { name },
      spec: {
        ...size,
        capacity: { storage: '2Gi' },
        hostPath: { path: PREFIX },
        claimRef: { namespace: profile.name, name: 'r' }
      }
    },
    {
      kind: 'PersistentVolumeClaim',
      metadata: { name: 'r' },
      spec: { ...size, resources: { requests: { storage: '2Gi' } }, volumeName: name }
    }
  );
  onTestFinished(() => void profile.kubectl('delete', 'pv', name, '--wait=false'));
  profile.kubectl('wait', 'pvc/r', '--for=jsonpath={.status.phase}=Bound', '--timeout=60s');
  const compute = {
    image: IMAGES.notebook,
    volumes: [{ claim: 'r', path: PREFIX, readOnly: true }],
    env: Object.entries(rEnvironment(PREFIX!, '/opt/bin:/usr/bin')).map(([name, value]) => ({
      name,
      value
    }))
  };
  const project = profile.project({ ...R_FILES, 'n.ipynb': rAnalysis({ slipway: { compute } }) });
  await expectAnalysis(project, '--target', 'cluster');
});
