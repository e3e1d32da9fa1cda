import { afterAll, beforeAll, expect, test } from 'vitest';
import { resultLines } from '../support/cases';
import { IMAGES, Profile } from '../support/cluster';
import { notebook, parameters, step } from '../support/notebooks';
import { LONG } from '../support/tiers';

let profile: Profile;
beforeAll(async () => void (profile = await Profile.create()));
afterAll(() => profile.remove());

const CLUSTER = ['--target', 'cluster'];
const RUN = ['run', 'n.ipynb', ...CLUSTER, '--image', IMAGES.plain];
const OLDEST = { compute: { image: IMAGES.oldest } };

test('a branching notebook runs as one Job for each step, and is reused', async () => {
  const project = profile.project({
    'n.ipynb': notebook([
      parameters('label = "x"'),
      step(
        'load',
        `import numpy as np, random, tempfile
random.seed(1)
data = np.arange(1_000_000.0)
head = data[:2]
with tempfile.NamedTemporaryFile("w", delete=False) as note: note.write("noted")
note = note.name`
      ),
      step(
        'fit',
        'from sklearn.linear_model import LinearRegression\nmodel = LinearRegression().fit(head[:, None], 3 * head)',
        { compute: { memory: '900Mi' } }
      ),
      step('count', 'open("total.txt", "w").write(str(int(data.sum())));'),
      step(
        'report',
        'data[0] = 7\nprint("RESULT", label, head, model.predict([[2]]).round(), open("total.txt").read(), open(note).read(), random.randrange(100))'
      )
    ])
  });
  const result = (label: string) => [`RESULT ${label} [7. 1.] [6.] 499999500000 noted 17`];
  expect(resultLines(await project.output(...RUN))).toEqual(result('x'));
  const jobs = () =>
    profile.get('jobs').items.map((job: { metadata: { labels: Record<string, string> } }) => {
      return job.metadata.labels['slipway/step'];
    });
  expect(jobs().sort()).toEqual(['count', 'fit', 'load', 'report']);
  const [{ id }] = await project.json('runs', ...CLUSTER);
  const { containers } = profile.get('job', `${id}-fit-1`).spec.template.spec;
  expect(containers[0].resources.limits).toEqual({ memory: '900Mi' });
  expect(await project.json('artifacts', id, ...CLUSTER)).toMatchObject([
    { name: 'model', step: 'fit' },
    { name: 'total.txt', step: 'count' }
  ]);

  expect(resultLines(await project.output(...RUN, '--reuse', '--param', 'label=y'))).toEqual(
    result('y')
  );
  expect(jobs().sort()).toEqual(['count', 'fit', 'load', 'report', 'report']);
});

test('functions and classes are compiled again for a step with another Python', LONG, async () => {
  const project = profile.project({
    'n.ipynb': notebook([
      step(
        'define',
        `import dataclasses, enum, sys, typing
class Row(typing.NamedTuple):
    a: int
    b: int = 2
@dataclasses.dataclass(frozen=True, order=True)
class Point:
    x: int
class Unit(enum.Enum):
    METRE = 1
class Length:
    def __init__(self, n): self.n, self.unit = n, Unit.METRE
    def __repr__(self): return f"{[self.n * k for k in (1, scale)]} {self.unit.name}"
def adder(k): return lambda n: n + k
scale, add, length, point = 2, adder(1), Length(3), Point(1)`
      ),
      step(
        'old',
        'length.n = add(length.n)\nother, row = Length(1), Row(1)\nprint(sys.version_info[1], length, point < Point(2))',
        OLDEST
      ),
      step('new', 'print(sys.version_info[1], length, type(other) is Length, row)')
    ])
  });
  expect(await project.slipway(...RUN)).toMatchObject({
    status: 0,
    stdout: '9 [4, 8] METRE True\n12 [4, 8] METRE True Row(a=1, b=2)\n',
    stderr: expect.stringContaining('Python is 3.9 here and was 3.12 in the step define')
  });
});

test.each([
  [
    'made = {}\nexec("def twice(n): return 2 * n", made)\nvalue = made["twice"]',
    /variable value from cell 1 .* Python is 3.9 here and was 3.12/
  ],
  [
    'from sklearn.dummy import DummyRegressor\nvalue = DummyRegressor()',
    /variable value from cell 1 .*its image lacks the module sklearn/
  ]
])('a value that another image cannot load is named: %#', LONG, async (source, message) => {
  const cells = [step('make', source), step('use', 'print(value)', OLDEST)];
  expect(await profile.project({ 'n.ipynb': notebook(cells) }).slipway(...RUN)).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(message)
  });
});

test('a step that the cluster would refuse stops the run before any starts', async () => {
  const before = profile.names('jobs');
  const cells = [step('a', 'x = 1'), step('b', 'x', { compute: { secrets: [{ name: 'none' }] } })];
  expect(await profile.project({ 'n.ipynb': notebook(cells) }).slipway(...RUN)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/Step b: .* no Secret "none"/)
  });
  expect(profile.names('jobs')).toEqual(before);
});

test("the fields that Kale's and Elyra's files need take effect in the pod", LONG, async () => {
  profile.createClaim('shared', { 'part/rows.txt': 'rows' });
  profile.apply({ kind: 'Secret', metadata: { name: 'api' }, stringData: { token: 'hush' } });
  const compute = {
    cpu: '100m',
    limits: [{ name: 'cpu', value: '2' }],
    sharedMemory: '128Mi',
    tolerations: [{ key: 'team', operator: 'Exists', effect: 'NoSchedule' }],
    volumes: [{ claim: 'shared', path: '/data', subPath: 'part' }]
  };
  const source = 'import os\nprint(os.environ["TOKEN"], open("/data/rows.txt").read())';
  const run = (secret: string) => {
    const tags = [secret, 'label:team:vision', 'annotation:docs:http://wiki:80/a'];
    return profile.project({ 'n.ipynb': notebook([step('a', source, { compute }, ...tags)]) });
  };
  const project = run('secret:api:token:TOKEN');
  expect(await project.output(...RUN)).toBe('hush rows\n');
  const [{ id }] = await project.json('runs', ...CLUSTER);
  expect(profile.get('job', id).spec.template).toMatchObject({
    metadata: { labels: { team: 'vision' }, annotations: { docs: 'http://wiki:80/a' } },
    spec: {
      tolerations: compute.tolerations,
      containers: [{ resources: { requests: { cpu: '100m' }, limits: { cpu: '2' } } }],
      volumes: expect.arrayContaining([
        expect.objectContaining({ emptyDir: { medium: 'Memory', sizeLimit: '128Mi' } })
      ])
    }
  });
  expect(await run('secret:api:other:TOKEN').slipway(...RUN)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"other"')
  });
});
