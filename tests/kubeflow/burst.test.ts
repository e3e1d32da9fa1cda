import path from 'node:path';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { PipelineRecord } from '../../src/contract/records';
import { PLUGIN_ID } from '../../src/contract/settings';
import { keys } from '../../src/core/store/layout';
import { readRecord } from '../../src/gateway/stores/store';
import { Remote } from '../support/burst';
import { AMBIENT, KfpRuns } from '../support/kfp-runs';
import { compileTo, compileWithSdk } from '../support/kfp-sdk';
import { notebook, parameters, step, writeFiles } from '../support/notebooks';
import { Project } from '../support/project';
import { Scheduler } from '../support/schedules';
import { User } from '../support/user';

const {
  SLIPWAY_TEST_IMAGE: IMAGE,
  SLIPWAY_TEST_NODE_IMAGE: RELAY_IMAGE,
  SLIPWAY_TEST_REMOTE_KUBECONFIG,
  AWS_ENDPOINT_URL: STORE
} = process.env;
if (!IMAGE || !RELAY_IMAGE || !SLIPWAY_TEST_REMOTE_KUBECONFIG || !STORE) {
  throw new Error('Set the variables of Kubeflow Pipelines and bursting in docs/contributing.md.');
}
const PATIENCE = { timeout: 500_000, interval: 2000 };
const project = new Project({}, AMBIENT);
writeFiles(path.join(project.top, 'home/.jupyter/lab/user-settings'), {
  [`${PLUGIN_ID.replace(':', '/')}.jupyterlab-settings`]: {
    defaultImage: IMAGE,
    relayImage: RELAY_IMAGE
  }
});
const runs = await KfpRuns.connect(project, 'Slipway tests');
const remote = await Remote.create(STORE);
const { client } = runs.target;
const RENTED = remote.name;
await client.create('secrets', remote.secret(RENTED));
afterAll(async () => {
  await client.delete('secrets', RENTED);
  remote.remove();
});

const TRAINS = { training: { framework: 'pytorch', nodes: 2, kind: 'job' } };
const BURSTS = { compute: { burst: RENTED } };
/** Only a pod at home has a service account's token. */
const PLACE = '("home" if os.path.exists("/var/run/secrets/kubernetes.io") else "away")';

/** No gateway follows a run that is started so: its relay has to do it all. */
async function detach(file: string, ...flags: string[]) {
  const id = await project.detach(file, '--target', 'cluster', ...flags);
  const store = await runs.target.store();
  const link = await readRecord(store, keys.pipeline(id), PipelineRecord);
  return { id, pipelineRun: link!.id };
}

const logOf = (id: string) => project.output('logs', id, '--target', 'cluster');

test('one step of a pipeline trains on the other cluster, between steps at home', async () => {
  project.write({
    'flow.ipynb': notebook([
      { source: 'import os', tags: ['imports'] },
      step('prepare', `rows = [1, 2, 3]\nprint("prepared", ${PLACE})`),
      step(
        'train',
        `total = sum(rows) * int(os.environ["WORLD_SIZE"])\nprint("trained", ${PLACE})`,
        {
          ...TRAINS,
          ...BURSTS
        }
      ),
      step('evaluate', `print(total, ${PLACE})`)
    ])
  });
  const { id, pipelineRun } = await detach('flow.ipynb');
  expect(await runs.awaitEnd(pipelineRun)).toBe('SUCCEEDED');
  expect(await remote.leftovers()).toEqual([]);
  expect(await logOf(id)).toBe('prepared home\ntrained away\n12 home\n');
});

