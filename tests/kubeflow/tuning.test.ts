import path from 'node:path';
import { beforeEach, expect, onTestFinished, test } from 'vitest';
import type { TuningDetail } from '../../src/contract/tuning';
import { IMAGES, Profile } from '../support/cluster';
import { Jupyter } from '../support/jupyter';
import {
  type CellSpec,
  type Files,
  notebook,
  parameters,
  step,
  writeFiles
} from '../support/notebooks';
import { absenceOf, ADMIN_KUBECONFIG, asAdmin } from '../support/platform';
import { REPOSITORY } from '../support/project';
import { architectureSearch, KATIB_LABEL } from '../support/tuning';

const SLOWLY = { timeout: 500_000, interval: 1000 };
let profile: Profile;
let jupyter: Jupyter;

beforeEach(async ({ skip, onTestFinished }) => {
  const absence = ADMIN_KUBECONFIG
    ? await absenceOf('Katib')
    : 'It needs a testbed cluster, and its admin in SLIPWAY_TEST_ADMIN_KUBECONFIG.';
  skip(absence !== null, absence ?? '');
  profile = await Profile.create();
  onTestFinished(() => profile.remove());
  profile.kubectl('label', 'namespace', profile.name, `${KATIB_LABEL}=enabled`);
});

async function open(cells: CellSpec[], compute = {}, files: Files = {}): Promise<void> {
  const slipway = { compute: { image: IMAGES.plain, ...compute } };
  const server = await Jupyter.start(
    profile.project(
      { 'n.ipynb': notebook(cells, { slipway }), ...files },
      { HF_TOKEN: 'hf_Zq81xKw0PbT5rLmN' }
    )
  );
  jupyter = server;
  onTestFinished(() => server.stop());
  await jupyter.call('POST', 'connection', { context: 'testbed', namespace: profile.name });
  await jupyter.call('POST', 'wake', {});
}

const request = (sweep: object) => ({
  requestId: 'one',
  path: 'n.ipynb',
  sweep: { name: 'sweep', metric: 'loss', goal: 'minimize', algorithm: 'grid', ...sweep }
});
const hasTrainingOperator = () =>
  /training-operator +1\/1/.test(asAdmin('get', 'deployments', '-A'));
const list = (values: string) => ({ kind: 'list', values });
const detail = (name = 'sweep'): Promise<TuningDetail> => jupyter.call('GET', `tunings/${name}`);
const stateOfRun = async (id: string) => (await jupyter.call('GET', `runs/${id}`)).state;

async function ended(name = 'sweep'): Promise<TuningDetail> {
  await expect.poll(async () => (await detail(name)).phase, SLOWLY).toMatch(/succeeded|failed/);
  return detail(name);
}

async function tune(sweep: object): Promise<TuningDetail> {
  await jupyter.call('POST', 'tunings', request(sweep));
  return ended();
}

async function logOf(trial: string, name = 'sweep'): Promise<string> {
  const { lines } = await jupyter.call('GET', `tunings/${name}/trials/${trial}/log`);
  return lines.map(({ text }: { text: string }) => text).join('\n');
}

/** The first trial's name, once it has printed that word. */
async function begun(): Promise<string> {
  await expect.poll(async () => (await detail()).trials.length, SLOWLY).toBe(1);
  const [{ name }] = (await detail()).trials;
  await expect.poll(() => logOf(name), SLOWLY).toContain('begun');
  return name;
}

/** Keeps what Katib made of an experiment, for src/core/tuning/describe.test.ts. */
function record(name: string): void {
  if (!process.env.SLIPWAY_RECORD) {
    return;
  }
  const { items } = profile.get('experiments,suggestions,trials');
  const unread =
    /^(trialTemplate|runSpec|uid|resourceVersion|ownerReferences|namespace|kubectl.*)$/;
  const text = JSON.stringify(items, (key, value) => (unread.test(key) ? undefined : value));
  const file = `${text.replaceAll(jupyter.project.folder, '/home/jovyan')}\n`;
  const folder = path.join(REPOSITORY, 'tests/recordings/tuning', process.env.SLIPWAY_RECORD);
  writeFiles(folder, { [`${name}.jsonl`]: file });
}

