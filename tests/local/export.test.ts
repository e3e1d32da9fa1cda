import { describe, expect, onTestFinished, test } from 'vitest';
import { Jupyter } from '../support/jupyter';
import { compileTo, compileWithSdk, parseStrictly } from '../support/kfp-sdk';
import { notebook, parameters, step } from '../support/notebooks';
import { node, pipeline } from '../support/pipelines';
import { Project } from '../support/project';
import { LONG } from '../support/tiers';

const IMAGE = ['--image', 'example.invalid/python:1'];
const COMPUTE = {
  image: 'example.invalid/gpu:1',
  cpu: '500m',
  memory: '2Gi',
  gpus: '1',
  gpuResource: 'amd.com/gpu',
  limits: [{ name: 'cpu', value: '2' }],
  sharedMemory: '1Gi',
  env: [{ name: 'MODE', value: 'no' }],
  secrets: [
    { name: 'whole' },
    { name: 'mounted', path: '/keys' },
    { name: 'one', key: 'k', variable: 'K' }
  ],
  volumes: [{ claim: 'data', path: '/data', subPath: 'part' }],
  labels: [{ name: 'team', value: 'a' }],
  annotations: [{ name: 'note', value: 'b' }],
  tolerations: [{ key: 'gpu', operator: 'Exists', effect: 'NoSchedule' }],
  nodeSelector: [{ name: 'pool', value: 'large' }],
  affinity: {
    nodeAffinity: {
      requiredDuringSchedulingIgnoredDuringExecution: {
        nodeSelectorTerms: [{ matchExpressions: [{ key: 'zone', operator: 'In', values: ['a'] }] }]
      }
    }
  },
  pullSecrets: ['registry']
};
const BRANCHING = notebook([
  parameters(
    'flag = True\ncount = 3\nrate = 0.5\nword = "on"\nitems = [1, "a"]\npair = (1, 2)\ntable = {"a": 1}\nnothing = None'
  ),
  step('load', 'import pandas as pd\ndf = pd.DataFrame({"x": range(count)})'),
  step('fit', 'from sklearn.linear_model import Ridge\nmodel = Ridge(rate).fit(df, df.x)', {
    compute: COMPUTE,
    retries: 2
  }),
  step('describe', 'size = len(df)'),
  step('score', 'score = model.score(df, df.x) * size'),
  { source: 'print(score)', tags: ['pipeline-metrics'] }
]);

const typesOf = (definitions: Record<string, { parameterType: string }>) =>
  Object.fromEntries(Object.entries(definitions).map(([name, one]) => [name, one.parameterType]));

