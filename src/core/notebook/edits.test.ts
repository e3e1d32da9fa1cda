import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cutNotebook } from '../graph/segments';
import * as edits from './edits';
import { readNotebook } from './read';
import { type IEditedCell, isStepName, stepStarts } from './step-starts';

/** A text is a code cell's tags, or with a `#` first a Markdown cell. */
function cellsOf(...specs: (string | [string, object])[]): IEditedCell[] {
  return specs.map(spec => {
    const [text, slipway] = typeof spec === 'string' ? [spec] : spec;
    return text.startsWith('#')
      ? { cell_type: 'markdown', source: text, metadata: {} }
      : {
          cell_type: 'code',
          source: 'x = 1',
          metadata: { tags: text ? text.split(' ') : undefined, slipway }
        };
  });
}

function applied(cells: IEditedCell[], edit: edits.Edit): IEditedCell[] {
  return cells.map((cell, at) => ({ ...cell, metadata: { ...cell.metadata, ...edit.get(at) } }));
}

function tagsAfter(specs: string[], edit: (cells: IEditedCell[]) => edits.Edit): string[] {
  const cells = cellsOf(...specs);
  return applied(cells, edit(cells)).map(({ metadata }) => (metadata.tags ?? []).join(' '));
}

describe('starting a step', () => {
  test('gives the cells above a step, named for their heading', () => {
    expect(
      tagsAfter(['parameters', 'skip', '# Load data', '', ''], c => edits.startStep(c, 4, 'fit'))
    ).toEqual(['parameters', 'skip', '', 'step:load_data', 'step:fit']);
  });

  test('does not give them the name that was asked for', () => {
    const [above, own] = tagsAfter(['', ''], cells => edits.startStep(cells, 1, 'step_1'));
    expect([own, above === own]).toEqual(['step:step_1', false]);
  });

  test("leaves Kale's imports to every step", () => {
    expect(tagsAfter(['imports', '', 'skip'], cells => edits.startStep(cells, 2, 'a'))).toEqual([
      'imports',
      '',
      'step:a skip'
    ]);
  });

  test('drops stale tags, spells like its neighbours and keeps what waited for its cells', () => {
    expect(
      tagsAfter(['block:a', 'block: prev:gone', 'block:c prev:a'], c => edits.startStep(c, 1, 'b'))
    ).toEqual(['block:a', 'block:b', 'block:c prev:a prev:b']);
  });

  test('runs its cells where they ran before', () => {
    const cells = cellsOf(['step:a', { compute: { gpus: '1' }, outputs: { x: true } }], '');
    expect(edits.startStep(cells, 1, 'b').get(1)?.slipway).toEqual({ compute: { gpus: '1' } });
  });

  test("moves an untagged notebook's options to its first step", () => {
    const cells = cellsOf(['parameters', { retries: 2 }], '', '');
    const options = applied(cells, edits.startStep(cells, 2, 'b')).map(c => c.metadata.slipway);
    expect(options).toEqual([undefined, { retries: 2 }, undefined]);
  });

  test('proposes a free name', () => {
    const cells = cellsOf('step:train', '# Train', '', '');
    expect([2, 3].map(cell => edits.proposeName(cells, cell))).toEqual(['train_2', 'step_2']);
  });
});

test('renaming rewrites every tag that names the step, lists included', () => {
  expect(
    tagsAfter(['block:a;b', 'step:ab prev:a;b', 'step:a', 'step:c prev:ab a'], cells =>
      edits.renameStep(cells, 'a', 'z')
    )
  ).toEqual(['block:z;b', 'step:ab prev:z prev:b', 'step:z', 'step:c prev:ab a']);
});

describe('merging', () => {
  test('repoints edges from the step, and hands up those into it', () => {
    expect(
      tagsAfter(['step:a', 'step:b', 'step:c prev:a prev:b', '', 'step:d prev:c prev:b'], cells =>
        edits.mergeWithAbove(cells, 3)
      )
    ).toEqual(['step:a', 'step:b prev:a', '', '', 'step:d prev:b']);
  });

  test("names the step again where the cells would join Kale's functions", () => {
    expect(tagsAfter(['step:a', 'functions', 'step:b'], c => edits.mergeWithAbove(c, 2))).toEqual([
      'step:a',
      'functions',
      'step:a'
    ]);
  });

  test('joins settings, and those of the step above win', () => {
    const cells = cellsOf(
      ['step:a limit:cpu:1', { compute: { cpu: '1' }, retries: 1 }],
      ['step:b limit:cpu:4 image:x', { compute: { cpu: '4', gpus: '1' }, outputs: { m: true } }]
    );
    expect(applied(cells, edits.mergeWithAbove(cells, 1)).map(c => c.metadata)).toEqual([
      {
        tags: ['step:a', 'limit:cpu:1', 'image:x'],
        slipway: { compute: { cpu: '1', gpus: '1' }, retries: 1, outputs: { m: true } }
      },
      {}
    ]);
  });

  test('keeps an edge from another notebook', () => {
    expect(
      tagsAfter(['notebook:n', 'step:a', 'step:b prev:n'], cells => edits.mergeWithAbove(cells, 2))
    ).toEqual(['notebook:n', 'step:a prev:n', '']);
  });

  test('changes nothing at the first step, or across another notebook', () => {
    expect(edits.mergeWithAbove(cellsOf('', 'step:a'), 1).size).toBe(0);
    expect(edits.mergeWithAbove(cellsOf('step:a', 'notebook:n', 'step:b'), 2).size).toBe(0);
  });
});