test('a grid over a scikit-learn notebook finds its optimum, within the quota', async () => {
  profile.setQuota({ 'requests.cpu': '800m' });
  await open(
    [
      parameters('gamma = 1.0\nkernel = "rbf"'),
      step('load', 'from sklearn.datasets import load_digits\nX, y = load_digits(return_X_y=True)'),
      step(
        'fit',
        'from sklearn.svm import SVC\nmodel = SVC(gamma=gamma, kernel=kernel).fit(X[:900], y[:900])\nprint(f"Test set: Accuracy: {model.score(X[900:], y[900:]):.2%}")',
        { compute: { cpu: '300m', limits: [{ name: 'cpu', value: '1' }] } }
      ),
      step('report', 'raise SystemError("no trial gets this far")')
    ],
    {}
  );
  const sweep = {
    spans: { gamma: list('0.00001, 0.001, 0.1'), kernel: list('rbf, sigmoid') },
    metric: 'test Accuracy',
    goal: 'maximize',
    step: 'fit',
    parallel: '4'
  };
  expect(await jupyter.call('POST', 'tunings/preview', request(sweep))).toMatchObject({
    trials: 6,
    parallel: 2,
    notes: [expect.stringContaining('room for 2 trials at a time, not 4')],
    refusal: null
  });
  const { phase, best, trials } = await tune(sweep);
  expect([phase, best?.values]).toEqual(['succeeded', { gamma: '0.001', kernel: '"rbf"' }]);
  expect(best!.objective).toBeGreaterThan(96);
  expect(trials.map(({ state }) => state)).toEqual(Array(6).fill('succeeded'));
  expect(profile.kubectl('get', 'events')).not.toContain('exceeded quota');
  expect(await jupyter.call('GET', `runs/${best!.trial}`)).toMatchObject({
    state: 'succeeded',
    tuning: 'sweep',
    parameters: best!.values,
    artifacts: [expect.objectContaining({ name: 'model' })]
  });
  expect(await logOf(best!.trial)).toContain(`Accuracy: ${best!.objective}`);
});

test('values stay text and bring their files, secrets arrive, and failures are explained', async () => {
  const odd = `a "b", 'c' $(id) \${trialParameters.text} {{x}} é\\`;
  await open(
    [
      parameters('text = "x"'),
      'import os\nassert len(os.environ["HF_TOKEN"]) == 19\nif text == "fails": raise ValueError("no good")\nif text is not None:\n    print("loss:", len(open(text).read() if text.endswith(".txt") else text))'
    ],
    {},
    { 'data/a b.txt': 'four' }
  );
  const choices = { HF_TOKEN: true };
  await jupyter.call('POST', 'secrets/consent', { path: 'n.ipynb', target: 'cluster', choices });
  const values = list(`${JSON.stringify(odd)}, data/a b.txt, fails, None`);
  const { trials, best } = await tune({ spans: { text: values }, parallel: '2' });
  // Katib starts a further trial for one that had no metric.
  const outcomes = trials
    .filter(({ finished }) => finished)
    .map(one => [JSON.parse(one.values.text), [one.state, one.objective]]);
  expect(Object.fromEntries(outcomes)).toEqual({
    [odd]: ['succeeded', odd.length],
    'data/a b.txt': ['succeeded', 4],
    fails: ['failed', null],
    null: ['unmeasured', null]
  });
  expect(best!.values).toEqual({ text: '"data/a b.txt"' });
  const named = (state: string) => trials.find(one => one.state === state)!.name;
  expect((await jupyter.call('GET', `runs/${named('failed')}`)).reason).toContain('no good');
  expect(await logOf(named('unmeasured'))).toContain('printed no number for loss');
  record('failures');
});

