import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { coresBetween } from './cpu';
import { readProbe } from './probe';

const look = (uptime: string, microseconds: number) => `@@
@ /proc/self/cgroup
0::/
@ /proc/self/mountinfo
30 24 0:26 / /sys/fs/cgroup ro - cgroup2 cgroup rw
@ /proc/uptime
${uptime} 900.00
@ /sys/fs/cgroup/cgroup.events
populated 1
@ /sys/fs/cgroup/cpu.stat
usage_usec ${microseconds}
@ /sys/fs/cgroup/memory.current
5000
@ /sys/fs/cgroup/memory.stat
inactive_file 1000
`;
const ROW = '0, GPU-a, 50, 1, 2, 40, 60, 70, Disabled, T4\n';
const smi = (said: string, status: number) =>
  `@ devices\nall\n@ nvidia-smi\n${said}\n@ status\n${status}\n`;
const OUTPUT = look('10.00', 0) + look('12.00', 3_000_000) + smi(ROW, 0);

test("two looks give the CPU by the pod's own clock", () => {
  const { counts, memory, gpus, missing } = readProbe(OUTPUT, 1);
  expect([coresBetween(counts[0], counts[1]), memory, missing]).toEqual([1.5, 4000, null]);
  expect(gpus).toMatchObject([{ id: 'GPU-a', utilisation: 0.5 }]);
  expect(readProbe(OUTPUT, 0).gpus).toEqual([]);
});

test('a restart, an instant and a long silence give no CPU', () => {
  const before = { seconds: 5, at: 100 };
  for (const after of [
    { seconds: 1, at: 130 },
    { seconds: 5, at: 100 },
    { seconds: 9, at: 900 },
    { seconds: 1e12, at: 130 }
  ]) {
    expect(coresBetween(before, after)).toBeNull();
  }
});

test.each([
  [smi('sh: nvidia-smi: not found', 127), 'absent'],
  [smi('', 137), 'unreachable'],
  ['@ devices\n\n@ nvidia-smi\n', 'unreachable'],
  [smi(ROW + ROW.replace('GPU-a', 'GPU-b'), 0), 'unsupported']
])('GPUs that cannot be read cost no other figure: %j', (tail, why) => {
  expect(readProbe(look('1.00', 1) + tail, 1)).toMatchObject({
    memory: 4000,
    gpus: [],
    missing: { why }
  });
});

test('output that is cut short never gives part of a number', () => {
  for (let length = 0; length < OUTPUT.length; length += 1) {
    const { memory, counts } = readProbe(OUTPUT.slice(0, length), 1);
    expect([null, 5000, 4000]).toContain(memory);
    expect([undefined, 0, 3]).toContain(counts.at(-1)?.seconds);
  }
});

test('whatever a pod prints among the lines, the figures are unknown or possible', () => {
  const lines = OUTPUT.split('\n');
  const noise = fc.oneof(fc.string(), fc.constantFrom(...lines, '9'.repeat(20), '@ __proto__'));
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.nat(lines.length - 1), noise)), edits => {
      const edited = Object.assign([...lines], Object.fromEntries(edits)).join('\n');
      const { memory, counts } = readProbe(edited, 1);
      expect(memory ?? 0).toBeLessThan(2 ** 48);
      expect(coresBetween(counts[0], counts[1]) ?? 0).toBeGreaterThanOrEqual(0);
    })
  );
});
