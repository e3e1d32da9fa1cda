import type { SchemaTree } from 'hyparquet';
import { assembleColumn } from 'hyparquet/src/assemble.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import type { Column } from '../../../contract/previews';
import { LONGEST_VALUE } from '../../../core/previews/limits';
import type { ILeaf, ILeafRows } from './pages';
import { scalarOf } from './scalars';

/** A column's type, and how one of its values is written inside a nested one. */
interface IShape {
  type: string;
  text(value: unknown): string;
}

type Struct = Record<string, unknown>;

export function leavesOf(node: SchemaTree, definition = 0, repetition = 0): ILeaf[] {
  const { element, path, children } = node;
  const maxDefinition = definition + Number(element.repetition_type !== 'REQUIRED');
  const maxRepetition = repetition + Number(element.repetition_type === 'REPEATED');
  return children.length
    ? children.flatMap(child => leavesOf(child, maxDefinition, maxRepetition))
    : [{ element, path, maxDefinition, maxRepetition }];
}

/** Only as many items are written as a cell can show. */
function joined(items: unknown, text: (item: unknown) => string): string {
  let result = '';
  for (const item of items as unknown[]) {
    result += `${result && ', '}${text(item)}`;
    if (result.length > LONGEST_VALUE) {
      break;
    }
  }
  return result;
}

function listOf(item: IShape): IShape {
  return { type: `list<${item.type}>`, text: items => `[${joined(items, item.text)}]` };
}

/** The shape of a group's only field. */
function inside({ element }: SchemaTree, shape: IShape): IShape {
  return { type: shape.type, text: group => shape.text((group as Struct)[element.name]) };
}

function shapeOf(node: SchemaTree): IShape {
  const one = shapeOfOne(node);
  const { type, text } = node.element.repetition_type === 'REPEATED' ? listOf(one) : one;
  return { type, text: value => (value === null ? 'null' : text(value)) };
}

function shapeOfOne({ element, children }: SchemaTree): IShape {
  if (!children.length) {
    const { type, form, text } = scalarOf(element);
    return { type, text: value => (form === 'text' ? JSON.stringify(text(value)) : text(value)) };
  }
  const [first] = children;
  const kind = element.logical_type?.type ?? element.converted_type;
  const isRepeated = children.length === 1 && first.element.repetition_type === 'REPEATED';
  if (isRepeated && kind === 'LIST') {
    const [item, other] = first.children;
    return inside(first, listOf(item && !other ? inside(item, shapeOf(item)) : shapeOfOne(first)));
  }
  if (isRepeated && kind?.startsWith('MAP') && first.children.length === 2) {
    const [key, value] = first.children.map(child => inside(child, shapeOf(child)));
    return inside(first, {
      type: `map<${key.type}, ${value.type}>`,
      text: pairs => `{${joined(pairs, pair => `${key.text(pair)}: ${value.text(pair)}`)}}`
    });
  }
  const fields = children.map(child => ({
    name: child.element.name,
    ...inside(child, shapeOf(child))
  }));
  return {
    type: `struct<${fields.map(({ name, type }) => `${name}: ${type}`).join(', ')}>`,
    text: value =>
      `{${fields.map(it => `${JSON.stringify(it.name)}: ${it.text(value)}`).join(', ')}}`
  };
}

function isScalar({ children, element }: SchemaTree): boolean {
  return !children.length && element.repetition_type !== 'REPEATED';
}

export function columnOf(node: SchemaTree): Column {
  const isNumeric = isScalar(node) && scalarOf(node.element).form === 'number';
  return { name: node.element.name, type: shapeOf(node).type, isNumeric };
}

/** As plain groups, a map keeps its keys' order and types. */
function unmarked(node: SchemaTree): SchemaTree {
  const element = { ...node.element, converted_type: undefined, logical_type: undefined };
  return { ...node, element, children: node.children.map(unmarked) };
}

/** A column's first `count` values, from those of its leaves. */
export function valuesOf(node: SchemaTree, found: ILeafRows[], count: number): (string | null)[] {
  const leaves = leavesOf(node).map(({ path }, at) => {
    const { values, definitions, repetitions } = found[at];
    const pages = {
      skipped: 0,
      data: [values],
      definitionLevels: Uint32Array.from(definitions),
      repetitionLevels: Uint32Array.from(repetitions)
    };
    return [path.join('.'), pages] as const;
  });
  const { text } = isScalar(node) ? scalarOf(node.element) : shapeOf(node);
  const values = assembleColumn(unmarked(node), new Map(leaves), DEFAULT_PARSERS, 0, count);
  return Array.from<unknown>(values).map(value => (value === null ? null : text(value)));
}