test('a hand-written pipeline chooses where its exported step trains', async () => {
  project.write({
    'steps.ipynb': notebook([
      parameters('factor = 1\nlabel = "none"'),
      step('load', 'import os\nnumbers = [0]'),
      step(
        'train',
        `open("model.pt", "w").write(f"{label} {sum(numbers) * factor} " + ${PLACE})`,
        TRAINS
      )
    ])
  });
  await compileTo(project, 'train.yaml', 'steps.ipynb', '--to', 'component', '--step', 'train');
  await compileWithSdk(
    project,
    `train = components.load_component_from_file("train.yaml")
IMAGE = ${JSON.stringify(IMAGE)}

@dsl.container_component
def prepare(data: dsl.Output[dsl.Dataset]):
    write = 'mkdir -p "$(dirname "$0")" && echo "[1, 2, 3]" > "$0"'
    return dsl.ContainerSpec(IMAGE, ["sh", "-c", write], [data.path])

@dsl.container_component
def evaluate(home: dsl.Input[dsl.Model], away: dsl.Input[dsl.Model]):
    check = 'grep -x "none 6 home" "$0" && grep -x "single 42 away" "$1"'
    return dsl.ContainerSpec(IMAGE, ["sh", "-c", check], [home.path, away.path])

@dsl.pipeline
def pipeline(cluster: str):
    data = prepare().output
    away = train(
        numbers=data,
        factor=2,
        label="single",
        train_parameters={"factor": 7},
        cluster_configuration_secret=cluster,
    )
    home = train(numbers=data).after(away)
    evaluate(home=home.outputs["model"], away=away.outputs["model"]).set_caching_options(False)
`
  );
  const yaml = project.read('hand-written.yaml');
  expect(await runs.run(yaml, { cluster: RENTED })).toMatchObject({ state: 'SUCCEEDED' });
  expect(await remote.leftovers()).toEqual([]);

  expect(await runs.run(yaml, { cluster: 'absent' })).toMatchObject({ state: 'FAILED' });
  expect((await project.json('runs', '--target', 'cluster'))[0]).toMatchObject({
    state: 'failed',
    reason: expect.stringContaining('has no Secret "absent" to burst to')
  });
});

test('a terminate in Pipelines ends the remote job, whose log and checkpoint come home', async () => {
  const works = `import os, time
os.makedirs("checkpoints", exist_ok=True)
open("checkpoints/step-1", "w").write("saved")
print("working")
time.sleep(3600)`;
  project.write({ 'long.ipynb': notebook([step('train', works, { ...TRAINS, ...BURSTS })]) });
  const { id, pipelineRun } = await detach('long.ipynb', '--engine', 'pipelines');
  const saved = async () => (await remote.exchange.list('attempts/')).join();
  await expect.poll(saved, PATIENCE).toMatch(/checkpoints\/.*\/states\//);

  await runs.client.terminate(pipelineRun);
  const objects = () => remote.names('jobs,pods,services,secrets,persistentvolumeclaims');
  await expect.poll(objects, { ...PATIENCE, timeout: 120_000 }).toEqual([]);
  const settled = async () => {
    const [{ state }] = await project.json('runs', '--target', 'cluster');
    return [state, await remote.leftovers()];
  };
  await expect.poll(settled, { ...PATIENCE, interval: 5000 }).toEqual(['cancelled', []]);
  expect(await logOf(id)).toBe('working\n');
  expect(await (await runs.target.store()).list(keys.checkpoints(id))).not.toEqual([]);
});

test('a recurring run bursts', async () => {
  project.write({
    'nightly.ipynb': notebook([step('work', `import os\nprint(${PLACE})`, BURSTS)])
  });
  const user = await User.connect(project, IMAGE);
  const schedules = new Scheduler(user.jupyter);
  const { id, engine } = await schedules.create('nightly.ipynb', { cron: '* * * * *' });
  onTestFinished(() => schedules.remove(id).finally(() => user.jupyter.stop()));
  expect(engine).toBe('pipelines');
  await expect.poll(async () => (await schedules.runs(id)).length, PATIENCE).toBeGreaterThan(0);
  await schedules.act(id, 'disable');
  const [run] = await schedules.runs(id);
  expect(await runs.awaitEnd(run.pipelineRun!)).toBe('SUCCEEDED');
  expect(await user.log(run.id)).toContain('away\n');
  expect(await remote.leftovers()).toEqual([]);
});

test("a PyTorchJob trains under the other cluster's operator", async () => {
  // The operator's init container is not `restricted`.
  remote.kubectl(
    ...['label', '--overwrite', 'namespace', RENTED, 'pod-security.kubernetes.io/enforce=baseline']
  );
  const rights = ['--verb=create,get,patch,delete', '--resource=pytorchjobs.kubeflow.org'];
  remote.kubectl('create', 'role', 'trains', ...rights);
  remote.kubectl(
    ...['create', 'rolebinding', 'trains', '--role=trains', `--serviceaccount=${RENTED}:burst`]
  );
  const reduces = `import os, torch, torch.distributed as dist
dist.init_process_group("gloo")
total = torch.tensor(dist.get_rank() + 1)
dist.all_reduce(total)
print(total.item(), os.environ["MASTER_ADDR"][-8:], ${PLACE})`;
  const training = { framework: 'pytorch', nodes: 2, kind: 'pytorchjob' };
  project.write({ 'operated.ipynb': notebook([step('train', reduces, { training })]) });
  const run = ['run', 'operated.ipynb', '--target', RENTED, '--image', IMAGE];
  expect(await project.output(...run)).toBe('3 master-0 away\n');
  expect([...remote.names('pytorchjobs'), ...(await remote.leftovers())]).toEqual([]);
});