describe('compile --to kfp', () => {
  test.concurrent('gives IR that the real packages parse strictly', async () => {
    const project = new Project({
      'n.ipynb': BRANCHING,
      'p.pipeline': pipeline([
        node({ id: 'a', file: 'a.py' }),
        node({ id: 'b', file: 'n.ipynb', after: ['a'] })
      ]),
      'a.py': 'print(1)',
      't.ipynb': notebook([step('a', 'x = 1'), step('train', 'import torch\nprint(x)')])
    });
    const kfp = ['--to', 'kfp', ...IMAGE];
    const said = await compileTo(project, 'n.yaml', 'n.ipynb', ...kfp, '--param', 'count=7');
    await compileTo(project, 'p.yaml', 'p.pipeline', ...kfp);
    await compileTo(project, 'a.yaml', 'a.py', ...kfp, '--', '--epochs', '3');
    await compileTo(
      project,
      't.yaml',
      't.ipynb',
      ...kfp,
      '--step',
      'train',
      '--nodes',
      '2',
      '--gpus',
      '4'
    );
    expect(said).toMatch(/It cannot run yet: .*its code and files .*the ConfigMap slipway-runner/);
    expect(project.stored()).toEqual([]);

    const [own, elyra, script, trained] = await parseStrictly(
      project,
      'n.yaml',
      'p.yaml',
      'a.yaml',
      't.yaml'
    );
    const { root, deploymentSpec, components } = own.pipeline;
    expect(typesOf(root.inputDefinitions.parameters)).toEqual({
      flag: 'BOOLEAN',
      count: 'NUMBER_INTEGER',
      rate: 'NUMBER_DOUBLE',
      word: 'STRING',
      items: 'LIST',
      pair: 'LIST',
      table: 'STRUCT',
      nothing: 'STRING'
    });
    expect(root.inputDefinitions.parameters).toMatchObject({
      count: { defaultValue: 7 },
      word: { defaultValue: 'on' }
    });
    expect(root.dag.tasks).toMatchObject({
      fit: {
        dependentTasks: ['load'],
        retryPolicy: { maxRetryCount: 2 },
        cachingOptions: { enableCache: false }
      },
      describe: { dependentTasks: ['load'] },
      score: { dependentTasks: expect.arrayContaining(['fit', 'describe']) }
    });
    const label = components[root.dag.tasks.fit.componentRef.name].executorLabel;
    expect(deploymentSpec.executors[label].container).toMatchObject({
      image: COMPUTE.image,
      env: expect.arrayContaining(COMPUTE.env),
      resources: {
        resourceCpuRequest: '500m',
        resourceCpuLimit: '2',
        resourceMemoryRequest: '2Gi',
        accelerator: { resourceType: 'amd.com/gpu', resourceCount: '1' }
      }
    });
    const including = (...items: object[]) =>
      expect.arrayContaining(items.map(item => expect.objectContaining(item)));
    expect(own.pods[label]).toMatchObject({
      emptyDirMounts: including({ mountPath: '/dev/shm', medium: 'Memory', sizeLimit: '1Gi' }),
      secretAsVolume: including(
        { secretName: 'whole' },
        { secretName: 'mounted', mountPath: '/keys' }
      ),
      secretAsEnv: including({ secretName: 'one', keyToEnv: [{ secretKey: 'k', envVar: 'K' }] }),
      pvcMount: [{ constant: 'data', mountPath: '/data', subPath: 'part' }],
      podMetadata: { labels: { team: 'a' }, annotations: { note: 'b' } },
      tolerations: including(COMPUTE.tolerations[0]),
      nodeSelector: { labels: { pool: 'large' } },
      nodeAffinity: [{ matchExpressions: [{ key: 'zone' }] }],
      imagePullSecret: [{ secretName: 'registry' }]
    });

    expect(Object.keys(elyra.pipeline.root.dag.tasks)).toEqual(['a', 'n']);
    expect(Object.keys(script.pipeline.root.dag.tasks)).toEqual(['a']);
    expect(trained.pipeline.root.dag.tasks.train.dependentTasks).toEqual(['a']);
    // The GPUs are the training job's, and not those of the pod that starts it.
    expect(project.read('t.yaml')).not.toContain('accelerator');
  });

  test.concurrent(
    'takes 200 steps, 20 MB of outputs, awkward names and text that Argo would expand',
    LONG,
    async () => {
      const names = [
        'Load Data',
        'load_data',
        '数据',
        '1st',
        'x',
        'x-driver',
        '{{x}} $(X)',
        'root',
        'a'.repeat(300)
      ];
      const heavy = notebook([
        parameters('text = "{{x}} $(X)"'),
        ...names.map(name => step(name, 'print("{{inputs.parameters.zz}} $(HOME)", text)'))
      ]);
      const output = { output_type: 'stream', name: 'stdout', text: 'y'.repeat(20e6) };
      Object.assign(heavy.cells[1], { outputs: [output] });
      const project = new Project({
        'Heavy é.ipynb': heavy,
        'long.ipynb': notebook(
          Array.from({ length: 200 }, (_, n) => step(`s${n}`, `v${n} = ${n ? `v${n - 1}` : 0} + 1`))
        )
      });
      await compileTo(project, 'heavy.yaml', 'Heavy é.ipynb', '--to', 'kfp', ...IMAGE);
      await compileTo(project, 'long.yaml', 'long.ipynb', '--to', 'kfp', ...IMAGE);
      const [awkward, long] = await parseStrictly(project, 'heavy.yaml', 'long.yaml');

      const keys = Object.keys(awkward.pipeline.root.dag.tasks);
      // Pipelines adds a driver beside each task, and Argo has rules for both names.
      const forArgo = keys.flatMap(key => [key, `${key}-driver`]);
      expect(new Set(forArgo).size).toBe(names.length * 2);
      expect(forArgo.filter(key => !/^[a-z][a-z0-9-]{0,127}$/.test(key))).toEqual([]);
      expect(awkward.pipeline.pipelineInfo.name).toMatch(/^[a-z0-9][a-z0-9-]{0,127}$/);
      expect(awkward.pipeline.root.inputDefinitions.parameters.text.defaultValue).toBe(
        '{{x}} $(X)'
      );
      expect(project.read('heavy.yaml')).not.toMatch(/inputs\.parameters\.zz|\$\(HOME\)/);
      expect(project.read('heavy.yaml').length).toBeLessThan(50_000);

      expect(Object.keys(long.pipeline.root.dag.tasks)).toHaveLength(200);
      expect(long.pipeline.root.dag.tasks.s199.dependentTasks).toEqual(['s198']);
      // The root is one argument of a process.
      expect(JSON.stringify(long.pipeline.root).length).toBeLessThan(128 * 1024);
    }
  );
});

