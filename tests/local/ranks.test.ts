import { rmSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import type { Curves } from '../../src/contract/curves';
import type { LogPage } from '../../src/contract/journal';
import { Jupyter } from '../support/jupyter';
import { notebook, waitFor, writeFiles } from '../support/notebooks';
import { Project } from '../support/project';

const STEPS = 12_000;
/** The ranks take turns, in halves of lines, and then each prints more than a page holds. */
const turns = (folder: string) => `
import os, pathlib, time
rank = int(os.environ["RANK"])
for turn in range(rank, 4, 2):
    print("turn", end=" ", flush=True)
    while turn and not os.path.exists(f"${folder}/turn{turn - 1}"): time.sleep(0.01)
    time.sleep(0.1)
    print(turn, flush=True)
    pathlib.Path(f"${folder}/turn{turn}").touch()
while not os.path.exists("${folder}/turn3"): time.sleep(0.01)
time.sleep(0.1)
for step in range(${STEPS}):
    print(f"step={step} loss={99 if step == 777 else rank + 1 / (step + 1)} {'.' * 40}")
`;

const project = new Project();
let jupyter: Jupyter;
let id: string;

beforeAll(async () => {
  const { folder } = project;
  project.write({
    'n.ipynb': notebook([turns(folder), waitFor(`${folder}/go`), 'print("end", rank, end="")'])
  });
  [jupyter, id] = await Promise.all([
    Jupyter.start(project),
    project.detach('n.ipynb', '--framework', 'pytorch', '--nodes', '2')
  ]);
});
afterAll(async () => {
  project.write({ go: '' });
  await jupyter.stop();
});

test('the merged log is followed in whole lines, and each rank has its own curves', async () => {
  const following = project.startSlipway('logs', id, '--rank', 'all', '--follow');
  const lossOf = async (rank: number) => {
    const { steps }: Curves = await jupyter.call('GET', `runs/${id}/curves?rank=${rank}`);
    return steps.at(0)?.charts[0].curves[0];
  };
  for (const rank of [0, 1]) {
    await expect.poll(async () => (await lossOf(rank))?.last).toBe(rank + 1 / STEPS);
  }
  const { x, y } = (await lossOf(1))!;
  expect(x.length).toBeLessThanOrEqual(1000);
  expect(y[x.indexOf(777)]).toBe(99);

  project.write({ go: '' });
  const lines = (await following.done).stdout.trimEnd().split('\n');
  expect(await lossOf(1)).toMatchObject({ x, y, earlier: [] });
  const [one, all] = await Promise.all(
    ['1', 'all'].map(r => project.output('logs', id, '--rank', r))
  );
  const own = lines.flatMap(line => /^\[rank 1\] (.*)/.exec(line)?.[1] ?? []);
  expect(own.join('\n')).toBe(one);
  expect(own.length).toBe(STEPS + 3);
  expect(lines.length).toBe(2 * own.length);
  expect(all.split('\n').slice(0, 4)).toEqual([0, 1, 2, 3].map(n => `[rank ${n % 2}] turn ${n}`));

  const first: LogPage = await jupyter.call('GET', `runs/${id}/log?rank=all`);
  expect(first).toMatchObject({ more: true, cursor: expect.any(String) });

  // A pod that is lost for good leaves chunks and no result.
  const result = project.stored().find(file => file.endsWith('/1/1/result.json'))!;
  const { sha256 } = JSON.parse(project.read(result)).journal;
  const journal = project.read(project.stored().find(file => file.endsWith(sha256))!);
  const chunk = (at: number) =>
    result.replace(
      /runs\/([^/]+)\/steps(.*)result.json$/,
      `journals/$1$2${String(at).padStart(15, '0')}`
    );
  rmSync(result);
  writeFiles('/', { [chunk(0)]: journal.slice(0, 100), [chunk(100)]: journal.slice(100) });
  expect(await project.output('logs', id, '--rank', 'all')).toBe(all);
});

test('a rank that there is not, and a cursor that is none, are refused', async () => {
  const [word, high] = await Promise.all(
    ['one', '2'].map(r => project.slipway('logs', id, '--rank', r))
  );
  expect(word).toMatchObject({ status: 2, stderr: expect.stringContaining('is not a rank') });
  expect(high).toMatchObject({ status: 2, stderr: expect.stringContaining('use 0 to 1') });
  await expect(jupyter.call('GET', `runs/${id}/curves?rank=2`)).rejects.toThrow('has no rank 2');
  await expect(jupyter.call('GET', `runs/${id}/log?rank=all&cursor=x`)).rejects.toThrow('400');
});
