import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { StepIo } from '../../src/contract/step-io';
import { Jupyter } from '../support/jupyter';
import { type CellSpec, notebook, waitFor } from '../support/notebooks';
import { Project } from '../support/project';

const project = new Project({ 'raw.csv': '1,2,3' });
let jupyter: Jupyter;
beforeAll(async () => void (jupyter = await Jupyter.start(project)));
afterAll(() => jupyter.stop());

async function submit(saved: object, options: object = {}): Promise<string> {
  const request = { requestId: crypto.randomUUID(), path: 'n.ipynb', notebook: saved, ...options };
  return (await jupyter.call('POST', 'runs', request)).id;
}
const statesOf = (id: string) => async () =>
  (await jupyter.call('GET', `runs/${id}`)).steps.map(({ state }: { state: string }) => state);

/** Each input and output as one line. */
async function io(id: string, query = '') {
  const { steps }: { steps: StepIo[] } = await jupyter.call('GET', `runs/${id}/io${query}`);
  const line = (...parts: unknown[]) => parts.filter(Boolean).join(' ');
  return steps.map(({ basis, inputs, outputs }) => ({
    basis,
    in: inputs.map(one => line(one.kind, one.name, one.value, one.from && `from ${one.from}`)),
    out: outputs.map(one =>
      line(one.kind, one.name, one.value, one.isKept && 'kept', one.to.length && `to ${one.to}`)
    )
  }));
}

test("a step's inputs are expected while it runs, and then as they were seen", async () => {
  const go = path.join(project.top, 'go');
  const cells: CellSpec[] = [
    { source: 'scale = 2\nunused = 0', tags: ['parameters'] },
    {
      source: [
        'rows = [int(n) for n in open("raw.csv").read().split(",")]',
        'spare = 1',
        'import pathlib',
        'pathlib.Path("out").mkdir()',
        'pathlib.Path("out/n.txt").write_text("3")'
      ].join('\n'),
      tags: ['step:load']
    },
    {
      source: `${waitFor(go)}\nrows = rows + [int(open("out/n.txt").read())]\ntotal = scale * sum(rows)`,
      tags: ['step:fit']
    },
    { source: 'print(total, rows)', tags: ['step:report'] },
    { source: 'print(total)', tags: ['pipeline-metrics'] }
  ];
  const saved = notebook(cells);
  Object.assign(saved.cells[2].metadata, { slipway: { outputs: { total: true } } });
  const id = await submit(saved, { parameters: { scale: '10' } });
  await expect.poll(statesOf(id)).toEqual(['succeeded', 'running', 'waiting']);
  expect((await io(id)).slice(1)).toEqual([
    { basis: 'expected', in: ['parameter scale 10', 'variable rows from load'], out: [] },
    { basis: 'none', in: [], out: [] }
  ]);

  project.write({ '../go': '' });
  await expect.poll(statesOf(id)).toEqual(['succeeded', 'succeeded', 'succeeded']);
  const seen = await io(id);
  expect(seen).toEqual([
    {
      basis: 'seen',
      in: ['file raw.csv'],
      out: ['variable rows to fit', 'file out/n.txt kept to fit']
    },
    {
      basis: 'seen',
      in: [
        'parameter scale 10',
        'variable rows from load',
        `file ${go}`,
        'file out/n.txt from load'
      ],
      out: ['variable rows to report', 'variable total builtins.int kept to report']
    },
    {
      basis: 'seen',
      in: ['variable rows from fit', 'variable total from fit'],
      out: ['metric total 90']
    }
  ]);
  expect(await io(id, '?step=fit')).toEqual([seen[1]]);
  await expect(io(id, '?step=nope')).rejects.toThrow('has no step "nope"');

  const again = await submit(saved, { parameters: { scale: '10' }, reuse: true });
  await expect.poll(statesOf(again)).toEqual(['reused', 'reused', 'reused']);
  expect(await io(again)).toEqual(seen);
});

test('a long list of files is cut, and says by how many', async () => {
  const id = await submit(notebook(['for n in range(1003): open(f"{n}.txt", "w").close()']));
  await expect.poll(statesOf(id)).toEqual(['succeeded']);
  const [step] = (await jupyter.call('GET', `runs/${id}/io`)).steps;
  expect([step.outputs.length, step.unlisted]).toEqual([1000, { inputs: 0, outputs: 3 }]);
});