describe('compile --to component', () => {
  test.concurrent('gives components that the SDK composes, checks and compiles', async () => {
    const project = new Project({
      'n.ipynb': BRANCHING,
      'plain.ipynb': notebook([parameters('rate = 0.5'), 'print(rate)']),
      'odd.ipynb': notebook([
        step('a', '_x = größe = 数 = self = files = 1\nopen("in", "w")'),
        step('b', 'print(_x, größe, 数, self, files, open("in"))')
      ])
    });
    for (const [file, name] of [
      ['n', 'fit'],
      ['n', 'score'],
      ['odd', 'a'],
      ['odd', 'b']
    ]) {
      await compileTo(
        project,
        `${name}.yaml`,
        `${file}.ipynb`,
        '--to',
        'component',
        '--step',
        name,
        ...IMAGE
      );
    }
    await compileTo(
      project,
      'plain.yaml',
      'plain.ipynb',
      '--to',
      'component',
      '--cpu',
      '3',
      ...IMAGE
    );
    const { pipeline: composed, pods } = await compileWithSdk(
      project,
      `from kfp.dsl.types.type_utils import InconsistentTypeException

fit, score, plain, a, b = (
    components.load_component_from_file(f"{name}.yaml") for name in "fit score plain a b".split()
)

@dsl.container_component
def source(data: dsl.Output[dsl.Dataset], size: dsl.Output[dsl.Dataset]):
    return dsl.ContainerSpec("source", ["true"], [data.path, size.path])

@dsl.container_component
def deploy(model: dsl.Input[dsl.Model], metrics: dsl.Input[dsl.Metrics], score: float):
    return dsl.ContainerSpec("deploy", ["true"], [model.path, metrics.path, score])

def refused(component, **inputs):
    try:
        component(**inputs)
    except InconsistentTypeException:
        return True

@dsl.pipeline
def pipeline(rate: float = 0.1):
    data, size = (made := source()).outputs["data"], made.outputs["size"]
    model = fit(df=data, rate=rate).outputs["model"]
    scored = score(df=data, model=model, size=size).outputs
    deploy(model=model, metrics=scored["metrics"], score=scored["score"])
    plain(rate=scored["score"])
    odd = a().outputs
    assert len(b.required_inputs) == 6
    b(**{name: odd[name] for name in b.required_inputs})
    assert refused(fit, df=data, rate="high")
    assert refused(fit, df=model)
    assert refused(score, df=data, model=data, size=size)
`
    );
    const executors = Object.entries<{ container: { image: string; resources?: object } }>(
      composed.deploymentSpec.executors
    );
    const ours = executors.filter(([, { container }]) => container.image.startsWith('example.'));
    expect(ours).toHaveLength(5);
    for (const [label] of ours) {
      expect(pods[label].configMapAsVolume).toMatchObject([
        { configMapName: expect.stringMatching(/^slipway-runner/) }
      ]);
    }
    const [label, { container }] = ours.find(([, one]) => one.container.image === COMPUTE.image)!;
    // --step chose the step, and did not make it a training whose GPU is another pod's.
    expect(container.resources).toMatchObject({ accelerator: { resourceCount: '1' } });
    expect(pods[label].nodeSelector).toEqual({ labels: { pool: 'large' } });
    expect(ours.map(([, one]) => one.container.resources)).toContainEqual(
      expect.objectContaining({ resourceCpuRequest: '3' })
    );
  });

  test.concurrent('gives a step that trains or bursts the inputs that direct it', async () => {
    const remote = { burst: 'rented', image: 'example.invalid/x86:1', pullSecrets: ['theirs'] };
    const project = new Project({
      'n.ipynb': BRANCHING,
      'away.ipynb': notebook([
        parameters('train_parameters = {"a": 1}'),
        step('fit', 'print(train_parameters)', { compute: { ...remote, gpus: '8' } })
      ])
    });
    const component = ['--to', 'component', ...IMAGE];
    const trains = ['--step', 'fit', '--framework', 'pytorch'];
    await compileTo(project, 'fit.yaml', 'n.ipynb', ...component, ...trains);
    expect(await compileTo(project, 'away.yaml', 'away.ipynb', '--to', 'component')).toContain(
      'the input that overrides parameters is named train_parameters_2'
    );
    // The relay's pod is at home, and takes nothing of the other cluster's.
    expect(project.read('away.yaml')).not.toMatch(/x86|theirs|accelerator/);

    const { pipeline: composed } = await compileWithSdk(
      project,
      `fit, away = map(components.load_component_from_file, ["fit.yaml", "away.yaml"])
assert fit.required_inputs == ["df"] and not away.required_inputs

@dsl.container_component
def source(data: dsl.Output[dsl.Dataset]):
    return dsl.ContainerSpec("source", ["true"], [data.path])

@dsl.pipeline
def pipeline(cluster: str = "", settings: dict = {}):
    fit(df=source().output, train_parameters=settings, cluster_configuration_secret=cluster)
    away(train_parameters={"a": 2}, train_parameters_2={})
`
    );
    const { 'comp-n-fit': fit, 'comp-away-notebook': away } = composed.components;
    expect(fit.inputDefinitions.parameters).toMatchObject({
      train_parameters: { parameterType: 'STRUCT', defaultValue: {}, isOptional: true },
      cluster_configuration_secret: { parameterType: 'STRING', defaultValue: '', isOptional: true }
    });
    expect(away.inputDefinitions.parameters).toMatchObject({
      train_parameters: { defaultValue: { a: 1 } },
      cluster_configuration_secret: { defaultValue: 'rented' }
    });
  });

  test('is also a route, which takes the live document and needs no cluster', async () => {
    const project = new Project({ 'n.ipynb': notebook(['saved = True']) });
    const jupyter = await Jupyter.start(project);
    onTestFinished(() => jupyter.stop());
    const request = { path: 'n.ipynb', notebook: BRANCHING, to: 'component' };
    expect(await jupyter.call('POST', 'exports', { ...request, step: 'describe' })).toMatchObject({
      isUploaded: false,
      inputs: expect.arrayContaining([
        { name: 'df', type: 'Dataset' },
        { name: 'rate', type: 'float' }
      ]),
      outputs: expect.arrayContaining([{ name: 'size', type: 'Artifact' }]),
      yaml: expect.stringMatching(/^# Description: The step describe of n.ipynb/)
    });
    await expect(jupyter.call('POST', 'exports', { ...request, step: 'x' })).rejects.toThrow(
      'There is no step "x"'
    );
    await expect(
      jupyter.call('POST', 'exports', { ...request, path: '../n.ipynb' })
    ).rejects.toThrow("outside the Jupyter server's root");
    await expect(
      jupyter.call('POST', 'exports/publish', { ...request, name: 'n' })
    ).rejects.toThrow('No cluster is connected');
  });
});
