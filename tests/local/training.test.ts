import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { step, waitFor } from '../support/notebooks';
import { LONG } from '../support/tiers';
import { BARRIER, RANK, TORCH, Trainee } from '../support/training';

describe.concurrent('a training on this machine', () => {
  test("gives each rank torchrun's variables and the step's inputs, and keeps rank 0's", async () => {
    const train = `${RANK}
names = "LOCAL_RANK WORLD_SIZE LOCAL_WORLD_SIZE GROUP_RANK MASTER_ADDR".split()
print(rank, *map(os.environ.get, names), rate, open("data.txt").read())
open(f"by-{rank}.txt", "w").close()
${BARRIER}
barrier()
shared = sorted(name for name in os.listdir() if name.startswith("by-"))
print(shared)`;
    const project = new Trainee(() => [
      step('prepare', 'rate = 0.5\nopen("data.txt", "w").write("rows");'),
      step('train', train),
      step('report', 'print(rank, shared, os.environ.get("RANK"))')
    ]);
    const printed = await project.output(
      ...['run', 'n.ipynb', ...TORCH, '--processes', '2', '--step', 'train']
    );
    expect(printed).toBe(
      "0 0 4 2 0 127.0.0.1 0.5 rows\n['by-0.txt', 'by-1.txt']\n0 ['by-0.txt', 'by-1.txt'] None\n"
    );
    expect(project.printedBy(3)).toBe("3 1 4 2 1 127.0.0.1 0.5 rows\n['by-2.txt', 'by-3.txt']\n");
    expect(await project.artifactNames()).toEqual(['data.txt', 'by-0.txt', 'by-1.txt']);
    expect(project.replicas()).toMatchObject([
      { name: 'master-0', ranks: [0, 1], state: 'succeeded', restarts: 0 },
      { name: 'worker-0', ranks: [2, 3], state: 'succeeded', restarts: 0 }
    ]);
  });

  test('blames the rank that failed first, though its peer complained sooner', async () => {
    const project = new Trainee(gate => [
      `${RANK}\n${BARRIER}\nbarrier()`,
      `if rank == 1:
    peers[0].close()
    while not os.path.exists(${JSON.stringify(gate)}): time.sleep(0.05)
    raise ValueError("a bad batch")
try:
    barrier()
finally:
    open(${JSON.stringify(gate)}, "w").close()`
    ]);
    const { status, stderr } = await project.slipway('run', 'n.ipynb', ...TORCH);
    expect(status).toBe(1);
    expect(stderr).toContain('Rank 1 failed first: ValueError in cell 2, line 4: a bad batch');
    expect(stderr).toMatch(/Rank 1 failed first:\n[^]*Traceback[^]*a bad batch/);
    await project.state();
    expect(project.replicas().map(({ state }) => state)).toEqual(['stopped', 'failed']);
  });

  test("starts again with every node's checkpoints, until no restart is left", async () => {
    const project = new Trainee(() => [
      `${RANK}\n${BARRIER}
os.makedirs("checkpoints", exist_ok=True)
count = os.environ["TORCHELASTIC_RESTART_COUNT"]
print(count, sorted(os.listdir("checkpoints")))
with open(f"checkpoints/{rank}-of-{count}", "w") as file: file.write("weights")
barrier()`,
      'if count == "1" and rank == 1: os.kill(os.getpid(), 9)\nbarrier()',
      'print("only at first")\nbarrier()\nif rank == 1: os.kill(os.getpid(), 9)\nbarrier()'
    ]);
    const args = ['run', 'n.ipynb', ...TORCH, '--restarts', '1', '--output', 'out.ipynb'];
    const { stdout, stderr } = await project.slipway(...args);
    expect(stdout).toBe("0 []\nonly at first\n1 ['0-of-0', '1-of-0']\n");
    expect(stderr).toContain(
      'Rank 1 was killed by SIGKILL; all ranks start again (restart 1 of 1)'
    );
    expect(stderr).toContain(
      'Rank 1 failed first: it was killed by SIGKILL in cell 2 after 1 restart'
    );
    expect(JSON.parse(project.read('out.ipynb')).cells[2].outputs).toEqual([]);

    const resumed = await project.slipway('resume', (await project.json('runs'))[0].id);
    expect(resumed.stdout).toMatch(/^0 \['0-of-0', '0-of-1', '1-of-0', '1-of-1'\]\n/);
  });

  test(
    'outlives a suspension and the loss of its first node, and counts only the loss',
    LONG,
    async ({ expect }) => {
      const project = new Trainee(gate => [
        `${RANK}
os.makedirs("checkpoints", exist_ok=True)
start = len(os.listdir("checkpoints"))
if rank == 0: open(f"checkpoints/{start}", "w").close()
print("start", start, "restart", os.environ["TORCHELASTIC_RESTART_COUNT"])
if rank == 0: open(${JSON.stringify(`${gate}.node`)}, "w").write(str(os.getppid()))`,
        waitFor(gate)
      ]);
      const id = await project.detach('n.ipynb', ...TORCH, '--restarts', '1');
      const node = () => Number(readFileSync(`${project.gate}.node`, 'utf8'));
      await expect.poll(() => project.printedBy(0)).toBe('start 0 restart 0\n');
      await project.output('suspend', id);
      expect(await project.state()).toBe('paused');
      expect(existsSync(`/proc/${node()}`)).toBe(false);

      await project.output('resume', id, '--detach');
      await expect.poll(() => project.checkpoints()).toEqual(['0', '1']);
      process.kill(node(), 'SIGKILL');
      await expect.poll(() => project.printedBy(1)).toContain('restart 1');
      writeFileSync(project.gate, '');
      const { stdout, stderr } = await project.slipway('logs', id, '--follow');
      expect(stdout).toBe('start 0 restart 0\nstart 1 restart 0\nstart 2 restart 1\n');
      expect(stderr).toMatch(/The node master-0 was lost; all ranks start again[^]*succeeded/);
      expect(project.stored().filter(file => file.includes('checkpoints'))).toEqual([]);
      expect((await project.slipway('suspend', id)).stderr).toContain('nothing left to suspend');
    }
  );

  test("keeps rank 0's files when it is cancelled", async ({ expect }) => {
    const project = new Trainee(gate => [
      `${RANK}\nopen(f"by-{rank}", "w").close()\nprint("ready")`,
      waitFor(gate)
    ]);
    const id = await project.detach('n.ipynb', ...TORCH);
    await expect.poll(() => project.printedBy(0) + project.printedBy(1)).toBe('ready\nready\n');
    await project.output('cancel', id);
    expect([await project.state(), await project.artifactNames()]).toEqual(['cancelled', ['by-0']]);
    await expect
      .poll(() => existsSync(path.join(project.home, 'scratch', `${id}.n.1`)))
      .toBe(false);
  });

  test("gives TensorFlow's evaluator the checkpoints, and ends the servers after the chief", async () => {
    const project = new Trainee(() => [
      `import json, os
config = json.loads(os.environ["TF_CONFIG"])
print(config["task"], {role: len(set(hosts)) for role, hosts in config["cluster"].items()})`,
      `import time
role = config["task"]["type"]
if role == "chief":
    os.mkdir("checkpoints")
    open("checkpoints/last", "w").close()
while role in ("worker", "ps") or not os.path.exists("checkpoints/last"): time.sleep(0.05)`
    ]);
    const roles = ['--nodes', '2', '--parameter-servers', '1', '--evaluator'];
    const cluster = "{'chief': 1, 'worker': 1, 'ps': 1";
    expect(await project.output('run', 'n.ipynb', '--framework', 'tensorflow', ...roles)).toBe(
      `{'type': 'chief', 'index': 0} ${cluster}}\n`
    );
    expect(project.printedBy(3)).toBe(
      `{'type': 'evaluator', 'index': 0} ${cluster}, 'evaluator': 1}\n`
    );
  });
});

