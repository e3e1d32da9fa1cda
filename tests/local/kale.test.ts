import { describe, expect, test } from 'vitest';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';

type KaleCell = [source: string, tags?: string[], metadata?: object];

function kale(cells: KaleCell[], metadata: object = {}) {
  const made = notebook(
    cells.map(([source, tags]) => ({ source, tags })),
    metadata
  );
  made.cells.forEach((cell, at) => Object.assign(cell.metadata, cells[at][2]));
  return made;
}

const reference = (name: string, file: unknown, ...tags: string[]): KaleCell => [
  '# Another notebook runs here.',
  [`notebook:${name}`, ...tags],
  { notebook_path: file }
];
const edgesOf = (steps: { name: string; after: string[] }[]) =>
  steps.map(({ name, after }) => [name, ...after].join(' < '));
const messagesOf = (warnings: { message: string }[]) => warnings.map(({ message }) => message);

describe.concurrent('a notebook runs unchanged', () => {
  const ERAS: Record<string, object> = {
    '0.2': kale(
      [
        ['import math', ['imports']],
        ['side = 3', ['parameters']],
        ['area = side * side', ['block:square']],
        ['root = math.sqrt(area)', ['block:root', 'prev:square', 'out']],
        ['print(area, root)', ['block:show', 'prev:square;root', 'in']]
      ],
      { kubeflow_noteobok: { pipeline_name: 'p', docker_image: '', volumes: [] } }
    ),
    '0.7': kale(
      [
        ['import math', ['imports']],
        ['side = 3', ['pipeline-parameters']],
        ['def squared(x):\n    return x * x', ['functions']],
        ['area = squared(side)', ['block:square', 'limit:nvidia.com/gpu:1']],
        ['raise RuntimeError', ['skip', 'prev:gone']],
        ['pass', ['step:root', 'prev:square', 'annotation:board:http://x:80']],
        ['root = math.sqrt(area)', ['block:', 'prev:gone']],
        ['print(area, root)', ['step:show', 'prev:root', 'limit:gpu:many']]
      ],
      {
        kernelspec: { name: 'conda-env-of-the-author', language: 'python' },
        kubeflow_notebook: {
          docker_image: 'registry.example/kale:0.7',
          autosnapshot: true,
          katib_run: true,
          steps_defaults: ['label:access-ml-pipeline:true'],
          volumes: [{ name: 'workspace', type: 'clone', mount_point: '/home/jovyan' }]
        }
      }
    ),
    '2.3': kale(
      [
        ['import math', ['imports']],
        ['side = 3', ['pipeline-parameters']],
        [
          'area = side * side',
          ['step:square', 'image:python:3.12', 'secret:db:password:DB_PASSWORD']
        ],
        [
          'root = math.sqrt(area)',
          ['step:root', 'prev:square', 'cache:disabled', 'report:disabled']
        ],
        ['print(area, root)', ['step:show', 'prev:root']]
      ],
      {
        kubeflow_notebook: {
          base_image: 'python:3.12',
          enable_caching: true,
          security_context: { enabled: false },
          volumes: [{ name: 'sets', type: 'pvc', mount_point: '/sets', expose_as_env_var: true }]
        }
      }
    )
  };
  test.each(Object.keys(ERAS))('from Kale %s', async era => {
    const project = new Project({ 'n.ipynb': ERAS[era] });
    expect(await project.output('run', 'n.ipynb', '--param', 'side=4')).toBe('16 4.0\n');
    const [{ steps }] = await project.json('runs');
    expect(steps.map(({ name }: { name: string }) => name)).toEqual(['square', 'root', 'show']);
  });
});

test.concurrent(
  "settings are laid from Kale's for the notebook up to ours for the step",
  async () => {
    const defaults = ['limit:cpu:1', 'limit:memory:1Gi', 'limit:nvidia.com/gpu:1', 'label:team:a'];
    const project = new Project({
      'n.ipynb': kale(
        [
          ['a = 1', ['step:plain']],
          [
            'b = 1',
            ['step:own', 'limit:cpu:4', 'image:host:5000/tag:1', 'label:team:b'],
            { slipway: { compute: { cpu: 5 } } }
          ]
        ],
        {
          kubeflow_notebook: { docker_image: 'kale', steps_defaults: defaults },
          slipway: { compute: { memory: '2Gi', cpu: 2 } }
        }
      )
    });
    const { steps, warnings } = await project.json(
      'plan',
      'n.ipynb',
      '--cpu',
      '3',
      '--image',
      'flag'
    );
    expect(warnings).toEqual([]);
    expect((await project.json('plan', 'n.ipynb', '--image', '')).steps[0].compute.image).toBe('');
    expect(steps).toMatchObject([
      { compute: { gpus: '1', memory: '2Gi', cpu: '3', image: 'flag', labels: [{ value: 'a' }] } },
      { compute: { gpus: '1', cpu: '5', image: 'host:5000/tag:1', labels: [{ value: 'b' }] } }
    ]);
  }
);

