import path from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { admitted, withEverySetting } from '../support/manifests';
import { notebook } from '../support/notebooks';
import { REPOSITORY } from '../support/project';

const CRDS = path.join(
  process.env.SLIPWAY_UPSTREAM ?? path.join(REPOSITORY, '../shared/upstream'),
  'crds'
);

let profile: Profile;
beforeAll(async () => {
  profile = await Profile.create();
});
afterAll(() => profile.remove());

test('a TrainJob takes the shape of Trainer 2.1 where that is served', async () => {
  const serve = (file: string) =>
    void profile.kubectl('replace', '--filename', path.join(CRDS, file));
  serve('older/trainjobs-v2.1.0.yaml');
  onTestFinished(() => serve('trainjobs.yaml'));
  const project = withEverySetting(profile);
  await expect
    .poll(
      async () => (await admitted(profile, project, '--kind', 'trainjob')).spec.podTemplateOverrides
    )
    .toMatchObject([
      {
        targetJobs: [{ name: 'main' }],
        metadata: { labels: { 'sidecar.istio.io/inject': 'false' } },
        spec: { nodeSelector: { pool: 'yes' }, containers: [{ name: 'node' }] }
      }
    ]);
});

test('a training names the taint that keeps it off the node', async () => {
  profile.kubectl('taint', 'node', 'node', 'team=vision:NoSchedule');
  onTestFinished(() => void profile.kubectl('taint', 'node', 'node', 'team-'));
  const project = profile.project({ 'n.ipynb': notebook(['import torch.distributed']) });
  const cluster = ['--target', 'cluster'];
  const id = await project.detach(
    'n.ipynb',
    ...cluster,
    '--nodes',
    '2',
    '--kind',
    'job',
    '--image',
    IMAGES.plain
  );
  await expect
    .poll(() => project.json('runs', ...cluster))
    .toMatchObject([
      {
        state: 'pending',
        reason: expect.stringMatching(
          /taint( team=vision)?, which it does not tolerate; add a toleration/
        )
      }
    ]);
  await project.output('cancel', id, ...cluster);
});
