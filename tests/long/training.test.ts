import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { resultLines } from '../support/cases';
import { fromCondaForge } from '../support/conda';
import { type CellSpec, step, temporaryFolder } from '../support/notebooks';
import { expectConverged, Trainee } from '../support/training';

const TWO = ['--nodes', '2'];
const JOIN = `import os, torch, torch.distributed as dist
dist.init_process_group("gloo")
rank = dist.get_rank()`;
const DATASET = `import torch
scale = 10
class Numbers(torch.utils.data.Dataset):
    def __len__(self): return 4
    def __getitem__(self, at): return at * scale`;
const STRATEGY = `import keras, numpy as np, tensorflow as tf
strategy = tf.distribute.MultiWorkerMirroredStrategy()`;

let python: string;
let training: (...cells: CellSpec[]) => Trainee;
beforeAll(() => {
  const given = process.env.SLIPWAY_TEST_TRAINING;
  const bin = given ?? fromCondaForge('python=3.12', 'pip', 'ipykernel', 'pytorch-cpu');
  python = path.join(bin, 'python');
  if (!given) {
    const install = ['-m', 'pip', 'install', '--quiet'];
    execFileSync(python, [...install, 'tensorflow-cpu', 'transformers', 'accelerate', 'lightning']);
    execFileSync(python, [...install, '--force-reinstall', '--no-deps', 'optree']);
  }
  const argv = [python, '-m', 'ipykernel_launcher', '-f', '{connection_file}'];
  const env = {
    JUPYTER_PATH: temporaryFolder({
      'kernels/python3/kernel.json': { argv, language: 'python', display_name: 'Training' }
    }),
    HF_HUB_OFFLINE: '1',
    HF_HUB_DISABLE_TELEMETRY: '1',
    NO_GCE_CHECK: 'true'
  };
  training = (...cells) => new Trainee(() => cells, env);
});

/** What an expression gives for the output `value`, in a Python that has no Slipway. */
async function withOutput(project: Trainee, name: string, expression: string): Promise<string> {
  const [{ id }] = await project.json('runs');
  const { uri } = (await project.json('artifacts', id)).find(
    (artifact: { name: string }) => artifact.name === name
  );
  const source = `import pickle, sys\nvalue = pickle.load(open(sys.argv[1], "rb"))\nprint(${expression})`;
  const { stdout, stderr } = await project.start(python, ['-c', source, uri.replace('file://', '')])
    .done;
  return stdout || stderr;
}

test.for(['pytorch', 'tensorflow'])('the example for %s converges', async framework => {
  const project = training();
  project.write({ 'n.ipynb': readFileSync(`examples/train-${framework}.ipynb`) });
  await project.output('run', 'n.ipynb', ...TWO);
  expectConverged([project.printedBy(0), project.printedBy(1)]);
});

