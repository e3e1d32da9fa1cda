import { expect, test } from 'vitest';
import type { Failure } from '../../contract/records';
import { explainFailure } from './failure';

const raised = (name: string, message: string): Failure => ({
  kind: 'exception',
  cell: 1,
  line: 3,
  name,
  message,
  traceback: []
});
const crash = (signal: string, outOfMemory?: boolean): Failure => ({
  kind: 'crash',
  cell: 1,
  status: -1,
  signal,
  outOfMemory
});
const GPU = 'CUDA out of memory in cell 2, line 3; use a smaller batch';
const SHARED = '/dev/shm, is full in cell 2, line 3; give it more shared memory';
const MEMORY = 'It ran out of memory in cell 2';

test.each<[Failure, string]>([
  [
    raised('ValueError', 'Attempt to convert a value (PerReplica:{\n  0: <tf.Tensor'),
    'install tf_keras'
  ],
  [raised('OutOfMemoryError', 'CUDA out of memory. Tried to allocate 20.00 MiB'), GPU],
  [raised('RuntimeError', 'CUDA error: out of memory\nCUDA kernel errors might…'), GPU],
  [raised('RuntimeError', 'CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling'), GPU],
  [
    raised(
      'ResourceExhaustedError',
      'Graph execution error:\n\nOOM when allocating tensor with shape[9] on /job:localhost/replica:0/task:0/device:GPU:0 by allocator GPU_0_bfc'
    ),
    GPU
  ],
  [
    raised('ProcessRaisedException', '\n\n-- Process 1\nOutOfMemoryError: CUDA out of memory.'),
    GPU
  ],
  [raised('OutOfMemoryError', 'HIP out of memory.'), 'GPU out of memory'],
  [
    raised(
      'ResourceExhaustedError',
      'OOM when allocating tensor on /device:CPU:0 by allocator cpu'
    ),
    MEMORY
  ],
  [raised('MemoryError', ''), MEMORY],
  [raised('RuntimeError', "DefaultCPUAllocator: can't allocate memory: you tried"), MEMORY],
  [raised('RuntimeError', 'DataLoader worker (pid 7) is killed by signal: Killed. '), MEMORY],
  [crash('SIGKILL', true), MEMORY],
  [
    raised(
      'RuntimeError',
      "DataLoader worker (pid 7) is killed by signal: Bus error. It is possible that dataloader's workers are out of shared memory."
    ),
    SHARED
  ],
  [raised('RuntimeError', 'unable to write to file </torch_1_2>: No space left on device'), SHARED],
  [crash('SIGBUS'), 'most likely because /dev/shm is full'],
  [raised('OSError', 'No space left on device'), 'OSError in cell 2, line 3: No space left'],
  [raised('ProcessRaisedException', '\n\n-- Process 1\nTraceback\nKeyError: 1\n'), ': KeyError: 1'],
  [{ kind: 'timeout', cell: 1, seconds: 60, isDeadline: true }, 'It passed its deadline of 1 min'],
  [{ kind: 'lost', cell: null, signal: null, restarts: 0 }, 'was lost, and no restart is allowed'],
  [{ kind: 'lost', cell: 1, signal: 'SIGSEGV', restarts: 2 }, 'SIGSEGV in cell 2 after 2 restarts']
])('%j is explained with "%s"', (failure, words) => {
  expect(explainFailure(failure)).toContain(words);
});

test('the rank that failed first leads the sentence', () => {
  expect(explainFailure(raised('ValueError', 'bad\nmore'), 1)).toBe(
    'Rank 1 failed first: ValueError in cell 2, line 3: bad'
  );
  expect(explainFailure(crash('SIGKILL', true), 0)).toMatch(/^Rank 0 failed first: it ran out of/);
});
