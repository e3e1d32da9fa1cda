import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { GpuReading } from '../../contract/usage';
import { heldGpus, readNvidiaSmi } from './nvidia-smi';

const row = (index: number) =>
  `${index}, GPU-${index}f, 87, 1024, 40960, 61, 250.52, 400.00, Disabled, NVIDIA A100, PCIe`;

test('a row is read in bytes and shares, with the commas of its name', () => {
  expect(readNvidiaSmi(`${row(0)}\r\n`, 0)).toEqual({
    missing: null,
    gpus: [
      {
        id: 'GPU-0f',
        name: 'NVIDIA A100, PCIe',
        utilisation: 0.87,
        memory: 2 ** 30,
        memoryTotal: 40 * 2 ** 30,
        temperature: 61,
        power: 250.52,
        powerLimit: 400
      }
    ]
  });
});

test.each(['[N/A]', 'N/A', '[Not Supported]', '[Insufficient Permissions]', '', '-1', '1e99'])(
  '"%s" is unknown, not zero',
  text => {
    const [{ id, name, ...figures }] = readNvidiaSmi(`3, ${`${text}, `.repeat(8)}T4`, 0).gpus;
    expect([id, name, ...new Set(Object.values(figures))]).toEqual(['3', 'T4', null]);
  }
);

test('under MIG a utilisation of 0 is not believed', () => {
  const [gpu] = readNvidiaSmi('0, GPU-a, 0, [N/A], [N/A], 40, 60, 400, Enabled, A100', 0).gpus;
  expect(gpu).toMatchObject({ utilisation: null, memory: null, temperature: 40 });
});

test('a failure is quoted, and the cards that work are kept', () => {
  const broken = 'Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error';
  expect(readNvidiaSmi(`${broken}\n${row(1)}\n`, 15)).toMatchObject({
    gpus: [{ id: 'GPU-1f' }],
    missing: { why: 'unreachable', message: expect.stringContaining(broken) }
  });
  expect(readNvidiaSmi('No devices were found\n', 6).missing?.why).toBe('absent');
  expect(readNvidiaSmi('', 9).missing?.message).toContain('status 9');
});

test('any output gives a bounded list of valid GPUs, or says why not', () => {
  const cell = fc.oneof(fc.nat(200).map(String), fc.string({ unit: 'binary', maxLength: 200 }));
  const line = fc.array(cell, { minLength: 8, maxLength: 12 }).map(cells => cells.join(', '));
  fc.assert(
    fc.property(fc.array(line), fc.nat(20), (lines, status) => {
      const { gpus, missing } = readNvidiaSmi(lines.join('\n'), status);
      expect(gpus.length > 0 || missing !== null).toBe(true);
      expect(new Set(gpus.map(({ id }) => id)).size).toBe(gpus.length);
      for (const gpu of gpus) {
        expect(GpuReading.parse(gpu).name).toMatch(/^\P{Cc}{0,80}$/u);
        expect(gpu.utilisation ?? 0).toBeLessThanOrEqual(1);
      }
    })
  );
  const many = Array.from({ length: 1000 }, (_, index) => row(index));
  expect(readNvidiaSmi(many.join('\n'), 0).gpus).toHaveLength(64);
});

test.each([
  [2, 'void', ['GPU-0f', 'GPU-1f']],
  [0, 'all', []],
  [0, 'GPU-1f', []],
  [1, 'all', []],
  [1, 'GPU-1f', ['GPU-1f']],
  [null, 'all', []],
  [null, 'GPU-0f,GPU-1f', ['GPU-0f', 'GPU-1f']]
])('of two GPUs in sight, a limit of %s and devices "%s" hold %j', (reserved, devices, ids) => {
  const { gpus } = readNvidiaSmi(`${row(0)}\n${row(1)}`, 0);
  expect(heldGpus(gpus, reserved, devices).map(({ id }) => id)).toEqual(ids);
});