test.each([
  [['step:a', '', ''], 1, ['step:a', 'pipeline-parameters', 'step:a']],
  [
    ['step:a', 'step:b prev:a', '', 'step:c prev:b'],
    1,
    ['step:a', 'pipeline-parameters', 'step:b prev:a', 'step:c prev:b']
  ],
  [['step:a', 'step:b prev:a'], 0, ['pipeline-parameters', 'step:b']]
])("Kale's parameters tag takes in no other cell of %j", (before, cell, after) => {
  expect(tagsAfter(before, cells => edits.markParameters(cells, cell, true))).toEqual(after);
});

test('an edge is added and removed, and leaves no empty list behind', () => {
  expect(tagsAfter(['step:a', 'step:b'], c => edits.addEdge(c, 'a', 1))[1]).toBe('step:b prev:a');
  expect(tagsAfter(['step:a', 'step:b prev:a'], c => edits.removeEdge(c, 'a', 'b'))[1]).toBe(
    'step:b'
  );
  expect(edits.setSkipped(cellsOf('skip'), [0], false).get(0)).toStrictEqual({ tags: undefined });
});

test('options hold only what is set, and keep keys of later versions', () => {
  const saved = { later: 0, retries: 2, compute: { cpu: '1', zone: 'b' }, outputs: { a: true } };
  const changes = {
    retries: 0,
    compute: { cpu: '', env: [] },
    outputs: { a: undefined, m: false }
  };
  expect(edits.setStepOptions(cellsOf(['', saved]), 0, changes).get(0)?.slipway).toEqual({
    later: 0,
    compute: { zone: 'b' },
    outputs: { m: false }
  });
  expect(edits.setStepOptions(cellsOf(['', { timeout: 5 }]), 0, { timeout: null })).toEqual(
    new Map([[0, { slipway: undefined }]])
  );
  expect(edits.setStepOptions(cellsOf(''), 0, { compute: { cpu: '' } }).size).toBe(0);
});

test('no series of edits leaves a tag that would refuse a run', () => {
  const kinds = ['start', 'rename', 'merge', 'skip', 'kale', 'mark', 'unmark', 'edge'] as const;
  const action = fc.tuple(fc.constantFrom(...kinds), fc.nat(7), fc.nat(7));
  const property = fc.property(fc.array(action, { maxLength: 30, size: 'max' }), actions => {
    let cells = cellsOf(...Array<string>(8).fill(''));
    actions.forEach(([kind, cell, other], turn) => {
      const starts = stepStarts(cells);
      const own = starts.find(start => start.cell === cell);
      const from = starts.filter(start => start.cell < cell && start.name !== own?.name)[other % 3];
      const isGroup = cells[cell].metadata.tags?.includes('pipeline-parameters');
      const edit = {
        start: () => !own && !isGroup && edits.startStep(cells, cell, `s${turn}`),
        rename: () => own && edits.renameStep(cells, own.name, `s${turn}`),
        merge: () => edits.mergeWithAbove(cells, cell),
        skip: () => edits.setSkipped(cells, [cell], other % 2 === 0),
        kale: () => edits.markParameters(cells, cell, true),
        mark: () => edits.markParameters(cells, cell, false),
        unmark: () => edits.unmarkParameters(cells, cell),
        edge: () => own && from && edits.addEdge(cells, from.name, cell)
      }[kind]();
      cells = edit ? applied(cells, edit) : cells;
      const cut = cutNotebook(readNotebook({ cells }, 'n.ipynb'), [...cells.keys()], 'tags', 'n');
      expect(cut.warnings).toEqual([]);
      expect(cut.segments.filter(({ name }) => !isStepName(name))).toEqual([]);
    });
  });
  fc.assert(property, { seed: 4, numRuns: 150 });
});

test("a cell inserted above a step's first takes its tag, edges, settings and options", () => {
  const options = { retries: 2 };
  const cells = cellsOf(
    'step:a',
    '',
    ['step:b prev:a limit:cpu:2 raises-exception', options],
    'step:c prev:b'
  );
  expect(applied(cells, edits.takeOverStart(cells, 1)).map(({ metadata }) => metadata)).toEqual([
    { tags: ['step:a'] },
    { tags: ['step:b', 'prev:a', 'limit:cpu:2'], slipway: options },
    { tags: ['raises-exception'] },
    { tags: ['step:c', 'prev:b'] }
  ]);
});
