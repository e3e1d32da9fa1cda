import type { Failure } from '../../contract/records';
import { counted, formatDuration } from '../format';
import { describeCell } from '../plan/steps';

const LONGEST_MESSAGE = 300;
const GPU_MEMORY =
  /\b(CUDA|HIP|MPS backend|XPU)( error:)? out of memory|CUDA_ERROR_OUT_OF_MEMORY|(CUBLAS|CUDNN)_STATUS_ALLOC_FAILED|cudaErrorMemoryAllocation|OOM when allocating[^]*(device:GPU|GPU_\d+_bfc)|ResourceExhaustedError[^]*(device:GPU|failed to allocate memory|Out of memory while trying)|Dst tensor is not initialized/i;
const SHARED_MEMORY =
  /(out of|insufficient|unable to allocate) shared memory|unable to (write to|resize) file <\/(torch_|dev\/shm)|\/dev\/shm[^]*No space left|No space left[^]*\/dev\/shm/i;
const MEMORY =
  /^\w*\bMemoryError|^_ArrayMemoryError|DefaultCPUAllocator: (can't allocate|not enough) memory|OOM when allocating|std::bad_alloc|DataLoader worker .* is killed by signal: Killed/;
const KERAS_3_ACROSS_WORKERS = /Attempt to convert a value \(PerReplica:/;
const MORE_MEMORY = 'give it more memory, or hold less data at once';
const MORE_SHARED_MEMORY = 'give it more shared memory, or use fewer DataLoader workers';

/** One sentence. `rank` is the one that failed first, in a training of several. */
export function explainFailure(failure: Failure, rank: number | null = null): string {
  const sentence = explain(failure);
  return rank === null
    ? sentence
    : `Rank ${rank} failed first: ${sentence.replace(/^Its?\b/, word => word.toLowerCase())}`;
}

function explain(failure: Failure): string {
  if (failure.kind === 'setup') {
    return `It could not be set up: ${failure.message}.`;
  }
  const where =
    failure.cell === null ? 'before the first cell' : `in ${describeCell(failure.cell)}`;
  switch (failure.kind) {
    case 'exception':
      return explainException(failure);
    case 'value':
      return failure.message;
    case 'timeout': {
      const limit = formatDuration(failure.seconds * 1000);
      return failure.isDeadline
        ? `It passed its deadline of ${limit} ${where}; raise the training's deadline, or resume the run to go on from its checkpoints.`
        : `It passed its timeout of ${limit} ${where}; raise the step's timeout, or remove it.`;
    }
    case 'lost': {
      const what = failure.signal
        ? `It was killed by ${failure.signal} ${where}`
        : 'Its node was lost';
      const used = failure.restarts
        ? `after ${counted(failure.restarts, 'restart')}, and no more are allowed`
        : 'and no restart is allowed';
      return `${what}${failure.restarts ? ' ' : ', '}${used}; allow more restarts, or resume the run to go on from its checkpoints.`;
    }
    case 'crash': {
      const who = failure.kernel ? `The kernel "${failure.kernel}"` : 'Python';
      if (failure.outOfMemory) {
        return `It ran out of memory ${where}; ${MORE_MEMORY}.`;
      }
      if (failure.signal === 'SIGKILL') {
        return `${who} was killed ${where}, most likely because it ran out of memory; ${MORE_MEMORY}.`;
      }
      if (failure.signal === 'SIGBUS') {
        return `${who} ended with SIGBUS ${where}, most likely because /dev/shm is full; ${MORE_SHARED_MEMORY}.`;
      }
      return `${who} ended with ${failure.signal ?? `status ${failure.status}`} ${where}; the end of the log may say why.`;
    }
  }
}

function explainException(failure: Extract<Failure, { kind: 'exception' }>): string {
  const { name, message, cell, line, place } = failure;
  const [text, where] = [`${name}: ${message}`, `in ${place ?? describeCell(cell, line)}`];
  if (GPU_MEMORY.test(text)) {
    const device = /\b(HIP|MPS|XPU)\b/.test(text) ? 'GPU' : 'CUDA';
    return `${device} out of memory ${where}; use a smaller batch or mixed precision, or a GPU with more memory.`;
  }
  if (SHARED_MEMORY.test(text)) {
    return `Its shared memory, /dev/shm, is full ${where}; ${MORE_SHARED_MEMORY}.`;
  }
  if (MEMORY.test(text)) {
    return `It ran out of memory ${where} (${name}); ${MORE_MEMORY}.`;
  }
  if (KERAS_3_ACROSS_WORKERS.test(text)) {
    return `Keras 3 cannot fit a model across workers (${name} ${where}); install tf_keras and set TF_USE_LEGACY_KERAS=1, or write the training loop with strategy.run.`;
  }
  const lines = message.trim().split('\n');
  // mp.spawn wraps its child's whole traceback.
  const gist = name === 'ProcessRaisedException' ? lines.at(-1)! : lines[0];
  return `${name} ${where}${gist && `: ${gist.slice(0, LONGEST_MESSAGE)}`}`;
}
