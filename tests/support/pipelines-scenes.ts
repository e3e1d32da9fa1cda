/** Tests that run both against a real Kubeflow Pipelines and against what it was recorded saying. */

import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import type { PipelineRunDetail } from '../../src/contract/pipelines';
import type { IKfpRun } from '../../src/core/pipelines/api';
import { keys } from '../../src/core/store/layout';
import { writeRecord } from '../../src/gateway/stores/store';
import { freePort } from './jupyter';
import { temporaryFolder } from './notebooks';
import { direct, type Gateway, Ground } from './pipelines-ground';

const NO_FILE = { KF_PIPELINES_SA_TOKEN_PATH: path.join(temporaryFolder(), 'token') };
const fileWith = (token: string) => ({
  KF_PIPELINES_SA_TOKEN_PATH: path.join(temporaryFolder({ token }), 'token')
});

/** The ground of one scene, which is recorded if all its tests pass. */
function stage(scene: string, recording: string | undefined): () => Ground {
  let ground: Ground;
  let isWhole = true;
  beforeAll(async () => void (ground = await Ground.open(scene, recording)));
  afterEach(({ task }) => {
    isWhole &&= task.result?.state !== 'fail';
    expect(ground.tape.unknown).toEqual([]);
  });
  afterAll(() => {
    ground.tape.close();
    return isWhole ? ground.tape.keep() : undefined;
  });
  return () => ground;
}

/** A profile's own account may not make tokens. */
const ADMIN = process.env.SLIPWAY_TEST_ADMIN_KUBECONFIG;

async function mint(account: string, spec: object): Promise<string> {
  const { client } = direct({ KUBECONFIG: ADMIN }).target;
  const route = `/api/v1/namespaces/${direct().target.client.namespace}/serviceaccounts/${account}/token`;
  const body = { spec: { audiences: ['pipelines.kubeflow.org'], ...spec } };
  return (await client.json<{ status: { token: string } }>('POST', route, { body })).status.token;
}

export function pipelinesScenes(recording?: string): void {
  describe('connecting', () => connecting(stage('connecting', recording)));
  describe('experiments and pipelines', () => catalogue(stage('catalogue', recording)));
  describe('runs of others', () => runs(stage('runs', recording)));
}

