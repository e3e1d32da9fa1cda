import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readLine } from '../../src/core/curves/line';
import { PYTHON, REPOSITORY } from '../support/project';

const RECORDINGS = path.join(REPOSITORY, 'tests/recordings/curves');
const READ = `
import json, sys
from jupyterlab_slipway.runner.trial.metric import MetricReader
def read(metric, events):
    values = []
    reader = MetricReader(metric, values.append)
    for event in events:
        reader.add(event)
    reader.finish()
    return values
print(json.dumps([read(*case) for case in json.load(sys.stdin)]))`;

/** What the runner would report to Katib for each metric and output. */
function reported(cases: [metric: string, output: string | object[]][]): number[][] {
  const asEvents = (output: string | object[]) =>
    typeof output === 'string'
      ? [...output].map(text => ({ type: 'stream', name: 'stdout', text }))
      : output;
  const input = JSON.stringify(cases.map(([metric, output]) => [metric, asEvents(output)]));
  return JSON.parse(execFileSync(PYTHON, ['-c', READ], { input, encoding: 'utf8' }));
}

test('a value has the name that its chart has', () => {
  const lines = [
    'Training loss (for 1 batch) at step 200: 0.31',
    'Epoch 3/10, Loss: 0.31',
    "{'loss': '0.31', 'grad_norm': '1.2e+03', 'epoch': '1'}",
    '{"step":4,"train/loss":1E-3,"val":{"loss":2}}',
    '{"phase": "val", "loss": 3}',
    'loss tensor([2.]) acc=np.float32(0.5)',
    "{'loss': <tf.Tensor: shape=(), dtype=float32, numpy=0.31>}",
    'Accuracy: 45.5%, Avg loss: 2.16',
    'loss=1,234.5 ppl=1,acc=2',
    'device=cuda loss=0.5 mode=train acc=1',
    'val Loss: 0.2 Acc: 0.9 lr: 0.1',
    'val_loss=0.2 loss=0.1',
    'Generator loss: 1.5, Critic loss: 2',
    '2026-12-25 12:30:01,123 INFO loss: 0.3',
    'step 10: train loss 4.2, val loss 4.3',
    'the loss is 0.5 and perte_é=0.25',
    'Train Epoch: 1 [640/60000 (1%)]\tLoss: 1.2',
    'Test set: Average loss: 0.04, Accuracy: 9870/10000 (99%)',
    'Epoch: [0][  10/5005]\tTime  0.3 ( 0.5)\tLoss 6.9e+00 (7.0e+00)\tAcc@1   0.50 (  0.10)',
    '[0/25][50/782] Loss_D: 1.5 D(x): 0.6',
    '[3]\ttrain-rmse:0.5\teval-rmse:0.6',
    '[rank0]: loss: 4'
  ];
  const cases = lines.flatMap(line => readLine(line).values.map(one => ({ ...one, line })));
  const found = reported(cases.map(({ name, line }) => [name, line]));
  expect(cases.map(({ name, line }, at) => [line, name, found[at]])).toEqual(
    cases.map(({ name, line, value }) => [line, name, [value]])
  );
});

test.each(readdirSync(RECORDINGS).filter(file => file.endsWith('.jsonl')))(
  '%s gives the values that the library kept',
  file => {
    const text = readFileSync(path.join(RECORDINGS, file), 'utf8');
    const [kept, ...events] = JSON.parse(`[${text.trim().split('\n').join()}]`);
    const columns: Record<string, string> = { loss: 'Training Loss', eval_loss: 'Validation Loss' };
    const names = Object.keys(kept).map(name => (file.includes('table') ? columns[name] : name));
    expect(reported(names.map(name => [name, events]))).toEqual(
      Object.values<number[]>(kept).map(values => values.map(one => expect.closeTo(one, 2)))
    );
  }
);

test('a longer name counts only where it is the only one like it', () => {
  expect(
    reported([
      ['accuracy', 'Final accuracy: 0.9\n'],
      ['accuracy', 'best accuracy: 0.9\r\naccuracy: 0.8\r\n'],
      ['accuracy', 'train accuracy: 0.9\ntest accuracy: 0.8\n'],
      ['test accuracy', 'Test:\n  accuracy 0.7\naccuracy 0.1\n'],
      ['loss', 'loss=nan\nValueError: loss=0.3 is wrong\n'],
      ['loss', '\rloss=3\rloss=2\r      \r']
    ])
  ).toEqual([[0.9], [0.8], [], [0.7], [], [2]]);
});