/** Each trial is worse than those before it, and from the second on would not end by itself. */
const WORSENING = (folder: string) => `import os, time
mark = "${folder}/" + repr(x)
open(mark, "w").close()
count = len(os.listdir("${folder}"))
for epoch in range(3 if count == 1 else 600):
    print(f"epoch {epoch} loss={count + 1 / (epoch + 1)}")
    time.sleep(0.5)`;

test.for([
  ['plain', null],
  ['job', { framework: 'pytorch', kind: 'job', nodes: 2 }],
  ['tfjob', { framework: 'tensorflow', kind: 'tfjob', nodes: 2 }]
] as const)('a %s trial that lags behind is stopped early', async ([name, training], { skip }) => {
  skip(name === 'tfjob' && !hasTrainingOperator(), 'No Training Operator is running.');
  profile.createClaim('shared');
  await open(
    [{ source: 'x = 0.5', tags: ['parameters'], options: { training } }, WORSENING('/shared')],
    {
      volumes: [{ claim: 'shared', path: '/shared' }]
    }
  );
  const { phase, trials, best } = await tune({
    spans: { x: { kind: 'log', min: '1e-5', max: '1' } },
    algorithm: 'random',
    trials: '2',
    parallel: '1',
    stopsEarly: true,
    afterTrials: '1',
    afterValues: '2'
  });
  expect([phase, ...trials.map(({ state }) => state)]).toEqual([
    'succeeded',
    'succeeded',
    'stopped'
  ]);
  expect(best).toMatchObject({ trial: trials[0].name, objective: 1 + 1 / 3 });
  await expect.poll(() => stateOfRun(trials[1].name)).toBe('cancelled');
  const ofTrials = ['get', 'pods', '--selector', 'katib.kubeflow.org/trial'];
  await expect.poll(() => profile.kubectl(...ofTrials)).not.toMatch(/Running|NotReady/);
  record('stopped');
});

test.for(['job', 'pytorchjob'])(
  'the ranks of a %s reach each other, and only the first reports',
  async (kind, { skip }) => {
    skip(kind !== 'job' && !hasTrainingOperator(), 'No Training Operator is running.');
    const training = { framework: 'pytorch', kind, nodes: 2 };
    await open(
      [
        parameters('x = 1'),
        step(
          'train',
          'import torch, torch.distributed as dist\ndist.init_process_group("gloo")\ntotal = torch.tensor(float(x * (dist.get_rank() + 1)))\ndist.all_reduce(total)\nprint("loss", total - 100 * dist.get_rank())',
          { training }
        )
      ],
      { image: IMAGES.training }
    );
    const { best, trials } = await tune({ spans: { x: list('2, 5') }, parallel: '1' });
    expect(trials.map(({ objective }) => objective).sort()).toEqual([15, 6]);
    expect(await stateOfRun(best!.trial)).toBe('succeeded');
  }
);

test('deleting an experiment cancels its trials, which keep their files', async () => {
  await open([
    parameters('x = 1'),
    'import time\nopen("a.txt", "w").close()\nprint("begun")\ntime.sleep(600)'
  ]);
  await jupyter.call('POST', 'tunings', request({ spans: { x: list('1, 2') }, parallel: '1' }));
  const name = await begun();
  await jupyter.call('DELETE', 'tunings/sweep');
  await expect
    .poll(() => jupyter.call('GET', `runs/${name}`))
    .toMatchObject({ state: 'cancelled', artifacts: [expect.objectContaining({ name: 'a.txt' })] });
  await expect.poll(() => profile.names('experiments,trials,jobs,deployments,pods')).toEqual([]);
});