function connecting(ground: () => Ground): void {
  const problemOf = async (gateway: Gateway) => (await gateway.connection()).problem;
  const withUsers = (name: string, body: (skip: (isSo: boolean) => void) => Promise<void>) =>
    test(name, ({ skip }) => {
      skip(!ground().isMultiUser, 'A standalone install has no users.');
      return body(skip);
    });

  test('it is ready, and the Doctor says so', async () => {
    const gateway = ground().gateway();
    expect(await gateway.connection()).toMatchObject({
      state: 'ready',
      endpoint: ground().env.KF_PIPELINES_ENDPOINT,
      version: expect.stringMatching(/^2\.\d+/),
      multiUser: ground().isMultiUser,
      credential: 'projected',
      problem: null
    });
    expect(await gateway.target.pipelines.checks()).toMatchObject([{ status: 'ok' }]);
  });

  test('the setting comes before the variable', async () => {
    const gateway = ground().gateway();
    gateway.set({ pipelinesEndpoint: `127.0.0.1:${await freePort()}` });
    expect(await problemOf(gateway)).toMatchObject({
      fault: 'unreachable',
      message: expect.stringMatching(/connection refused.*Slipway's settings/)
    });
    gateway.set({ pipelinesEndpoint: `${ground().env.KF_PIPELINES_ENDPOINT}/apis/v2beta1/` });
    expect(await problemOf(gateway)).toBeNull();
  });

  test('another namespace is named as the wrong one', async () => {
    const gateway = ground().gateway({}, 'default');
    expect(await problemOf(gateway)).toMatchObject({
      fault: 'wrong-namespace',
      message: expect.stringContaining(
        ground().isMultiUser ? `connect to namespace "${ground().namespace}"` : 'standalone'
      )
    });
    await expect(gateway.target.pipelines.find()).rejects.toThrow('"default"');
  });

  withUsers('with no token, a pod is offered the PodDefault and a laptop is not', async () => {
    const inPod = ground().gateway({ ...NO_FILE, KUBERNETES_SERVICE_HOST: '127.0.0.1' });
    expect(await inPod.connection()).toMatchObject({
      credential: 'none',
      needsPodDefault: true,
      problem: { fault: 'no-token', message: expect.stringContaining('PodDefault') }
    });
    expect(await ground().gateway(NO_FILE).connection()).toMatchObject({
      needsPodDefault: false,
      problem: { fault: 'no-token', message: expect.stringContaining('SLIPWAY_PIPELINES_TOKEN') }
    });
    expect(await inPod.target.pipelines.checks()).toMatchObject([
      { status: 'warning', fix: expect.stringContaining('PodDefault') }
    ]);
  });

  withUsers('the PodDefault is created once', async () => {
    await ground().tape.live('no PodDefault', () =>
      direct().target.client.delete('poddefaults', 'access-ml-pipeline')
    );
    const gateway = ground().gateway();
    const { state, yaml } = await gateway.call('tokenPodDefault', {});
    expect([state, yaml]).toEqual(['absent', expect.stringContaining('pipelines.kubeflow.org')]);
    for (let times = 0; times < 2; times += 1) {
      const created = await gateway.call('createTokenPodDefault', {});
      expect([created.state, parse(created.yaml).metadata]).toEqual([
        'exists',
        parse(yaml).metadata
      ]);
    }
  });

  withUsers('a token for another audience names both', async skip => {
    skip(ground().tape.isLive && !ADMIN);
    const token = await ground().tape.token('another audience', () =>
      mint('default-editor', { audiences: ['elsewhere'] })
    );
    expect(await problemOf(ground().gateway(fileWith(token)))).toMatchObject({
      fault: 'wrong-audience',
      message: expect.stringMatching(/audience pipelines.kubeflow.org, .* audience elsewhere;/)
    });
  });

  withUsers('a token that expires is no empty list, and its successor is read', async skip => {
    const file = process.env.SLIPWAY_TEST_EXPIRED_TOKEN;
    skip(ground().tape.isLive && !file);
    const expired = await ground().tape.token('expired', () => readFileSync(file!, 'utf8').trim());
    const good = readFileSync(ground().env.KF_PIPELINES_SA_TOKEN_PATH!, 'utf8');
    const own = fileWith(good);
    const gateway = ground().gateway(own);
    const search = { search: `nothing-${ground().tag}` };
    expect((await gateway.call('pipelineRuns', search)).items).toEqual([]);

    writeFileSync(own.KF_PIPELINES_SA_TOKEN_PATH, expired);
    for (const name of ['pipelineRuns', 'experiments', 'publishedPipelines'] as const) {
      await expect(gateway.call(name, search)).rejects.toThrow(/expired at 20\d\d-.* UTC; /);
    }
    const client = await gateway.target.pipelines.require();
    await expect(client.publish({ name: 'x', yaml: ground().ir('shell') })).rejects.toThrow(
      'expired'
    );
    expect((await problemOf(gateway))?.fault).toBe('expired');

    writeFileSync(own.KF_PIPELINES_SA_TOKEN_PATH, good);
    expect((await gateway.call('pipelineRuns', search)).items).toEqual([]);
  });

  withUsers('a viewer may look, and is told which right is missing', async skip => {
    skip(ground().tape.isLive && !ADMIN);
    const token = await ground().tape.token('a viewer', () => mint('default-viewer', {}));
    const gateway = ground().gateway({ SLIPWAY_PIPELINES_TOKEN: token });
    expect(await gateway.connection()).toMatchObject({ state: 'ready', credential: 'bearer' });
    await expect(gateway.call('createExperiment', { name: 'no' })).rejects.toMatchObject({
      code: 'forbidden',
      message: expect.stringMatching(/default-viewer may not create experiments .* namespace "/)
    });
    const client = await gateway.target.pipelines.require();
    await expect(client.publish({ name: 'no', yaml: ground().ir('shell') })).rejects.toThrow(
      'may create pipelines'
    );
  });

  withUsers('a token is kept only if it works, privately, and for its endpoint alone', async () => {
    const value = readFileSync(ground().env.KF_PIPELINES_SA_TOKEN_PATH!, 'utf8');
    const gateway = ground().gateway(NO_FILE);
    const set = (value: string) =>
      gateway.call('setPipelinesCredential', { kind: 'bearer', value });
    await expect(set('two\nlines')).rejects.toThrow('no spaces or line breaks');
    await expect(set(ground().tape.name('garbage', 'garbage'))).rejects.toMatchObject({
      fault: 'rejected'
    });
    expect((await gateway.connection()).hasSavedCredential).toBe(false);

    const connection = await set(`Authorization: Bearer ${value}\n`);
    expect(connection).toMatchObject({ state: 'ready', hasSavedCredential: true });
    expect(JSON.stringify(connection)).not.toContain(value);
    const folder = path.join(gateway.host.home, 'pipelines-credentials');
    expect(readdirSync(folder).map(name => statSync(path.join(folder, name)).mode & 0o777)).toEqual(
      [0o600]
    );

    const sameServer = ground().env.KF_PIPELINES_ENDPOINT!.replace('127.0.0.1', 'localhost');
    gateway.set({ pipelinesEndpoint: sameServer });
    expect((await problemOf(gateway))?.fault).toBe('no-token');
    gateway.set({});
    expect((await gateway.call('forgetPipelinesCredential', {})).problem?.fault).toBe('no-token');
    expect(readdirSync(folder)).toEqual([]);
  });
}

function catalogue(ground: () => Ground): void {
  const namesOf = ({ items }: { items: { name: string }[] }) => items.map(({ name }) => name);

  test('experiments are paged, and searched by plain text', async () => {
    const { tag } = ground();
    const gateway = ground().gateway();
    const names = ['a+b', 'a b', '100%', '1000', 'a_b', 'é"\\&=#'].map(name => `${tag} ${name}`);
    for (const name of names) {
      expect(await gateway.call('createExperiment', { name })).toMatchObject({
        name,
        lastRun: null
      });
    }
    const first = await gateway.call('experiments', { search: tag, limit: 4 });
    const second = await gateway.call('experiments', {
      search: tag,
      limit: 4,
      cursor: first.next!
    });
    expect([first.items.length, first.total, second.next]).toEqual([4, 6, null]);
    expect([...namesOf(first), ...namesOf(second)].sort()).toEqual([...names].sort());
    for (const name of names) {
      expect(namesOf(await gateway.call('experiments', { search: name }))).toEqual([name]);
    }
    const client = await gateway.target.pipelines.require();
    expect(await client.experimentId(first.items[0].name)).toBe(first.items[0].id);
  });

  test('a taken name, a long one and a stale cursor are refused', async () => {
    const gateway = ground().gateway();
    await expect(
      gateway.call('createExperiment', { name: `${ground().tag} a+b` })
    ).rejects.toMatchObject({
      code: 'conflict',
      message: expect.stringContaining('already an experiment')
    });
    await expect(gateway.call('createExperiment', { name: 'x'.repeat(129) })).rejects.toThrow(
      'shorten'
    );
    await expect(gateway.call('experiments', { cursor: 'x' })).rejects.toMatchObject({
      code: 'invalid'
    });
  });

  test('a pipeline and its versions are published and listed', async () => {
    const name = `${ground().tag}-a+b 100%`;
    const gateway = ground().gateway();
    const client = await gateway.target.pipelines.require();
    const { pipelineId, versionId } = await client.publish({ name, yaml: ground().ir('shell') });
    const yaml = ground().ir('study');
    const second = await client.publish({ name: 'second', yaml, pipelineId, description: 'é & +' });
    await expect(client.publish({ name, yaml })).rejects.toThrow('already a pipeline');
    await expect(client.publish({ name: 'second', yaml, pipelineId })).rejects.toThrow(
      'already has a version'
    );
    await expect(client.publish({ name: `${name} 2`, yaml: 'a: 1' })).rejects.toMatchObject({
      code: 'invalid'
    });

    expect((await gateway.call('publishedPipelines', { search: name })).items).toMatchObject([
      { id: pipelineId, name }
    ]);
    expect(
      (await gateway.call('publishedPipelines', { search: name, shared: true })).items
    ).toEqual([]);
    const { items } = await gateway.call('pipelineVersions', { id: pipelineId });
    expect(Object.fromEntries(items.map(version => [version.id, version]))).toMatchObject({
      [versionId]: { parameters: [{ name: 'script', value: null, required: true }] },
      [second.versionId]: {
        description: 'é & +',
        parameters: [
          { name: 'deploy', type: 'BOOLEAN', value: 'false' },
          { name: 'folds', type: 'LIST', value: '["a"]' },
          { name: 'rate', type: 'NUMBER_DOUBLE', value: '0.1', required: false }
        ]
      }
    });
  });
}

function runs(ground: () => Ground): void {
  let gateway: Gateway;
  let experiment: string;
  let version: { id: string; version: string };
  const ids = { study: '', broken: '', endless: '' };
  const states = ({ steps }: PipelineRunDetail) =>
    Object.fromEntries(steps.map(step => [step.id, step.state]));
  const ended = (id: string) =>
    ground().until(async real => (await real.call('pipelineRun', { id })).finished !== null);

  beforeAll(async () => {
    const { tape, tag } = ground();
    gateway = ground().gateway();
    experiment = `runs ${tag}`;
    const made = await tape.live('made', async () => {
      const client = await direct().target.pipelines.require();
      const experiment_id = await client.experimentId(experiment);
      const start = async (display_name: string, script: string) => {
        const pipeline_spec = parse(ground().ir('shell'));
        const body = {
          display_name,
          experiment_id,
          pipeline_spec,
          runtime_config: { parameters: { script } }
        };
        return (await client.json<IKfpRun>('POST', 'runs', { body })).run_id;
      };
      return {
        ...(await client.publish({ name: `study-${tag}`, yaml: ground().ir('study') })),
        broken: await start(`broken ${tag}`, 'echo broken; exit 3'),
        endless: await start(`endless ${tag}`, 'echo "has" begun; sleep 900')
      };
    });
    version = { id: made.pipelineId, version: made.versionId };
    Object.assign(ids, { broken: made.broken, endless: made.endless });
  });

  test('a version is started with typed parameters, once for each request', async () => {
    const start = (parameters: Record<string, string>) =>
      gateway.call('startPipelineVersion', {
        ...version,
        requestId: ground().tag,
        experiment,
        parameters
      });
    await expect(start({ rate: 'fast' })).rejects.toThrow(
      '"rate" cannot be "fast"; give a number.'
    );
    await expect(start({ speed: '1' })).rejects.toThrow('choose among deploy, folds, rate');
    const [run, twin] = await Promise.all([start({ rate: '.25' }), start({ rate: '.25' })]);
    expect([twin.id, (await start({ rate: '.25' })).id]).toEqual([run.id, run.id]);
    expect(run).toMatchObject({ name: `study-${ground().tag}`, finished: null, metrics: {} });
    ids.study = run.id;
  });

  test('a running step has a live log, and a terminated run reads cancelled', async () => {
    const id = ids.endless;
    const log = (from: Gateway) => from.call('pipelineStepLog', { id, step: 'run' });
    await ground().until(async real => (await log(real)).text.includes('has begun\n'));
    expect(await log(gateway)).toMatchObject({
      from: 'pod',
      text: expect.stringContaining('has begun\n')
    });
    expect(states(await gateway.call('pipelineRun', { id }))).toEqual({
      run: 'running',
      'run-2': 'waiting'
    });
    await expect(gateway.call('retryPipelineRun', { id })).rejects.toThrow('has not failed');

    await gateway.call('terminatePipelineRun', { id });
    await ended(id);
    const run = await gateway.call('pipelineRun', { id });
    expect([run.state, states(run)]).toEqual([
      'cancelled',
      { run: 'cancelled', 'run-2': 'skipped' }
    ]);
    expect((await gateway.call('terminatePipelineRun', { id })).state).toBe('cancelled');
  });

  test('a failed run names its step, and is retried in place', async () => {
    const id = ids.broken;
    await ended(id);
    const run = await gateway.call('pipelineRun', { id });
    expect(run).toMatchObject({ state: 'failed', reason: 'The step "run" failed; see its log.' });
    expect(states(run)).toEqual({ run: 'failed', 'run-2': 'skipped' });
    expect((await gateway.call('pipelineStepLog', { id, step: 'run' })).text).toMatch(/^broken$/m);
    await expect(gateway.call('pipelineStepLog', { id, step: 'x' })).rejects.toThrow('no step "x"');
    expect(await gateway.call('retryPipelineRun', { id })).toMatchObject({
      id,
      state: 'running',
      finished: null
    });
  });

  test('a run shows its steps, inputs, outputs and metrics', async () => {
    await ended(ids.study);
    const run = await gateway.call('pipelineRun', { id: ids.study });
    const model = {
      name: 'model',
      type: 'system.Model',
      uri: expect.stringMatching(/^minio:.*\/model$/),
      metadata: { kind: 'é', layers: [2, 3] }
    };
    const metrics = { accuracy: 0.9, rate: 0.25 };
    expect(run).toMatchObject({
      state: 'succeeded',
      experimentName: experiment,
      version: { pipeline: version.id, id: version.version },
      duration: run.finished! - run.created,
      metrics,
      metadataProblem: null,
      parameters: [{ value: 'false' }, { value: '["a"]' }, { name: 'rate', value: '0.25' }],
      steps: [
        { id: 'condition-2/run', state: 'skipped' },
        {
          id: 'train',
          name: 'Train it',
          state: 'succeeded',
          metrics,
          inputs: { parameters: { rate: '0.25' } },
          outputs: { parameters: { size: '7' }, artifacts: [{ name: 'metrics' }, model] }
        },
        {
          id: 'for-loop-1/0/score',
          state: 'succeeded',
          after: ['train'],
          inputs: { parameters: { fold: 'a' }, artifacts: [model] }
        }
      ]
    });
  });

  test('without ML Metadata, metrics are unknown, and states and logs remain', async () => {
    const blind = ground().gateway({ METADATA_GRPC_SERVICE_PORT: String(await freePort()) });
    const list = await blind.call('pipelineRuns', { search: `study-${ground().tag}` });
    expect(list).toMatchObject({
      items: [{ state: 'succeeded', metrics: null }],
      metadataProblem: { message: expect.stringContaining('connection refused') }
    });
    const run = await blind.call('pipelineRun', { id: ids.study });
    expect(run.steps[1]).toMatchObject({ state: 'succeeded', outputs: null, metrics: null });
    const log = await blind.call('pipelineStepLog', { id: ids.study, step: 'train' });
    expect(log.text).toContain('trained at 0.25');
  });

  test('once its pod is gone, the log of a step comes from the store', async () => {
    const wanted = { id: ids.study, step: 'train' };
    await ground().tape.live('pod deleted', async () => {
      const real = direct();
      const { pod } = (await real.call('pipelineRun', wanted)).steps[1];
      await real.target.client.delete('pods', pod!);
      await ground().until(async () => !(await real.target.client.get('pods', pod!)));
    });
    expect(await gateway.call('pipelineStepLog', wanted)).toEqual({
      text: expect.stringContaining('trained at 0.25'),
      from: 'store',
      cut: false
    });
  });

  test('runs are paged, filtered and archived, and lead to our own', async () => {
    await ended(ids.broken);
    await ground().tape.live('linked', async () =>
      writeRecord(await direct().target.store(), keys.pipelineIndexEntry(ids.broken), {
        run: 'ours'
      })
    );
    const fresh = ground().gateway();
    const within = {
      experiment: (await fresh.call('experiments', { search: experiment })).items[0].id
    };
    const first = await fresh.call('pipelineRuns', { ...within, limit: 2 });
    const second = await fresh.call('pipelineRuns', { ...within, limit: 2, cursor: first.next! });
    expect([first.total, second.items.length, second.next]).toEqual([3, 1, null]);
    expect(
      Object.fromEntries([...first.items, ...second.items].map(run => [run.id, run]))
    ).toMatchObject({
      [ids.study]: { state: 'succeeded', run: null, metrics: { accuracy: 0.9 } },
      [ids.broken]: { state: 'failed', run: 'ours' },
      [ids.endless]: { state: 'cancelled', run: null }
    });
    const listed = async (filter: object) =>
      (await fresh.call('pipelineRuns', { ...within, ...filter })).items.map(({ id }) => id);
    expect(await listed({ search: 'endless' })).toEqual([ids.endless]);
    expect(await listed({ recurringRun: 'none' })).toEqual([]);

    expect((await fresh.call('archivePipelineRun', { id: ids.broken })).archived).toBe(true);
    expect(await listed({ archived: true })).toEqual([ids.broken]);
    expect(await listed({})).not.toContain(ids.broken);
    expect((await fresh.call('unarchivePipelineRun', { id: ids.broken })).archived).toBe(false);
  });

  test.each([
    ['its own IR', 'broken', { script: 'true' }, ['true']],
    ['a published version', 'study', { folds: '[]' }, ['false', '[]', '0.25']]
  ] as const)(
    'a run of %s is run again with other parameters',
    async (_, name, parameters, values) => {
      const earlier = await gateway.call('pipelineRun', { id: ids[name] });
      const requestId = `${ground().tag} ${name}`;
      const { id } = await gateway.call('runPipelineAgain', {
        id: earlier.id,
        requestId,
        parameters
      });
      const run = await gateway.call('pipelineRun', { id });
      expect(id).not.toBe(earlier.id);
      expect([run.experiment, run.version]).toEqual([earlier.experiment, earlier.version]);
      expect(run.parameters.map(({ value }) => value)).toEqual(values);

      const client = await gateway.target.pipelines.require();
      await client.deleteRun(id);
      await client.deleteRun(id);
      await client.terminate(id);
      await expect(gateway.call('pipelineRun', { id })).rejects.toMatchObject({
        code: 'not-found'
      });
    }
  );
}
