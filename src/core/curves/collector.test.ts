import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { Chart } from '../../contract/curves';
import { JournalEvent } from '../../contract/journal';
import { bestOf } from './chart';
import { CurveCollector } from './collector';

const RECORDINGS = path.resolve(__dirname, '../../../tests/recordings/curves');
const FIRST_CELL: JournalEvent = { type: 'cell', index: 0, count: 1, time: 0 };

function chartsOf(...pieces: (string | JournalEvent)[]): Chart[] {
  const collector = new CurveCollector();
  pieces.forEach(one => (typeof one === 'string' ? collector.addText(one) : collector.add(one)));
  collector.flush();
  return collector.charts();
}

const lines = (count: number, line: (n: number) => string, first = 1) =>
  Array.from({ length: count }, (_, at) => `${line(first + at)}\n`).join('');

/** The first line holds what the library itself kept of each epoch or logging step. */
function recording(file: string) {
  const [kept, ...events] = readFileSync(path.join(RECORDINGS, file), 'utf8').trim().split('\n');
  return {
    kept: JSON.parse(kept) as Record<string, number[]>,
    events: events.map(line => JournalEvent.parse(JSON.parse(line)))
  };
}
const recordings = readdirSync(RECORDINGS).filter(file => file.endsWith('.jsonl'));

describe('the recording', () => {
  test.each(recordings)('%s gives the values that the library kept', file => {
    const { kept, events } = recording(file);
    const charts = chartsOf(...events);
    const isTable = file === 'trainer-table.jsonl';
    const shown: Record<string, string> = { loss: 'Training Loss', eval_loss: 'Validation Loss' };
    const curves = charts.flatMap(chart => chart.curves);
    for (const [name, values] of Object.entries(kept)) {
      const { x, y, earlier } = curves.find(one => one.name === (isTable ? shown[name] : name))!;
      const ends = isTable ? [3, 6, 9] : [1, 2, 3];
      expect(ends.map(end => y[x.lastIndexOf(end)])).toEqual(values.map(v => expect.closeTo(v, 2)));
      expect(earlier).toEqual([]);
    }
    expect(charts[0]).toMatchObject({
      metric: 'loss',
      axis: isTable ? 'step' : 'epoch',
      curves: [{ isHeldOut: false }, { isHeldOut: true, x: { length: 3 } }]
    });
    expect(['loss', 'accuracy', 'grad norm', 'lr']).toEqual(
      expect.arrayContaining(charts.map(({ metric }) => metric))
    );
  });

  test('reads alike wherever its text is cut', () => {
    fc.assert(
      fc.property(fc.constantFrom(...recordings), fc.integer({ min: 1, max: 60 }), (file, size) => {
        const { events } = recording(file);
        const cut = events.flatMap((event): JournalEvent[] =>
          event.type === 'stream'
            ? event.text.match(new RegExp(`.{1,${size}}`, 'gs'))!.map(text => ({ ...event, text }))
            : [event]
        );
        expect(chartsOf(...cut)).toEqual(chartsOf(...events));
      })
    );
  });
});

describe('x', () => {
  test('is the count without a step, and validation keeps up with training', () => {
    const [{ axis, curves }] = chartsOf(lines(2, n => `loss=${n}\nloss=${n}\nval_loss=${n}`));
    expect([axis, ...curves.map(({ x }) => x)]).toEqual(['count', [1, 2, 3, 4], [2, 4]]);
  });

  test('is the step in force, from either stream', () => {
    const error = (text: string): JournalEvent => ({
      type: 'stream',
      name: 'stderr',
      text,
      time: 0
    });
    const [chart] = chartsOf(
      'step 10\nlo',
      error('val_loss=3\n'),
      'ss=1\nstep 20 loss=2\n',
      error('val_loss=4')
    );
    expect(chart).toMatchObject({ axis: 'step', curves: [{ x: [10, 20] }, { x: [10, 20] }] });
  });

  test.each([0, 1])('is the epochs done where steps recur, counting from %d', first => {
    const epoch = (n: number) => `epoch ${n} step 0 loss=1\nepoch ${n} step 50 loss=2\nval loss=3`;
    expect(chartsOf(lines(2, epoch, first))).toMatchObject([
      { axis: 'epoch', curves: [{ x: [0.5, 1, 1.5, 2], earlier: [] }, { x: [1, 2] }] }
    ]);
  });

  test("puts the test set of PyTorch's tutorial beside its training", () => {
    const epoch = (n: number) =>
      `Epoch ${n}\n-----\nloss: 2  [  100/400]\nloss: 1  [  300/400]\nTest Error: \n Accuracy: 4${n}.0%, Avg loss: 2.1`;
    expect(chartsOf(lines(2, epoch))).toMatchObject([
      { curves: [{ x: [0.25, 0.75, 1.25, 1.75] }, { name: 'test Avg loss', x: [1, 2] }] },
      { metric: 'accuracy', goal: 'high', curves: [{ isPercent: true, y: [41, 42] }] }
    ]);
  });

  test('goes on through bars that have no epoch', () => {
    const pass = '\r 50%|█ | 1/2 [00:01<00:01, loss=2]\r100%|██| 2/2 [00:02<00:00, loss=1]\n';
    expect(chartsOf(pass, pass)[0].curves).toMatchObject([{ x: [1, 2, 3, 4], earlier: [] }]);
  });

  test.each([4, 5])('goes back to step %d after a restart, and keeps what was undone', from => {
    const before = lines(5, n => `step=${n} loss=1`);
    const after = lines(7 - from, n => `step=${n} loss=2`, from);
    const [curve] = chartsOf(FIRST_CELL, before, FIRST_CELL, after)[0].curves;
    expect(curve.x).toEqual([1, 2, 3, 4, 5, 6]);
    expect(curve.y.indexOf(2)).toBe(from - 1);
    expect(curve.earlier).toMatchObject([{ x: [4, 5].slice(from - 4) }]);
  });
});

