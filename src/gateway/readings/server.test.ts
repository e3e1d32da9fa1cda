import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../tests/support/notebooks';
import { nvidiaSmiScript, pathWithNvidiaSmi } from '../../../tests/support/nvidia-smi';
import { OwnGpus } from './own-gpus';
import { ServerSampler } from './server';

const IDLE = nvidiaSmiScript({ name: 'T4', 'utilization.gpu': 0, 'memory.used': 1 });
const IN_POD = { KUBERNETES_SERVICE_HOST: 'kubernetes.invalid' };

function samplerOf(script: string, env: object, reserved: number | null) {
  const clock = { now: Date.UTC(2026, 0, 1) };
  const server = {
    env: { PATH: pathWithNvidiaSmi(script), ...env },
    root: temporaryFolder(),
    reservedGpus: async () => reserved
  };
  const sampler = new ServerSampler(server, () => clock.now);
  return (seconds: number) => {
    clock.now += seconds * 1000;
    return sampler.sample();
  };
}

test.concurrent.for([
  { where: 'a pod that holds it', env: IN_POD, reserved: 1, flagged: 1, counted: 1 },
  { where: 'a pod that only sees it', env: IN_POD, reserved: 0, flagged: 0, counted: 0 },
  { where: 'a laptop', env: {}, reserved: null, flagged: 0, counted: 1 }
])('an idle GPU in $where', async ({ env, reserved, flagged, counted }) => {
  const after = samplerOf(IDLE, env, reserved);
  for (const seconds of [0, 100, 100]) {
    expect((await after(seconds)).usage.flags.map(({ kind }) => kind)).not.toContain('idle-gpu');
  }
  const { usage, reading } = await after(100);
  expect(usage.flags.filter(({ kind }) => kind === 'idle-gpu')).toHaveLength(flagged);
  expect(usage.gpus).toMatchObject([{ name: 'T4', isHeld: flagged > 0 }]);
  expect(reading.gpus).toHaveLength(counted);
});

test('tabs share a sample, and the time when none looked is a gap', async () => {
  const after = samplerOf(IDLE, {}, null);
  const [first, second] = await Promise.all([after(0), after(0)]);
  expect(second).toBe(first);
  expect(await after(2)).toBe(first);
  await after(4);
  await after(6);
  const { usage } = await after(38);
  const gap = Array(6).fill(null);
  expect(usage.gpus[0].recent.utilisation.slice(-12)).toEqual([null, 0, 0, 0, 0, ...gap, 0]);
  expect(new Set(usage.gpus[0].recent.power)).toEqual(new Set([null]));
});

test('nvidia-smi that is not installed is absent', async () => {
  const { missing } = await new OwnGpus({ PATH: temporaryFolder() }).read();
  expect(missing?.why).toBe('absent');
});

test('nvidia-smi that hangs is not started again until it ends', async () => {
  const [calls, release] = ['calls', 'release'].map(name => path.join(temporaryFolder(), name));
  const script = `#!/bin/sh\necho >>${calls}\nuntil [ -e ${release} ]; do sleep 0.05; done\n${IDLE}`;
  const gpus = new OwnGpus({ PATH: pathWithNvidiaSmi(script) }, 200);
  for (let asked = 0; asked < 3; asked += 1) {
    expect((await gpus.read()).missing?.message).toContain('does not answer');
  }
  await expect.poll(() => readFileSync(calls, 'utf8')).toBe('\n');
  writeFileSync(release, '');
  await expect.poll(async () => (await gpus.read()).gpus).toHaveLength(1);
});
