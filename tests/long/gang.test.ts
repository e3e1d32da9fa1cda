import { readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { step, waitFor } from '../support/notebooks';
import { BARRIER, RANK, TORCH, Trainee } from '../support/training';

const RUN = ['run', 'n.ipynb', ...TORCH];
const RESTARTS = `${RANK}\nrestarts = int(os.environ["TORCHELASTIC_RESTART_COUNT"])`;
const SLOWLY = { timeout: 180_000 };

describe.concurrent('a training that goes wrong', () => {
  test('stops a rank that is deaf to interrupts when its peer fails', async () => {
    const project = new Trainee(() => [
      `${RANK}\n${BARRIER}\nimport signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\nbarrier()`,
      'time.sleep(3600) if rank == 0 else os._exit(3)'
    ]);
    expect((await project.slipway(...RUN)).stderr).toContain(
      'Rank 1 failed first: Python ended with status 3 in cell 2'
    );
  });

  test("blames a rank's own network error once the others have answered", async () => {
    const project = new Trainee(gate => [
      `${RANK}\nif rank == 1: raise ConnectionResetError("a download")`,
      waitFor(gate)
    ]);
    expect((await project.slipway(...RUN)).stderr).toContain(
      'Rank 1 failed first: ConnectionResetError in cell 1, line 3: a download'
    );
  });

  test('takes a node that does not answer for lost, and takes it back', async ({ expect }) => {
    const project = new Trainee(gate => [
      `${RESTARTS}\n${BARRIER}
if rank == 1 and not restarts:
    open(${JSON.stringify(gate)}, "w").write(str(os.getppid()))
    os.kill(os.getppid(), 19)
    peers[0].close()
    time.sleep(3600)
barrier()
print(restarts)`
    ]);
    const { seen, done } = project.startSlipway(...RUN);
    await expect.poll(() => seen.stderr, SLOWLY).toContain('Waiting for worker-0 to start.');
    expect(seen.stderr).toContain('The node worker-0 was lost');
    process.kill(Number(readFileSync(project.gate, 'utf8')), 'SIGCONT');
    expect(await done).toMatchObject({ status: 0, stdout: '1\n' });
  });

  test('fails when its first node is lost once too often', async () => {
    const project = new Trainee(() => [
      `${RANK}\nif rank == 0: os.kill(os.getppid(), 9)\ntime.sleep(3600)`
    ]);
    expect((await project.slipway(...RUN, '--restarts', '1')).stderr).toContain(
      'Rank 0 failed first: its node was lost after 1 restart'
    );
    expect(project.replicas()).toMatchObject([
      { state: 'failed', restarts: 1 },
      { state: 'stopped', restarts: 0 }
    ]);
  });

  test('names a rank that outlasts the others', async ({ expect }) => {
    const project = new Trainee(gate => [RANK, `if rank: exec('''${waitFor(gate)}''')`]);
    const { seen, done } = project.startSlipway(...RUN);
    await expect.poll(() => seen.stderr, SLOWLY).toContain('Rank 1 is still running, though');
    writeFileSync(project.gate, '');
    expect((await done).status).toBe(0);
  });

  test('names the rank that hung when its deadline passes', async () => {
    const project = new Trainee(() => [RANK, 'time.sleep(600 * rank)']);
    const { stderr } = await project.slipway(...RUN, '--deadline', '15s');
    expect(stderr).toContain('All but rank 1 had finished');
  });

  test('counts its timeout over all rounds, and has a deadline', async () => {
    const crashing = `${RESTARTS}\ntime.sleep(4)\nif rank: os.kill(os.getpid(), 9)\ntime.sleep(60)`;
    const project = new Trainee(() => [step('train', crashing, { timeout: 15 })]);
    const many = ['--restarts', '20'];
    expect((await project.slipway(...RUN, ...many)).stderr).toContain('passed its timeout of 15 s');
    expect((await project.slipway(...RUN, ...many, '--deadline', '6s')).stderr).toContain(
      'passed its deadline of 6 s'
    );
  });
});

describe.concurrent('the checkpoint folder', () => {
  test('comes back as it was before a save that was cut short', async ({ expect }) => {
    const project = new Trainee(gate => [
      `${RESTARTS}\nif restarts: print(open("checkpoints/model").read()); exit()`,
      'os.mkdir("checkpoints")\nwith open("checkpoints/model", "w") as file: file.write("whole")',
      waitFor(gate),
      'file = open("checkpoints/model", "w")\nfile.write("ha")\nfile.flush()',
      'time.sleep(3)\nos.kill(os.getpid(), 9)'
    ]);
    const { done } = project.startSlipway('run', 'n.ipynb', '--framework', 'pytorch');
    await expect.poll(() => project.checkpoints(), SLOWLY).toEqual(['model']);
    writeFileSync(project.gate, '');
    expect(await done).toMatchObject({
      stdout: 'whole\n',
      stderr: expect.stringContaining('has a half-written model')
    });
  });

  test('keeps shards of one step from code that saves without rest, when a node is lost', async () => {
    const project = new Trainee(() => [
      `${RESTARTS}\n${BARRIER}
if restarts: print(*(open(f"checkpoints/{each}").read() for each in (0, 1)))
os.makedirs("checkpoints", exist_ok=True)
log = open("checkpoints/train.log", "a")
for count in range(0 if restarts else 40):
    barrier()
    with open(f"checkpoints/{rank}", "w") as file: file.write(str(count))
    print(count, file=log, flush=True)
    time.sleep(0.3)
if rank and not restarts: os.kill(os.getppid(), 9); time.sleep(60)`
    ]);
    const [first, second] = (await project.output(...RUN)).split(' ').map(Number);
    expect(first).toBeGreaterThan(20);
    expect(second).toBe(first);
  });

  test("goes to a retry, and every node's part of it is kept after success", async () => {
    const project = new Trainee(() => [
      `${RANK}
is_retry = os.path.exists("checkpoints/first")
os.makedirs("checkpoints", exist_ok=True)
open(f"checkpoints/shard-{rank}" if is_retry else "checkpoints/first", "w").close()
assert is_retry`
    ]);
    await project.output(...RUN, '--retries', '1');
    expect(await project.artifactNames()).toEqual(
      ['first', 'shard-0', 'shard-1'].map(name => `checkpoints/${name}`)
    );
  });
});
