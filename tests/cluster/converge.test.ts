import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { IMAGES, Profile } from '../support/cluster';
import { notebook } from '../support/notebooks';
import { expectConverged } from '../support/training';

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

const CLUSTER = ['--target', 'cluster'];
const TRAIN = ['n.ipynb', ...CLUSTER, '--image', IMAGES.training, '--kind', 'job', '--nodes', '2'];

/** Unless it began from a checkpoint, the training stands still after its fifth epoch. */
const STALL = `import builtins, os, time
is_first_start = not os.path.exists("checkpoints")
def print(*words):
    builtins.print(*words)
    while is_first_start and words[0].startswith("epoch=5 "): time.sleep(0.1)`;

async function train(framework: string, ...before: string[]) {
  const example = JSON.parse(readFileSync(`examples/train-${framework}.ipynb`, 'utf8'));
  example.cells.splice(2, 0, ...notebook(before).cells);
  const project = profile.project({ 'n.ipynb': example });
  const id = await project.detach(...TRAIN);
  const log = (...options: string[]) => project.output('logs', id, ...CLUSTER, ...options);
  const finish = async () => {
    const { stdout, stderr } = await project.slipway('logs', id, ...CLUSTER, '--follow');
    expect(stderr).toContain(`Run ${id} succeeded`);
    return [stdout, await log('--rank', '1')];
  };
  return { project, id, finish };
}

describe.concurrent('two pods of an Indexed Job', () => {
  test('train a PyTorch model, and go on from the checkpoint when one is deleted', async () => {
    const { project, id, finish } = await train('pytorch', STALL);
    const following = project.startSlipway('logs', id, ...CLUSTER, '--follow');
    await expect.poll(() => following.seen.stdout, { timeout: 250_000 }).toContain('epoch=5 ');
    following.child.kill();
    const second = `slipway/run=${id},batch.kubernetes.io/job-completion-index=1`;
    profile.kubectl('delete', 'pod', '--selector', second, '--wait=false');
    const printed = await finish();
    expectConverged(printed);
    for (const text of printed) {
      expect(text).toMatch(/epoch=5 [^]*going on after epoch 5\nepoch=6 /);
    }
  });

  test('train a TensorFlow model', async () => {
    expectConverged(await (await train('tensorflow')).finish());
  });
});
