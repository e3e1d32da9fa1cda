import { expect, test } from 'vitest';
import { Compute } from '../../contract/notebook';
import { Training } from '../../contract/training';
import { describeGang, toGang } from './gang';
import { TrainingCode } from './guess';

const DDP = 'import torch\ntorch.distributed.init_process_group()';
const MIRRORED = 'import tensorflow as tf\ntf.distribute.MultiWorkerMirroredStrategy()';

const settle = (source: string, training: object, gpus = '') =>
  toGang(
    Training.parse(training),
    Compute.parse({ gpus }),
    new TrainingCode({ own: [source], earlier: [], files: new Map() })
  );

test.each([
  [DDP, { nodes: 2 }, '4', 'PyTorch, 2 nodes × 4 processes = 8 ranks'],
  [DDP, {}, '1.5', 'PyTorch, 1 node × 1 process = 1 rank'],
  ['import torch', {}, '4', 'PyTorch, 1 node × 1 process = 1 rank'],
  [MIRRORED, { nodes: 2 }, '4', 'TensorFlow, 2 nodes × 1 process = 2 ranks'],
  [
    MIRRORED,
    { nodes: 2, kind: 'tfjob', parameterServers: 1, evaluator: true },
    '',
    'TensorFlow as tfjob, 2 nodes × 1 process = 2 ranks, 1 parameter server, an evaluator'
  ],
  ['!torchrun a.py', { nodes: 2 }, '2', 'PyTorch, 2 nodes, where the code starts its own processes']
])('%j with %j and "%s" GPUs is %s', (source, training, gpus, description) => {
  const { gang, notes } = settle(source, training, gpus);
  expect([describeGang(gang), notes]).toEqual([description, []]);
});

test.each([
  ['import torch', { nodes: 3 }, 'each of the 3 nodes would train the same model'],
  ['import tensorflow as tf\ntf.distribute.MirroredStrategy()', { nodes: 2 }, 'MultiWorker'],
  [`os.environ['MASTER_ADDR'] = 'localhost'\n${DDP}`, { nodes: 2 }, 'would not find each other'],
  ['!torchrun --standalone a.py', { nodes: 2 }, 'would not find each other'],
  [DDP, { processes: 2 }, '2 processes would share 1 GPU']
])('%j with %j is warned of', (source, training, note) => {
  expect(settle(source, training, '1').notes).toEqual([expect.stringContaining(note)]);
});

test.each([
  ['print(1)', {}, 'under Framework in the Train form, or pass --framework'],
  [DDP, { framework: 'pytorch', kind: 'tfjob' }, 'does not run PyTorch'],
  [DDP, { framework: 'pytorch', evaluator: true }, 'are for TensorFlow'],
  [MIRRORED, { processes: 2 }, 'from one process'],
  [MIRRORED, { parameterServers: 1 }, 'set nodes to 2'],
  [DDP, { kind: 'job', runtime: 'torch-distributed' }, 'Only a TrainJob'],
  ...['/data', '~/c', 'a/../..', './'].map(
    checkpoints => [DDP, { checkpoints }, 'not a checkpoint folder'] as [string, object, string]
  )
])('%j with %j is refused', (source, training, message) => {
  expect(() => settle(source, training)).toThrow(message);
});
