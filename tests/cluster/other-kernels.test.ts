import { chmodSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { notebook, temporaryFolder } from '../support/notebooks';
import { TESTBED } from '../support/project';
import { expectAnalysis, R_FILES, R_KERNEL, rAnalysis, rEnvironment } from '../support/r-kernel';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

const PREFIX = path.join(TESTBED, 'r');

/** Makes a claim that holds one of this machine's folders. */
function mount(claim: string, folder: string, at = folder) {
  const name = `${profile.name}-${claim}`;
  const [size, kind] = [
    { storage: '2Gi' },
    { accessModes: ['ReadOnlyMany'], storageClassName: '' }
  ];
  const claimRef = { namespace: profile.name, name: claim };
  profile.apply(
    {
      kind: 'PersistentVolume',
      metadata: { name },
      spec: { ...kind, capacity: size, hostPath: { path: folder }, claimRef }
    },
    {
      kind: 'PersistentVolumeClaim',
      metadata: { name: claim },
      spec: { ...kind, resources: { requests: size }, volumeName: name }
    }
  );
  onTestFinished(() => void profile.kubectl('delete', 'pv', name, '--wait=false'));
  profile.kubectl('wait', `pvc/${claim}`, '--for=jsonpath={.status.phase}=Bound', '--timeout=60s');
  return { claim, path: at, readOnly: true };
}

test('an image without the kernel fails before the first cell', LONG, async () => {
  const project = profile.project({ 'n.ipynb': notebook(['1'], { kernelspec: R_KERNEL }) });
  const run = (image: string) =>
    project.slipway('run', 'n.ipynb', '--target', 'cluster', '--image', image);
  expect(await Promise.all([run(IMAGES.notebook), run(IMAGES.plain)])).toMatchObject([
    { status: 1, stderr: expect.stringMatching(/no kernel "ir" .* \(it has .*python3/) },
    { status: 1, stderr: expect.stringContaining('the kernel "ir" needs jupyter_client') }
  ]);
});

test('R runs in a pod, though this machine has no such kernel', LONG, async () => {
  // R calls /usr/bin/which, which in the testbed's images is a link into this folder.
  const alternatives = temporaryFolder({ which: '#!/bin/sh\ncommand -v "$1"\n' });
  chmodSync(path.join(alternatives, 'which'), 0o755);
  const compute = {
    image: IMAGES.notebook,
    volumes: [mount('r', PREFIX), mount('alternatives', alternatives, '/etc/alternatives')],
    env: Object.entries(rEnvironment(PREFIX, '/opt/bin:/usr/bin')).map(([name, value]) => ({
      name,
      value
    }))
  };
  const project = profile.project({ ...R_FILES, 'n.ipynb': rAnalysis({ slipway: { compute } }) });
  await expectAnalysis(project, '--target', 'cluster');
});
