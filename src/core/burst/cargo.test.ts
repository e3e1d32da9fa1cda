import { expect, test } from 'vitest';
import { type CellUse, Step } from '../../contract/plan';
import { cargoOf, strayFiles, WholeHandover } from './cargo';

const blob = (letter: string, size = 5 << 20) => ({ sha256: letter.repeat(64), size });
const step = Step.parse({ id: 'b', name: 'b', after: [], cells: [1], keep: [] });
const handover = WholeHandover.parse({
  changes: {
    'name:model': { unit: 'model' },
    'name:fit': { unit: 'fit', isDefinition: true },
    'name:rate': { unit: 'rate' },
    'name:raw': { unit: 'raw' },
    'name:note': { unit: 'note' },
    'file:data.csv': blob('1'),
    'file:old.csv': { deleted: true }
  },
  units: {
    model: { blob: blob('a'), needs: ['layer'] },
    layer: { buffers: [blob('b')] },
    fit: { uses: ['rate'] },
    rate: { blob: blob('c') },
    raw: { blob: blob('d') },
    note: { blob: blob('e', 3000) }
  }
});
const bundled = [
  { name: 'data.csv', ...blob('2') },
  { name: 'old.csv', ...blob('3') },
  { name: 'util.py', ...blob('4') }
];

function letters(use: CellUse) {
  const sharing = { prelude: [], uses: { 1: use }, lastUse: {}, derived: {} };
  const { sent, withheld } = cargoOf({ sharing }, step, bundled, [handover]);
  return [sent, withheld].map(blobs =>
    blobs
      .map(({ sha256 }) => sha256[0])
      .sort()
      .join('')
  );
}

test('a step is sent the latest files, and the values that it reaches', () => {
  expect(letters({ reads: ['model'], mayRead: ['fit'] })).toEqual(['14abce', 'd']);
  expect(letters({})).toEqual(['14e', 'abcd']);
  expect(letters({ reaches: ['definitions'] })).toEqual(['14ce', 'abd']);
  expect(letters({ reaches: ['history'] })).toEqual(['14e', 'abcd']);
  expect(letters({ reaches: ['all'] })).toEqual(['14abcde', '']);
});

test('only the absolute paths that the notebook names may be unpacked', () => {
  const names = ['in.txt', '/out/m.pt', '/output', '/out/../etc/passwd', '/home/u/.bashrc'];
  const changes = Object.fromEntries(names.map(name => [`file:${name}`, blob('a')]));
  const linked = { changes: { ...changes, 'file:/out/link': { link: '/etc' } } };
  expect(strayFiles(WholeHandover.parse(linked), ['/out/'])).toEqual([
    ...names.slice(2),
    '/out/link'
  ]);
});
