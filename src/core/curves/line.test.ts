import { describe, expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { readLine } from './line';

const valuesOf = (text: string) =>
  Object.fromEntries(readLine(text).values.map(({ name, value }) => [name, value]));

describe('a line', () => {
  test.each<[string, Record<string, number>]>([
    ['loss=0.31', { loss: 0.31 }],
    ['Training loss (for 1 batch) at step 200: 0.31', { 'Training loss': 0.31 }],
    ['loss: .31.', { loss: 0.31 }],
    ['Iteration 1, loss = -3', { loss: -3 }],
    ['Epoch 3/10, Loss: 0.31', { Loss: 0.31 }],
    ["{'loss': 0.31, 'learning_rate': 5e-05, 'epoch': 1.5}", { loss: 0.31, learning_rate: 5e-5 }],
    ["{'loss': '0.31', 'grad_norm': '1.2e+03', 'epoch': '1'}", { loss: 0.31, grad_norm: 1200 }],
    ["{'eval_loss': 0.4, 'eval_runtime': 1.5, 'eval_steps_per_second': 9.1}", { eval_loss: 0.4 }],
    ['{"step":4,"train/loss":1E-3,"val":{"loss":2}}', { 'train/loss': 0.001, 'val loss': 2 }],
    ['{"phase": "val", "loss": NaN, "acc": null}', { 'val loss': NaN }],
    ["loss=tensor(0.31, device='cuda:0', grad_fn=<NllLossBackward0>)", { loss: 0.31 }],
    ['loss tensor([2.]) acc=np.float32(0.5)', { loss: 2, acc: 0.5 }],
    ['loss: tf.Tensor(0.31, shape=(), dtype=float32)', { loss: 0.31 }],
    ["{'loss': <tf.Tensor: shape=(), dtype=float32, numpy=0.31>}", { loss: 0.31 }],
    ['loss=nan val_loss=inf kl=-Infinity', { loss: NaN, val_loss: Infinity, kl: -Infinity }],
    ['Accuracy: 45.5%, Avg loss: 2.16', { Accuracy: 45.5, 'Avg loss': 2.16 }],
    ['loss=1,234.5 ppl=1,acc=2', { loss: 1234.5, ppl: 1, acc: 2 }],
    ['device=cuda loss=0.5 mode=train acc=1', { loss: 0.5, 'train acc': 1 }],
    ['val Loss: 0.2 Acc: 0.9 lr: 0.1', { 'val Loss': 0.2, 'val Acc': 0.9, lr: 0.1 }],
    ['val_loss=0.2 loss=0.1', { val_loss: 0.2, loss: 0.1 }],
    ['Generator loss: 1.5, Critic loss: 2', { 'Generator loss': 1.5, 'Critic loss': 2 }],
    ['2026-12-25 12:30:01,123 INFO loss: 0.3', { loss: 0.3 }],
    ['step 10: train loss 4.2, val loss 4.3', { 'train loss': 4.2, 'val loss': 4.3 }],
    ['the loss is 0.5 and perte_é=0.25', { loss: 0.5, perte_é: 0.25 }],
    ['Train Epoch: 1 [640/60000 (1%)]\tLoss: 1.2', { 'train Loss': 1.2 }],
    [
      'Test set: Average loss: 0.04, Accuracy: 9870/10000 (99%)',
      { 'test Average loss': 0.04, 'test Accuracy': 98.7 }
    ],
    ['loss: 2.30  [   64/60000]', { loss: 2.3 }],
    [
      'Epoch: [0][  10/5005]\tTime  0.3 ( 0.5)\tLoss 6.9e+00 (7.0e+00)\tAcc@1   0.50 (  0.10)',
      { Loss: 6.9, 'Acc@1': 0.5 }
    ],
    [
      '| epoch   1 |   200/ 2983 batches | lr 20.00 | ms/batch 12.1 | loss  7.63 | ppl  2061.77',
      { lr: 20, loss: 7.63, ppl: 2061.77 }
    ],
    ['[0/25][50/782] Loss_D: 1.5 D(x): 0.6', { Loss_D: 1.5, 'D(x)': 0.6 }],
    ['[3]\ttrain-rmse:0.5\teval-rmse:0.6', { 'train-rmse': 0.5, 'eval-rmse': 0.6 }]
  ])('%s', (text, values) => expect(valuesOf(text)).toEqual(values));

  test.each([
    'rank=0 local_rank=1 world_size=2 MASTER_PORT=29500 seed=1.0',
    'started: 2026-12-25T12:30:01.5 at=12:30 host=10.0.0.1:80 torch: 2.5.1',
    'ETA: 3.5 elapsed=1.25 wait: 1.5s load: 12.5 ms epoch_time=3.5 step time: 0.5',
    'model: 1.5 GB, file=3.5MB, batch_size=32, rate: 12.5 it/s, seen: 4/10',
    'loss=[0.1, 0.2] loss: tensor([0.1, 0.2]) loss: info, loss=0x1f',
    'ValueError: loss=0.3 is wrong',
    'took 3.5 and found 12.5 things'
  ])('has no values in %s', text => expect(valuesOf(text)).toEqual({}));

  test.each<[string, object]>([
    ['Epoch 3/10, Loss: 0.31', { epoch: 3, step: null, progress: null }],
    ['Epoch [2/5], Step [100/600], Loss: 1', { epoch: 2, step: 100, progress: { total: 600 } }],
    ['batch=3 global_step=1,200 best_epoch=2 epochs=9', { epoch: null, step: 1200 }],
    ['Train Epoch: 1 [640/60000 (1%)]\tLoss: 1', { epoch: 1, progress: { done: 640 } }],
    ['Epoch: [0][  10/5005]\tLoss 1', { epoch: 0, progress: { done: 10, total: 5005 } }],
    ['Loss after epoch 3: 0.31', { epoch: 3, values: [{ name: 'Loss' }] }],
    ['[2,  4000] loss: 1', { epoch: 2, step: 4000 }],
    ['[1/25][50/782] Loss_D: 1', { epoch: 1, step: null, progress: { done: 50 } }],
    ['Epoch:  50%|█ | 5/10 [00:01<00:01, 5it/s, loss=1]', { epoch: null, bar: 'tqdm' }],
    ['12it [00:01, 9.5it/s, loss=1]', { progress: { done: 12, total: null } }],
    ['  7/Unknown 1s 9ms/step - loss: 1', { bar: 'keras', progress: { done: 7, total: null } }]
  ])('places %s', (text, place) => expect(readLine(text)).toMatchObject(place));

  test('gives back any number, however it is written', () => {
    const number = fc.double({ noNaN: true, noDefaultInfinity: true }).filter(x => x !== 0);
    const form = fc.constantFrom('loss=#', "{'loss': '#'}", 'x loss: tensor(#, a=b)', '{"loss":#}');
    fc.assert(
      fc.property(number, form, fc.boolean(), (value, text, isScientific) => {
        const written = isScientific ? value.toExponential() : String(value);
        expect(readLine(text.replace('#', written)).values.map(one => one.value)).toEqual([value]);
      })
    );
  });
});