test.concurrent('a step with caching switched off is never reused', async () => {
  const stamp = 'import uuid\nprint(uuid.uuid4())';
  const project = new Project({
    'n.ipynb': kale(
      [
        [stamp, ['step:kept', 'cache:enabled']],
        [stamp, ['step:fresh']]
      ],
      { kubeflow_notebook: { enable_caching: false } }
    )
  });
  const lines = async () => (await project.output('run', 'n.ipynb', '--reuse')).split('\n');
  const [first, second] = [await lines(), await lines()];
  expect(second[0]).toBe(first[0]);
  expect(second[1]).not.toBe(first[1]);
});

describe.concurrent('the notebook: tag', () => {
  test('runs another notebook in its place, in its folder, with its modules and files', async () => {
    const project = new Project({
      'n.ipynb': kale([
        ['import tools\nrows = [1, 2]\nname = "extra"', ['step:start']],
        reference('more', 'parts/more.ipynb', 'prev:start'),
        ['total = tools.total(rows)'],
        ['print(total, box.size, open("note.txt").read())', ['step:report', 'prev:more']]
      ]),
      'tools.py': 'total = sum',
      'note.txt': 'from the top',
      'parts/more.ipynb': kale([
        ['import boxes', ['imports']],
        ['rows.append(int(open(f"{name}.txt").read()))\nbox = boxes.Box()\nprint("more")']
      ]),
      'parts/boxes.py': 'class Box:\n    size = 7',
      'parts/extra.txt': '39'
    });
    const { steps, warnings } = await project.json('plan', 'n.ipynb');
    expect(warnings).toEqual([]);
    expect(steps).toMatchObject([
      { name: 'start', head: 0 },
      { name: 'more', head: 1, after: ['start'] },
      { name: 'report', head: 3, cells: [2, 3], after: expect.arrayContaining(['more']) }
    ]);
    for (const split of ['tags', 'none']) {
      expect(await project.output('run', 'n.ipynb', '--split', split)).toBe(
        'more\n42 7 from the top\n'
      );
    }
  });

  test('brings the steps of a tagged notebook, with its settings', async () => {
    const project = new Project({
      'n.ipynb': kale([
        ['a = 1', ['step:load']],
        reference('twin', 'twin.ipynb', 'prev:load', 'limit:cpu:2'),
        ['print(a, c, d)', ['step:end', 'prev:twin']]
      ]),
      'twin.ipynb': kale(
        [
          ['factor = 2', ['pipeline-parameters']],
          ['b = 10', ['step:load']],
          ['c = b * factor', ['step:left', 'prev:load', 'limit:cpu:3']],
          ['d = b + 1', ['step:right', 'prev:load']]
        ],
        { kubeflow_notebook: { base_image: 'twin:1' } }
      )
    });
    const { steps } = await project.json('plan', 'n.ipynb');
    expect(edgesOf(steps)).toEqual([
      'load',
      'twin_load < load',
      'left < twin_load',
      'right < twin_load',
      'end < load < left < right'
    ]);
    expect(
      steps.map(
        ({ compute }: { compute: Record<string, string> }) => `${compute.image} ${compute.cpu}`
      )
    ).toEqual([' ', 'twin:1 2', 'twin:1 3', 'twin:1 2', ' ']);
    const args = ['--param', 'factor=3', '--output', 'executed.ipynb'];
    expect(await project.output('run', 'n.ipynb', ...args)).toBe('1 30 11\n');
    expect(edgesOf((await project.json('plan', 'executed.ipynb')).steps)).toEqual(edgesOf(steps));
  });

  test("warns at the reference, and names the other file's cell", async () => {
    const project = new Project({
      'n.ipynb': kale([['a = 1', ['step:start']], reference('other', 'other.ipynb')]),
      'other.ipynb': kale([['b = a'], ['\nprint(absent)']])
    });
    expect((await project.json('plan', 'n.ipynb')).warnings).toEqual([
      {
        cell: 1,
        message: expect.stringContaining('absent, which other.ipynb, cell 2, line 2 uses')
      }
    ]);
  });

  test.each([
    ['gone.ipynb', 'There is no file gone.ipynb'],
    ['broken.ipynb', 'broken.ipynb is not valid JSON'],
    ['n.ipynb', 'only one level deep'],
    ['r.ipynb', 'is written in R'],
    [7, 'It names no file']
  ])('refuses a reference to %s', async (file, cause) => {
    const project = new Project({
      'n.ipynb': kale([['a = 1'], reference('other', file), ['b = 1', ['step:end', 'prev:other']]]),
      'broken.ipynb': '{"cells": [',
      'r.ipynb': notebook(['x <- 1'], { kernelspec: { name: 'ir', language: 'R' } })
    });
    const { status, stderr } = await project.slipway('run', 'n.ipynb');
    expect(status).toBe(2);
    expect(stderr).toMatch(/^The tag notebook:other on cell 2 cannot be followed\. .*\n$/);
    expect(stderr).toContain(cause);
    expect(project.stored()).toEqual([]);
  });
});

test.concurrent("a tag that is not on a step's first cell is reported", async () => {
  const project = new Project({
    'n.ipynb': kale([
      ['a = 1', ['step:a']],
      ['b = 1', ['block:', 'limit:cpu:2']]
    ])
  });
  const { steps, warnings } = await project.json('plan', 'n.ipynb');
  expect(steps[0].compute.cpu).toBe('');
  expect(messagesOf(warnings)).toEqual([
    expect.stringContaining('cell 2 (limit:cpu:2) are not applied')
  ]);
});
