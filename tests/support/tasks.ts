import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parseAllDocuments } from 'yaml';
import { type CellSpec, type Files, notebook, temporaryFolder } from './notebooks';
import { type IOutcome, Project, PYTHON, RUNNER } from './project';

/**
 * A compiled pipeline whose containers' commands a test runs by hand, in an order that it chooses.
 * tests/kubeflow has Pipelines run them.
 */
export class Tasks {
  readonly project: Project;
  readonly store = temporaryFolder();
  pipelineRun = randomUUID();
  // eslint-disable-next-line @typescript-eslint/no-explicit-any
  spec: any;

  constructor(files: Files = {}) {
    this.project = new Project(files, { SLIPWAY_STORE: this.store });
  }

  /** For a component, the flags begin with `--to component`. */
  async compile(cells: CellSpec[], ...flags: string[]): Promise<this> {
    this.project.write({ 'n.ipynb': notebook(cells) });
    const yaml = await this.project.output('compile', 'n.ipynb', '--to', 'kfp', ...flags);
    this.spec = parseAllDocuments(yaml, { version: '1.1' })[0].toJS();
    return this;
  }

  /** `values` replace the pipeline's defaults. `node` is Argo's name for the pod. */
  async run(
    key: string,
    values: object = {},
    node = `flow.root.${key}.executor(0)`
  ): Promise<IOutcome & { outputs: string }> {
    const { root, components, deploymentSpec } = this.spec;
    const { args, env } = deploymentSpec.executors[`exec-${key}`].container;
    const outputs = temporaryFolder();
    const defaults = Object.entries<{ defaultValue: unknown }>(
      root.inputDefinitions?.parameters ?? {}
    ).map(([name, { defaultValue }]) => [name, defaultValue]);
    const artifacts = Object.keys(components[`comp-${key}`].outputDefinitions?.artifacts ?? {}).map(
      name => [
        name,
        { artifacts: [{ uri: `minio://b/${name}`, customPath: `${outputs}/${name}` }] }
      ]
    );
    const parameterValues = {
      ...Object.fromEntries(defaults),
      ...values,
      slipway_pipeline_run: this.pipelineRun
    };
    const given = {
      inputs: { parameterValues },
      outputs: { artifacts: Object.fromEntries(artifacts), outputFile: `${outputs}/report.json` }
    };
    const variables = [
      ...env.map(({ name, value }: Record<string, string>) => `${name}=${value}`),
      `SLIPWAY_RUNNER_SCRATCH=${temporaryFolder()}/step`,
      'SLIPWAY_RUNNER_POD=pod',
      `SLIPWAY_RUNNER_NODE=${node}`,
      'SLIPWAY_RUNNER_NAMESPACE=team'
    ];
    const command = [PYTHON, RUNNER, ...args.slice(0, -1)];
    const { done } = this.project.start('env', [...variables, ...command, JSON.stringify(given)]);
    return { ...(await done), outputs };
  }

  runIds(): string[] {
    return readdirSync(path.join(this.store, 'v1/runs'));
  }

  /** The folder of the present run's records. */
  folder(): string {
    const entry = path.join(this.store, `v1/index/pipelines/${this.pipelineRun}.json`);
    return path.join(this.store, 'v1/runs', JSON.parse(readFileSync(entry, 'utf8')).run);
  }

  record(name: string) {
    const file = path.join(this.folder(), `${name}.json`);
    return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : null;
  }
}