describe('PyTorch', () => {
  test('hands on a wrapped model, keeps it bare, and refuses a sharded one by name', async () => {
    const train = `${JOIN}
from torch.distributed.tensor import Shard, distribute_tensor, init_device_mesh
model = torch.nn.parallel.DistributedDataParallel(torch.nn.Linear(2, 1))
model(torch.ones(2) * rank).backward()
shard = distribute_tensor(torch.ones(4), init_device_mesh("cpu", (2,)), [Shard(0)])
print(model(torch.ones(2)).item(), list(model.state_dict()))`;
    const project = training(
      step('train', train),
      step('use', 'print(model(torch.ones(2)).item(), list(model.state_dict()))'),
      'print(model.module.weight.grad.tolist())',
      'shard'
    );
    const { stdout, stderr } = await project.slipway('run', 'n.ipynb', ...TWO, '--step', 'train');
    const [trained, used, gradient] = stdout.split('\n');
    expect([used, gradient]).toEqual([trained, '[[0.5, 0.5]]']);
    expect(stderr).toMatch(/The variable shard .* is sharded over the ranks/);
    expect(await withOutput(project, 'model', 'type(value).__name__')).toBe('Linear\n');
  });

  test("gives DataLoader workers the notebook's classes, however they start", async () => {
    const project = training(
      `${JOIN}\n${DATASET}\nprint("once")`,
      `def total(batch): return sum(batch)
for method in ("fork", "spawn", "forkserver"):
    options = dict(num_workers=1, multiprocessing_context=method, collate_fn=total)
    sampler = torch.utils.data.DistributedSampler(Numbers(), shuffle=False)
    found = torch.tensor(list(torch.utils.data.DataLoader(Numbers(), 2, sampler=sampler, **options)))
    dist.all_reduce(found)
    print(found.item())`
    );
    expect(await project.output('run', 'n.ipynb', ...TWO)).toBe('once\n60\n60\n60\n');
  });

  test('lets mp.spawn start the ranks of each node', async () => {
    const project = training(
      `import os, torch, torch.distributed as dist, torch.multiprocessing as mp
each = 2
def main(local):
    rank = int(os.environ["NODE_RANK"]) * each + local
    dist.init_process_group("gloo", rank=rank, world_size=int(os.environ["NNODES"]) * each)
    dist.all_reduce(total := torch.tensor(rank))
    if rank == 0: print("sum", total.item())
    dist.destroy_process_group()`,
      'print("once")\nmp.spawn(main, nprocs=each)'
    );
    expect(await project.output('run', 'n.ipynb', ...TWO)).toBe('once\nsum 6\n');
  });

  test('lets torchrun join the nodes, and fails when it does', async () => {
    const project = training(
      'import sys\n!{sys.executable} -m torch.distributed.run train.py',
      '!{sys.executable} -m torch.distributed.run --standalone --nnodes 1 absent.py'
    );
    project.write({
      'train.py': `${JOIN}\nif rank == 0: print("world", dist.get_world_size())\ndist.barrier()`
    });
    const { stdout, stderr } = await project.slipway('run', 'n.ipynb', ...TWO, '--processes', '2');
    expect(stdout).toContain('world 4');
    expect(stderr).toMatch(/failed first: ChildProcessError in cell 2.*absent.py` ended with/);
  });

  test("reports a script's own exception, and not its peer's", async () => {
    const project = training();
    project.write({
      'train.py': `${JOIN}
try:
    if rank == 1: raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
    dist.barrier()
finally:
    dist.destroy_process_group()`
    });
    expect((await project.slipway('run', 'train.py', ...TWO)).stderr).toContain(
      'Rank 1 failed first: CUDA out of memory in train.py, line 5; use a smaller batch'
    );
  });

  test('restarts from a sharded checkpoint after a rank is killed', async () => {
    const project = training(`${JOIN}
import torch.distributed.checkpoint as dcp
from torch.distributed.tensor import Shard, distribute_tensor, init_device_mesh
state = {"w": distribute_tensor(torch.zeros(4), init_device_mesh("cpu", (2,)), [Shard(0)])}
if os.path.exists("checkpoints"):
    dcp.load(state, checkpoint_id="checkpoints/step-1")
else:
    state["w"].to_local().add_(rank + 1)
    dcp.save(state, checkpoint_id="checkpoints/step-1")
    dist.barrier()
    if rank == 1: os.kill(os.getpid(), 9)
print(state["w"].full_tensor().tolist())`);
    expect(await project.output('run', 'n.ipynb', ...TWO)).toBe('[1.0, 1.0, 2.0, 2.0]\n');
  });

  test("runs Hugging Face's Trainer, which goes on from its checkpoint", async () => {
    const project = training(`import os, torch, transformers as hf
hf.set_seed(0)
sizes = dict(hidden_size=8, intermediate_size=8, num_hidden_layers=1, num_attention_heads=1)
model = hf.BertForSequenceClassification(hf.BertConfig(vocab_size=8, **sizes))
rows = [{"input_ids": [at % 8] * 4, "labels": at % 2} for at in range(64)]
resumes = os.path.exists("checkpoints")

class Crash(hf.TrainerCallback):
    def on_step_end(self, args, state, control, **_):
        if state.global_step == 6 and args.process_index == 1 and not resumes: os.kill(os.getpid(), 9)
        if args.process_index == 0: print("at", state.global_step)

arguments = hf.TrainingArguments(
    "checkpoints", max_steps=8, save_steps=4, use_cpu=True, report_to=[], disable_tqdm=True)
hf.Trainer(model, arguments, train_dataset=rows, callbacks=[Crash]).train(resumes)
print("end", arguments.world_size, sum(p.sum().item() for p in model.parameters()))`);
    const printed = await project.output('run', 'n.ipynb', ...TWO);
    expect([...printed.matchAll(/^at (\d)/gm)].map(([, at]) => at).join('')).toMatch(
      /^123456?5678$/
    );
    const [first, second] = [0, 1].map(rank => /^end 2 .*/m.exec(project.printedBy(rank))![0]);
    expect(first).toBe(second);
  });

  test('runs Lightning', async () => {
    const project = training(`import lightning, torch
class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(1, 1)
    def training_step(self, batch): return self.layer(batch).square().mean()
    def configure_optimizers(self): return torch.optim.SGD(self.parameters(), 0.1)

model = Model()
trainer = lightning.Trainer(
    accelerator="cpu", strategy="ddp", num_nodes=2, max_epochs=2, enable_progress_bar=False)
trainer.fit(model, torch.utils.data.DataLoader(torch.rand(16, 1)))
print("end", trainer.world_size, model.layer.weight.item())`);
    await project.output('run', 'n.ipynb', ...TWO);
    const [first, second] = [0, 1].map(rank => /^end 2 .*/m.exec(project.printedBy(rank))![0]);
    expect(first).toBe(second);
  });
});

describe('TensorFlow', () => {
  test('hands on a model and variables that were built under a strategy', async () => {
    const show =
      'print("RESULT", model(np.ones((1, 2))).numpy(), count.numpy(), mean.result().numpy())';
    const train = `${STRATEGY}
with strategy.scope():
    layers = [keras.Input((2,)), keras.layers.Dense(3), keras.layers.BatchNormalization()]
    model = keras.Sequential(layers)
    model.compile("adam", "mse", metrics=["mae"])
    count, mean = tf.Variable(2.0), keras.metrics.Mean()
${show}`;
    const project = training(
      step('train', train, { outputs: { model: true, count: true } }),
      step('use', show),
      'strategy'
    );
    const { stdout, stderr } = await project.slipway('run', 'n.ipynb', ...TWO, '--step', 'train');
    const [trained] = resultLines(stdout);
    expect(resultLines(stdout), stderr).toEqual([trained, trained]);
    expect(stderr).toMatch(/The variable strategy .* a distribution strategy/);
    expect(await withOutput(project, 'model', 'value.count_params()')).toBe('21\n');
    expect(await withOutput(project, 'count', 'value.numpy()')).toBe('2.0\n');
  });

  test('trains on parameter servers, and ends them', async () => {
    const serve = `import keras, tensorflow as tf
resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver()
if resolver.task_type in ("worker", "ps"):
    tf.distribute.Server(
        resolver.cluster_spec(), resolver.task_type, resolver.task_id, protocol="grpc").join()
elif resolver.task_type == "evaluator":
    raise SystemExit`;
    const train = `strategy = tf.distribute.ParameterServerStrategy(resolver)
coordinator = tf.distribute.coordinator.ClusterCoordinator(strategy)
with strategy.scope():
    count = tf.Variable(0.0)
    model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(1)])
add = tf.function(lambda: count.assign_add(1.0))
for _ in range(5): coordinator.schedule(add)
coordinator.join()
print("RESULT", count.numpy(), "/job:ps" in count.device)`;
    const project = training(step('train', serve, { outputs: { model: true } }), train);
    const roles = [...TWO, '--parameter-servers', '1', '--evaluator'];
    expect(await project.output('run', 'n.ipynb', ...roles)).toContain('RESULT 5.0 True\n');
    expect(await withOutput(project, 'model', 'value.count_params()')).toBe('3\n');
  });

  test("stops a worker that waits in a collective when its peer's script fails", async () => {
    const project = training();
    project.write({
      'train.py': `${STRATEGY}
if strategy.cluster_resolver.task_id == 1: raise KeyError("label")
strategy.reduce("SUM", strategy.run(lambda: tf.constant(1.0)), axis=None)`
    });
    expect((await project.slipway('run', 'train.py', ...TWO)).stderr).toContain(
      "Rank 1 failed first: KeyError in train.py, line 3: 'label'"
    );
  });
});
