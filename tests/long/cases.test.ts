import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { readCases, resultLines } from '../support/cases';
import { fromCondaForge } from '../support/conda';
import { type Files, notebook, step, temporaryFolder } from '../support/notebooks';
import { Project } from '../support/project';

const UNDER_NBCLIENT = `
import nbclient, nbformat
for cell in nbclient.execute(nbformat.read("n.ipynb", 4)).cells:
    print("".join(o.text for o in cell.get("outputs", []) if o.get("name") == "stdout"))`;

async function underNbclient(project: Project): Promise<string[]> {
  const { stdout, stderr } = await project.start('python', ['-c', UNDER_NBCLIENT]).done;
  expect(resultLines(stdout), stderr).toHaveLength(1);
  return resultLines(stdout);
}

test.for(readCases('state.txt'))('nbclient prints the line that $name expects', async each => {
  expect(await underNbclient(new Project(each.files))).toEqual([each.expected]);
});

describe('with PyTorch, Keras and pandas 2', () => {
  let withFrameworks: (files: Files) => Project;
  beforeAll(() => {
    const bin =
      process.env.SLIPWAY_TEST_FRAMEWORKS ??
      fromCondaForge('python=3.12', 'ipykernel', 'pytorch-cpu', 'keras', 'pandas<3');
    const argv = [path.join(bin, 'python'), '-m', 'ipykernel_launcher', '-f', '{connection_file}'];
    const JUPYTER_PATH = temporaryFolder({
      'kernels/python3/kernel.json': { argv, language: 'python', display_name: 'Frameworks' }
    });
    withFrameworks = files => new Project(files, { JUPYTER_PATH });
  });

  test.for(readCases('frameworks.txt'))('$name prints what nbclient does', async ({ files }) => {
    const split = resultLines(await withFrameworks(files).output('run', 'n.ipynb'));
    expect(split).toEqual(await underNbclient(withFrameworks(files)));
  });

  test('gradients through a tensor from another step are refused, not left out', async () => {
    const cells = [
      step('forward', 'import torch\nw = torch.ones(1, requires_grad=True)\nloss = (w * 2).sum()'),
      step('backward', 'loss.backward()\nprint(w.grad)')
    ];
    expect(
      await withFrameworks({ 'n.ipynb': notebook(cells) }).slipway('run', 'n.ipynb')
    ).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringContaining('call backward in the step that computes it')
    });
  });

  test("a storage that was on a GPU is rebuilt on the CPU by the runner's loader", async () => {
    const source = `from slipway_runner.values import tensors
import torch
storage = tensors._storage(4, "cuda:1", bytes([1, 2, 3, 4]))
print(torch.cuda.is_available(), storage.device, storage.tolist())`;
    const project = withFrameworks({ 'n.ipynb': notebook([source]) });
    expect(await project.output('run', 'n.ipynb')).toBe('False cpu [1, 2, 3, 4]\n');
  });
});