test('a cancelled trial fails, the next reaches the goal, and counted jobs do not stay', async () => {
  profile.setQuota({ 'count/jobs.batch': '2' });
  profile.createClaim('shared');
  await open(
    [
      parameters('x = 1'),
      'import os, time\nif not os.listdir("/shared"):\n    os.mkdir("/shared/first")\n    print("begun")\n    time.sleep(600)\nprint("loss: 0\\nloss: 2")'
    ],
    { volumes: [{ claim: 'shared', path: '/shared' }] }
  );
  const sweep = { spans: { x: list('1, 2, 3') }, parallel: '1', counts: 'last', target: '2' };
  await jupyter.call('POST', 'tunings', request(sweep));
  const name = await begun();
  await jupyter.call('POST', `runs/${name}/cancel`, {});
  const { reason, trials, best } = await ended();
  expect([reason, best?.objective]).toEqual(['A trial has reached the goal.', 2]);
  expect([trials[0].state, await stateOfRun(name)]).toEqual(['failed', 'cancelled']);
  await expect.poll(() => profile.names('jobs')).toEqual([]);
});

test('a trial that cannot start says why', async () => {
  await open([parameters('x = 1')], { image: 'testbed.invalid/absent:1' });
  await jupyter.call('POST', 'tunings', request({ spans: { x: list('1, 2') } }));
  await expect
    .poll(async () => (await detail()).reason, SLOWLY)
    .toMatch(/^Trial sweep-\w+ waits.*absent:1/);
});

test.each(['multivariate-tpe', 'bayesianoptimization', 'cmaes', 'sobol'])(
  '%s proposes values of the declared types',
  async algorithm => {
    await open([
      parameters('n = 1\nx = 0.5\nsize = 8\nshape = (1,)'),
      'assert [*map(type, (n, x, size, shape))] == [int, float, int, tuple]\nprint("loss:", n * x)'
    ]);
    const spans = {
      n: { kind: 'range', min: '1', max: '9' },
      x: { kind: algorithm === 'bayesianoptimization' ? 'log' : 'range', min: '0.01', max: '1' },
      size: list('8, 16'),
      shape: list('(1,), (2, 3)')
    };
    const { trials } = await tune({ spans, algorithm, trials: '4', parallel: '2' });
    expect(trials.map(({ state }) => state)).toEqual(Array(4).fill('succeeded'));
    expect(new Set(trials.map(({ values }) => values.x)).size).toBe(4);
  }
);

test("Katib's own refusal is put plainly, and leaves nothing behind", async () => {
  profile.kubectl('label', 'namespace', profile.name, `${KATIB_LABEL}-`);
  await open([parameters('x = 1'), 'print("loss:", x)']);
  await expect(
    jupyter.call('POST', 'tunings', request({ spans: { x: list('1, 2') } }))
  ).rejects.toThrow('Katib is not turned on for this namespace');
  expect([...profile.leftovers(), ...profile.names('experiments')]).toEqual([]);
});

test("somebody else's DARTS search is shown, with its log", async () => {
  await open(['1']);
  profile.apply(architectureSearch('darts', IMAGES.plain));
  const { best, architecture, isArchitectureSearch, source } = await ended('darts');
  expect([isArchitectureSearch, source, architecture?.layers]).toEqual([true, null, 3]);
  expect(best?.objective).toContain('convolution_3x3');
  expect(await logOf(best!.trial, 'darts')).toContain('Best-Genotype=');
  record('darts');
});

test("an ENAS search shows each trial's layers", async () => {
  await open(['1']);
  profile.apply(architectureSearch('enas', IMAGES.plain));
  const { best, trials } = await ended('enas');
  expect(best?.objective).toBe(0.5);
  expect(trials[0].layers).toEqual(
    Array(3).fill(expect.stringMatching(/^convolution\(filter_size=[35]\)/))
  );
  record('enas');
});

test("an algorithm's refusal of an experiment is told", async () => {
  await open(['1']);
  const search = architectureSearch('darts', IMAGES.plain);
  search.spec.nasConfig.operations[0].parameters = [];
  profile.apply(search);
  expect((await ended('darts')).reason).toContain('Missing ParameterConfigs');
  record('refused');
});
