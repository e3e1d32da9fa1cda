import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ServerUsage } from '../../src/contract/readings';
import { sampledLines } from '../../src/gateway/readings/history';
import { Jupyter } from '../support/jupyter';
import { nvidiaSmiScript, pathWithNvidiaSmi } from '../support/nvidia-smi';
import { Project, VENV } from '../support/project';

const GIB = 2 ** 30;

test('the server tells its own use, and with no cluster records that alone', async () => {
  const script = nvidiaSmiScript(
    { name: 'A100, 40GB', 'utilization.gpu': 87, 'memory.used': 2048, 'power.draw': 250.5 },
    { name: 'A100', 'mig.mode.current': 'Enabled', 'temperature.gpu': 41 }
  );
  const rest = `${path.join(VENV, 'bin')}${path.delimiter}${process.env.PATH}`;
  const project = new Project({}, { PATH: pathWithNvidiaSmi(script, rest) });
  const jupyter = await Jupyter.start(project);
  onTestFinished(() => jupyter.stop());

  const usage = ServerUsage.parse(await jupyter.call('GET', 'resources/server'));
  expect(usage).toMatchObject({
    isPod: false,
    gpusMissing: null,
    gpus: [
      { name: 'A100, 40GB', utilisation: 0.87, memory: 2 * GIB, power: 250.5, temperature: null },
      { utilisation: null, memory: null, power: null, temperature: 41 }
    ]
  });
  expect(usage.cpu.used).not.toBeNull();
  expect(usage.memory.used).toBeGreaterThan(GIB / 50);
  expect(usage.memory.used).toBeLessThan(usage.memory.of!);
  const df = execFileSync('df', ['-Pk', project.folder], { encoding: 'utf8' });
  const [, , used, free] = df.split('\n')[1].split(/\s+/).map(Number);
  expect(usage.disk.of! / 1024 / (used + free)).toBeCloseTo(1, 1);
  expect(project.stored()).toEqual([]);

  expect(await jupyter.call('POST', 'resources/readings')).toMatchObject({
    pods: [],
    missing: { why: 'absent' }
  });
  const window = { start: usage.time, step: 3_600_000, count: 1 };
  const lines = await sampledLines({ host: project, cluster: { current: null } }, window);
  expect(lines).toEqual([
    { of: 'server', metric: 'cpu', values: [expect.any(Number)] },
    { of: 'server', metric: 'memory', values: [expect.any(Number)] },
    { of: 'server', metric: 'gpuMemory', values: [2 * GIB] }
  ]);
});