test('nan and inf are gaps, and never the best', () => {
  const [{ goal, curves }] = chartsOf('loss=2\nloss=nan\nloss=1\nloss=-inf\n');
  expect(curves).toMatchObject([{ y: [2, null, 1, null], last: '-inf' }]);
  expect(bestOf(curves[0], goal)).toEqual({ x: 3, y: 1 });
});

test('settings, counters, tracebacks and what is seen once are not charted', () => {
  const traceback = `[rank1]: Traceback (most recent call last):\n[rank1]:     loss = 0.5\n[rank1]: Stop: loss=0.7`;
  const noise = lines(
    3,
    n => `lr=0.1 dropout=0.5 i=${n} error: 40${n} train.py:${n}\n${traceback}`
  );
  expect(chartsOf(noise, 'accuracy=0.9\n')).toEqual([]);
  expect(chartsOf(noise, 'alpha=0.9\nalpha=0.8\n')).toMatchObject([
    { metric: 'alpha', goal: null }
  ]);
});

test('a long log is thinned, and keeps its spikes, gaps and ends', () => {
  const odd: Record<number, string> = { 12_345: '99', 23_456: '-7', 34_567: 'nan' };
  const [curve] = chartsOf(lines(50_000, n => `step ${n} loss=${odd[n] ?? 1 + Math.sin(n)}`))[0]
    .curves;
  expect(curve.x.length).toBeLessThanOrEqual(1000);
  expect(Object.keys(odd).map(x => curve.y[curve.x.indexOf(Number(x))])).toEqual([99, -7, null]);
  expect([curve.x[0], curve.x.at(-1)]).toEqual([1, 50_000]);
});

test('a flood of names neither hides the loss nor makes the answer large', () => {
  const charts = chartsOf(lines(3000, n => `once${n}=0.5 m${n % 90}=0.${n}\nloss=${n}`));
  expect(charts.length).toBeLessThanOrEqual(24);
  expect(charts[0].curves[0]).toMatchObject({ name: 'loss', last: 3000, x: { 0: 1 } });
});

test('any text gives charts that are well formed', () => {
  const words =
    'loss val_loss epoch step = : nan inf 0 1 2.5 1e999 -3 / % [ ] | \r \n \n \x1b[A \b'.split(' ');
  const piece = fc.oneof(
    fc.constantFrom<string | JournalEvent>(
      ...words,
      ' ',
      '\nloss=1 ',
      ' epoch 2 ',
      ' step 7 ',
      FIRST_CELL
    ),
    fc.nat(9).map(n => ` ${n}/4 - loss: ${n}\n`),
    fc.nat(9).map(n => `epoch ${n / 2} loss=${n}\n`),
    fc.string()
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 200, size: 'max' }), pieces => {
      const curves = chartsOf(...pieces).flatMap(chart => Chart.parse(chart).curves);
      for (const { x, y } of curves.flatMap(curve => [curve, ...curve.earlier])) {
        expect(x).toEqual(x.toSorted((a, b) => a - b));
        expect(y.length).toBe(x.length);
      }
    })
  );
});

test.each([
  'a',
  '1',
  ' ',
  'a ',
  'loss=',
  '1/',
  '1,',
  '| ',
  '[',
  '\x1b[',
  '\b',
  'a(',
  '<tr',
  '<td '
])('time is linear in lines of %j', unit => {
  const cpuFor = (length: number) => {
    const text = unit.repeat(length / unit.length);
    const table: JournalEvent = {
      type: 'display',
      displayId: 'a',
      data: { 'text/html': `<tr><th>Step</th><tr>${text}` },
      metadata: {},
      time: 0
    };
    const began = process.cpuUsage();
    for (let read = 0; read < 200_000; read += length) {
      chartsOf(text, table);
    }
    return process.cpuUsage(began).user;
  };
  const short = cpuFor(200);
  expect(Math.max(cpuFor(8000), cpuFor(200_000))).toBeLessThan(8 * short + 100_000);
});
