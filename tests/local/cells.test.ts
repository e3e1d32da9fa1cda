import { readdirSync } from 'node:fs';
import path from 'node:path';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { Jupyter } from '../support/jupyter';
import { LiveKernel } from '../support/live-kernel';
import { notebook } from '../support/notebooks';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

const project = new Project({
  'helper.py': 'CALLS = 0\nSCALE = {"by": 3}\ndef scaled(x): return x * SCALE["by"]',
  'data/a.txt': 'from a',
  'b.txt': 'from b',
  'c.txt': 'from c',
  'unused.txt': 'unused'
});
let jupyter: Jupyter;
let kernel: LiveKernel;
beforeAll(async () => {
  jupyter = await Jupyter.start(project);
  kernel = await LiveKernel.start(jupyter);
});
beforeEach(async () => void (await kernel.run('%reset -f')));
afterAll(async () => {
  await kernel.stop();
  await jupyter.stop();
});

test('what the cells need goes out, and what they made or changed comes back', async () => {
  await kernel.run(`
import socket, xml.dom.minidom
class Model:
    built = 0
    def __init__(self): self.weights = [0]; Model.built += 1
    def fit(self): self.weights[0] += rate; return self
def train(model): return model.fit()
rate, unread, gone, link = 2, "unread", 1, socket.socket()
model = Model()
alias, holder, fit = model, {"pair": (model, model.weights)}, model.fit
kept_class, kept_function = Model, train
before = set(globals()) | {"before"}`);
  const { id, answer, submit } = await kernel.send([
    'best = train(model)\nprint("trained")\ndel gone',
    'other, again = Model(), train\npending = (n for n in [1, 2]); next(pending)\nxml.dom.minidom.Text'
  ]);
  expect(answer).toMatchObject({
    names: ['Model', 'kept_class', 'kept_function', 'model', 'rate', 'train', 'xml'],
    absent: []
  });
  expect((await submit()).id).toBe(id);
  const { events } = await kernel.follow(id);
  expect(events.map(({ type }) => type).join(' ')).toMatch(/^cell (stream )+cell result$/);
  expect(await kernel.bring(id)).toMatchObject({
    deleted: ['gone'],
    left: [{ name: 'pending', reason: 'it is or holds a generator that is under way' }]
  });
  await kernel.run(`
assert model.weights == [2] and best is model is alias is holder["pair"][0] is fit.__self__
assert holder["pair"][1] is model.weights
assert Model is kept_class is type(model) is type(other) and Model.built == 2
assert train is kept_function is again
new = {name for name in set(globals()) - before if not name.startswith("_")}
assert new == {"best", "other", "again"}, new
assert "slipway_" + "runner" not in "".join(In)`);
  const [io] = (await jupyter.call('GET', `runs/${id}/io`)).steps;
  expect(io.inputs).toContainEqual(expect.objectContaining({ name: 'rate', kind: 'variable' }));
  expect(readdirSync(path.join(project.home, 'cells'))).toEqual([]);
});

test('a variable that was changed meanwhile is replaced only by choice', async () => {
  await kernel.run('a, b, c, d, same = [1], [1], [1], [1], 0.5');
  const { id } = await kernel.send([
    'import os\na.append(2); b.append(2); c = [9]; del d\nnew = same = same * 2'
  ]);
  await kernel.run('import os\na = "mine"; b.append(3); c.append(3); d = 4; new = 0; same = 0.5');
  expect(await kernel.bring(id)).toMatchObject({
    conflicts: [
      { name: 'a', change: 'rebound', type: 'str' },
      { name: 'b', change: 'mutated' },
      { name: 'c', change: 'mutated' },
      { name: 'd', change: 'rebound', isDeleted: true },
      { name: 'new', change: 'created' }
    ]
  });
  expect(await kernel.run('print(a, b, c, d, new, same)')).toBe('mine [1, 3] [1, 3] 4 0 0.5');
  await kernel.bring(id, ['a', 'c', 'd'], ['b', 'new']);
  expect(await kernel.run('print(a, b, c, d, new, same)')).toBe('mine [1, 2] [1, 3] 4 1.0 1.0');
});

test('a kernel that did not send the cells gets their variables too', async () => {
  const define = 'class Net:\n    def score(self): return math.sqrt(self.size)';
  await kernel.run(`import math\n${define}\nnet = Net()`);
  const { id } = await kernel.send(['net.size = 16\nloss = 1']);
  const fresh = await LiveKernel.start(jupyter);
  await fresh.run(`loss = 7\n${define}`);
  expect(await fresh.bring(id)).toMatchObject({ conflicts: [{ name: 'loss', change: 'unknown' }] });
  await fresh.bring(id, [], ['loss']);
  expect(await fresh.run('print(net.score(), loss, type(net) is Net)')).toBe('4.0 1 True');
  await fresh.stop();
});

