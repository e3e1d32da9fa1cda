import { expect, test } from 'vitest';
import { node, pipeline } from '../../../tests/support/pipelines';
import { readPipeline } from './file';
import { workNodes } from './nodes';

const graphOf = (saved: unknown) =>
  workNodes(readPipeline(saved, 'f.pipeline')).map(({ name, after }) =>
    [name, ...after.map(other => other.name)].join(' < ')
  );
const step = (id: string, ...after: string[]) => node({ id, label: id, after });
const link = (from: string, port = 'outPort') => ({ node_id_ref: from, port_id_ref: port });
const superNode = (id: string, inputs: object[] = [], outputs: object[] = []) => ({
  id,
  type: 'super_node',
  subflow_ref: { pipeline_id_ref: `in-${id}` },
  inputs,
  outputs
});
const fedBy = (id: string, from: string, port: string) => ({
  ...step(id),
  inputs: [{ links: [link(from, port)] }]
});

test('nodes follow those that they wait for, and otherwise keep their order', () => {
  expect(
    graphOf(pipeline([step('c', 'b', 'a', 'b'), step('b', 'a'), step('a'), step('d')]))
  ).toEqual(['a', 'b < a', 'c < b < a', 'd']);
});

test('names are labels or stems, and differ', () => {
  const nodes = [
    { id: '1', file: 'x\\load.v2.ipynb' },
    { id: '2', file: 'y/load.v2.py' },
    { id: '3', label: ' Two\nlines ' }
  ];
  expect(graphOf(pipeline(nodes.map(node)))).toEqual(['load.v2', 'load.v2 (2)', 'Two lines']);
});

test('links pass through the bindings of nested super nodes', () => {
  const entry = { id: 'entry', type: 'binding' };
  const exit = (from: string, port?: string) => ({
    id: 'exit',
    type: 'binding',
    inputs: [{ links: [link(from, port)] }]
  });
  const wired = (id: string, from: string) =>
    superNode(
      id,
      [{ id: 'in', subflow_node_ref: 'entry', links: [link(from)] }],
      [{ id: 'out', subflow_node_ref: 'exit' }]
    );
  const inner = {
    'in-outer': [entry, wired('inner', 'entry'), step('aside'), exit('inner', 'out')],
    'in-inner': [entry, step('b', 'entry'), step('c', 'b'), exit('c')]
  };
  expect(
    graphOf(pipeline([step('a'), wired('outer', 'a'), fedBy('z', 'outer', 'out')], { inner }))
  ).toEqual(['a', 'b < a', 'c < b', 'aside', 'z < c']);
});

test('without bindings, a port leads to the node that it is named for, or else to all', () => {
  const inner = { 'in-s': [step('b'), step('c')] };
  const around = (into: string, outOf: string) =>
    graphOf(
      pipeline(
        [step('a'), superNode('s', [{ id: into, links: [link('a')] }]), fedBy('z', 's', outOf)],
        { inner }
      )
    );
  expect(around('b_inPort', 'c_outPort')).toEqual(['a', 'b < a', 'c', 'z < c']);
  expect(around('inPort', 'outPort')).toEqual(['a', 'b < a', 'c < a', 'z < b < c']);
});

test.each([
  ['', 'f.pipeline is empty'],
  ['{"pipelines": [', 'not valid JSON'],
  ['<<<<<<< HEAD\n{}', 'merge-conflict'],
  [{ cells: [] }, 'not a valid Elyra pipeline (pipelines'],
  [pipeline([{ type: 'execution_node' }]), 'pipelines.0.nodes.0.id'],
  [{ pipelines: [{ nodes: [] }] }, 'states no pipeline version'],
  [
    pipeline([{}], { version: 3 }),
    'version 3, and Slipway reads versions 4 to 8; open it in Elyra'
  ],
  [pipeline([{}], { version: 9 }), 'version 9, and Slipway reads versions 4 to 8; upgrade'],
  [pipeline([]), 'has no nodes'],
  [pipeline([step('a'), step('a')]), 'has the id of another node'],
  [pipeline([step('a', 'gone')]), '"a" of f.pipeline has a link from a node that does not exist'],
  [
    pipeline([step('z', 'a'), step('a', 'c'), step('b', 'a'), step('c', 'b')]),
    'cycle (a → b → c → a)'
  ],
  [pipeline([step('a', 'a')]), 'cycle (a → a)'],
  [pipeline([superNode('s')]), 'whose inside is not in the file'],
  [pipeline([superNode('s')], { inner: { 'in-s': [superNode('s')] } }), 'holds itself']
])('file %# is refused with its cause', (saved, cause) => {
  expect(() => graphOf(saved)).toThrow(cause);
});
