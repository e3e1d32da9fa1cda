import { describe, expect, test } from 'vitest';
import { writeSettings } from '../support/jupyter';
import { notebook, step } from '../support/notebooks';
import { node, pipeline } from '../support/pipelines';
import { Project } from '../support/project';

const DDP = 'import torch.distributed as dist\ndist.init_process_group("gloo")';
const SETTINGS = '../home/.jupyter/lab/user-settings/jupyterlab-slipway/plugin.jupyterlab-settings';

describe.concurrent('profiles', () => {
  test('an imported profile_list joins the settings, and sizes only the step that trains', async () => {
    const list = [
      {
        display_name: 'Two GPUs',
        price: 1.5,
        kubespawner_override: { mem_guarantee: '28G', extra_resource_limits: { 'amd.com/gpu': 2 } }
      },
      { display_name: 'Broken', kubespawner_override: { cpu_limit: 'many' } }
    ];
    const project = new Project({
      'hub.json': `\uFEFF${JSON.stringify(list, null, 2).replaceAll('\n', '\r\n')}`,
      'n.ipynb': notebook([step('load', 'rows = 3'), step('fit', DDP, { compute: { cpu: 64 } })])
    });
    writeSettings(project, 'jupyterlab-slipway:plugin', { s3Region: 'north' });

    const imported = await project.slipway('profiles', '--import', 'hub.json');
    expect(imported.stderr).toMatch(
      /"broken" is left out for its field cpu_limit[^]*Saved 1 profile/
    );
    expect(project.read(SETTINGS)).toMatch(/^\/\/ comments are allowed\n{"s3Region":"north",/);
    expect(await project.json('profiles')).toMatchObject([
      { name: 'two-gpus', source: 'settings' },
      ...['small', 'gpu', 'gpu-4'].map(name => ({ name, source: 'shipped' }))
    ]);

    const flags = ['--step', 'fit', '--nodes', '3', '--profile', 'Two GPUs'];
    expect((await project.json('plan', 'n.ipynb', ...flags)).steps).toMatchObject([
      { compute: { gpus: '' }, training: null, hourlyCost: null },
      {
        compute: { profile: 'two-gpus', cpu: '', memory: '28Gi', gpuResource: 'amd.com/gpu' },
        training: { framework: 'pytorch', nodes: 3, processes: 2 },
        hourlyCost: 4.5
      }
    ]);
  });

  test('an unknown name is refused, unless a file names it for a rehearsal here', async () => {
    const project = new Project({
      'n.ipynb': notebook(['1'], { slipway: { compute: { profile: 'team-a100' } } })
    });
    expect(await project.slipway('plan', 'n.ipynb', '--profile', 'huge')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no profile "huge"; choose one of small, gpu, gpu-4.')
    });
    expect(await project.output('plan', 'n.ipynb')).toContain('it runs without it');
  });

  test("with no cluster to ask, the settings' profiles still serve", async () => {
    const project = new Project({ 'my train.py': DDP });
    const flags = ['--target', 'cluster', '--profile', 'gpu-4', '--nodes', '2'];
    const printed = await project.output('plan', 'my train.py', ...flags);
    expect(printed).toContain('profile: gpu-4 (40 CPU, 170Gi, 4 GPUs)');
    expect(printed).toContain('training: PyTorch, 2 nodes × 4 processes = 8 ranks');
    expect(printed).toContain("the team's could not be read");
  });
});

test("one node's script does not decide how another trains", async () => {
  const project = new Project({
    'a/train.py': `import torch.multiprocessing as mp\n${DDP}\nmp.spawn(print)`,
    'b/train.py': 'import net',
    'b/net.py': 'import tensorflow',
    'p.pipeline': pipeline([
      node({ id: 'a', label: 'a', file: 'a/train.py' }),
      node({ id: 'b', label: 'b', file: 'b/train.py', after: ['a'] })
    ])
  });
  const { steps, warnings } = await project.json('plan', 'p.pipeline', '--step=b', '--nodes=2');
  expect(steps[1].training).toMatchObject({ framework: 'tensorflow', spawns: false });
  expect(warnings).toEqual([{ message: expect.stringContaining('Step b: Nothing in the code') }]);
});