test("spawned processes get the notebook's definitions, and run no cell again", async () => {
  const project = new Trainee(() => [
    `import dataclasses, multiprocessing, socket
@dataclasses.dataclass
class Item:
    n: int
    def shifted(self): return Item(self.n + offset.n + extra)
def prepare(n):
    global extra
    extra = n
def main(item): return item.shifted() if item.n else line.family
offset, line = Item(10), socket.socket()
print("once")`,
    `for method in ("spawn", "forkserver"):
    with multiprocessing.get_context(method).Pool(1, prepare, [100]) as pool:
        print(pool.apply(main, [Item(1)]) == Item(111))
        if method == "forkserver": pool.apply(main, [Item(0)])`
  ]);
  expect(await project.slipway('run', 'n.ipynb')).toMatchObject({
    stdout: 'once\nTrue\nTrue\n',
    stderr: expect.stringContaining('The variable line cannot be sent to a spawned process')
  });
});

test("a script's own exception is its step's failure", async () => {
  const project = new Trainee(() => []);
  project.write({ 'a b.py': 'import sys\nprint(__name__, sys.argv)\n{}["key"]' });
  expect(await project.slipway('run', 'a b.py', '--', '-x')).toMatchObject({
    stdout: "__main__ ['a b.py', '-x']\n",
    stderr: expect.stringContaining("KeyError in a b.py, line 3: 'key'")
  });
});