test('files, modules, settings and seeds go along', async () => {
  await kernel.run(`
import os, random, decimal, helper
os.environ["FLAVOUR"] = "mint"
decimal.getcontext().prec = 3
random.seed(1)
helper.SCALE["by"] = 4
FOLDER, config = "data", {"file": os.path.abspath("c.txt")}
def read_b(): return open("b.txt").read()`);
  await kernel.runThere(`
seen = [open(f"{FOLDER}/a.txt").read(), read_b(), open(config["file"]).read(), helper.scaled(2)]
seen += [os.environ["FLAVOUR"], str(decimal.Decimal(1) / 3), os.path.exists("txt.desunu"[::-1])]
drawn, table, here = random.random(), helper.SCALE, os.path.abspath("made.txt")
os.environ["FLAVOUR"] = "lime"
helper.CALLS += 1`);
  expect(await kernel.run('print(*seen, os.environ["FLAVOUR"], sep="|")')).toBe(
    'from a|from b|from c|8|mint|0.333|False|lime'
  );
  await kernel.run(`
assert table is helper.SCALE and helper.CALLS == 1 and here == os.path.abspath("made.txt")
twin = random.Random(1)
assert [drawn, random.random()] == [twin.random(), twin.random()]`);
});

test('what is needed and cannot travel is refused by name', async () => {
  await kernel.run('import socket\nlink = socket.socket()\ndef port(): return link.fileno() > 0');
  expect((await kernel.send(['port()'])).answer).toEqual({
    kind: 'refused',
    message:
      'The cells need what cannot leave the kernel (link, which port reads, is or holds a network connection); select the cell that makes it too.'
  });
  expect(await kernel.runThere('link = socket.socket()', 'fine = port()')).toMatchObject({
    brought: ['fine']
  });
});

test('a failure keeps no variables', async () => {
  await kernel.run('items = []');
  const { id, answer } = await kernel.send(['items.append(1)', 'undefined']);
  expect(answer).toMatchObject({ absent: ['undefined'] });
  const { run, events } = await kernel.follow(id);
  expect(run.state).toBe('failed');
  expect(events.at(-1)).toMatchObject({ type: 'error', name: 'NameError' });
  await expect(jupyter.call('POST', `runs/${id}/variables`, {})).rejects.toThrow('did not succeed');
});

test.each([
  [notebook([{ source: '# Title', type: 'markdown' }, ' ']), 'The selection has no code'],
  [notebook(['1'], { kernelspec: { name: 'ir', language: 'R' } }), 'speaks R']
])('a selection that cannot run is refused', async (document, message) => {
  const selection = { path: 'n.ipynb', notebook: document, cells: [0, 1, 99] };
  await expect(jupyter.call('POST', 'cells', selection)).rejects.toThrow(message);
});

test('a fitted model, arrays with their views, and a frame', LONG, async () => {
  await kernel.run(`
import numpy as np, pandas as pd
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
pd.set_option("display.max_rows", 7)
X = np.arange(2_000_000.0).reshape(-1, 2); y = X[:, 0] * 2
large = np.zeros(2_000_000); corner = large[:3]
small = np.zeros(4); head = small[:2]
df = pd.DataFrame({"a": [1, None]}); frames = [df]
ridge = Ridge(); model = make_pipeline(ridge)`);
  const { id } = await kernel.send([
    'model.fit(X, y); corner += 1; small += 2; df.dropna(inplace=True)\nrows, inputs = pd.get_option("display.max_rows"), X'
  ]);
  await kernel.run('df.describe(); X.sum(); repr(model)');
  expect(await kernel.bring(id)).toMatchObject({ left: [] });
  await kernel.run(`
assert model[0] is ridge and round(ridge.predict([[4, 5]])[0]) == 8 and inputs is X
assert large.sum() == 3 and corner.base is large and head.sum() == 4 and head.base is small
assert frames[0] is df and len(df) == 1 and rows == 7`);
});

test("the step's training applies, and retries start from the kernel again", LONG, async () => {
  await kernel.run('import os\nranks = []');
  const options = { training: { framework: 'pytorch', nodes: 2 }, retries: 1 };
  const source = 'ranks.append((os.environ["RANK"], os.environ["WORLD_SIZE"]))';
  await kernel.runThere({ source, tags: ['step:train'], options });
  expect(await kernel.run('print(ranks, "RANK" in os.environ)')).toBe("[('0', '2')] False");
});
