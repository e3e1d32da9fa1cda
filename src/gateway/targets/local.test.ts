import { hostname } from 'node:os';
import { expect, test, vi } from 'vitest';
import type { IAttemptRecords } from '../../core/runs/attempt';
import type { IHost } from '../host/host';
import { LocalTarget } from './local';

/** Above what any system gives out. */
const NO_PROCESS = 2 ** 30;

vi.mock('../io/processes', () => ({ isProcessOf: async () => true }));

test('a runner that ends just as it is stopped is no failure', async () => {
  const records = {
    attempt: { run: 'r', step: 's', attempt: 1 },
    step: { training: null },
    start: { host: hostname(), pid: NO_PROCESS }
  } as IAttemptRecords;
  await expect(new LocalTarget({} as IHost).stop(records)).resolves.toBeUndefined();
});
