import type { Step } from '../../contract/plan';
import type { Port } from '../../contract/template';
import { NOTEBOOK_PORT, portsOf } from '../pipelines/ports';
import { KEYWORDS, takeName } from '../text/python';
import type { ValueKind } from './origins';

/** What passes between one step and the others. A file's path may hold `*`. */
export interface ILinks {
  values: Map<string, ValueKind>;
  files: string[];
}

/** The SDK refuses to join two different types unless one is `Artifact`, so only a sure one is named. */
const TYPES: Record<ValueKind, string> = {
  model: 'system.Model',
  table: 'system.Dataset',
  other: 'system.Artifact'
};
const TABLE_FILE = /\.(csv|tsv|parquet|feather|arrow|jsonl)$/i;
const MODEL_FILE = /\.(onnx|keras|safetensors|ckpt|pth)$/i;
/** An input is a keyword argument in the SDK. */
const RESERVED = [...KEYWORDS, 'self'];

/** Inputs share their names with the parameters. `of` becomes the name, which no two can share. */
export function inputPorts({ values, files }: ILinks, parameters: string[]) {
  const name = namer(parameters);
  const port = (wanted: string, type: string): Port => {
    const own = name(wanted);
    return { name: own, type, holds: 'input', of: own };
  };
  return {
    values: new Map([...values].map(([variable, kind]) => [variable, port(variable, TYPES[kind])])),
    files: new Map(files.map(path => [path, port(nameOfFile(path), typeOfFile(path))]))
  };
}

/** These avoid the parameters' names too, so that an output is named as the input that it feeds. */
export function outputPorts(
  step: Step,
  code: string,
  { values, files }: ILinks,
  parameters: string[]
): Port[] {
  const usual = portsOf({ ...step, outputs: withTicked(step.outputs, values.keys()) }, code);
  const ticked = (variable: string) => step.outputs[variable];
  const hasPattern = files.some(path => path.includes('*'));
  const ports: Port[] = [
    ...usual
      .filter(({ holds }) => holds === 'variable')
      .map(port => {
        const kind = values.get(port.of) ?? 'other';
        return {
          ...port,
          name: port.of,
          type: kind === 'other' && ticked(port.of) ? port.type : TYPES[kind]
        };
      }),
    ...files
      .filter(path => !path.includes('*'))
      .map((of): Port => ({ name: nameOfFile(of), type: typeOfFile(of), holds: 'file', of })),
    ...step.metrics.map((of): Port => ({
      name: values.has(of) || ticked(of) ? `${of}_value` : of,
      type: 'NUMBER_DOUBLE',
      holds: 'metric',
      of
    })),
    // A step that reads computed names gets `files`, which must then hold the models' files too.
    ...usual.filter(({ holds }) => holds === 'metrics' || (holds === 'models' && !hasPattern)),
    // Which files the code writes cannot be known beforehand, and its user cannot add a port later.
    { name: 'files', type: TYPES.table, holds: 'files', of: '' },
    NOTEBOOK_PORT
  ];
  const name = namer(parameters);
  const once = new Map(ports.map(port => [`${port.holds} ${port.of}`, port]));
  return [...once.values()].map(port => ({ ...port, name: name(port.name) }));
}

export function withTicked(outputs: Step['outputs'], names: Iterable<string>): Step['outputs'] {
  return { ...outputs, ...Object.fromEntries([...names].map(name => [name, true])) };
}

function nameOfFile(path: string): string {
  return path.includes('*') ? 'files' : path.replace(/^.*\//s, '');
}

function typeOfFile(path: string): string {
  return TYPES[TABLE_FILE.test(path) ? 'table' : MODEL_FILE.test(path) ? 'model' : 'other'];
}

/** The SDK takes only names of ASCII letters, digits and `_` that begin with a letter. */
export function namer(reserved: string[]): (wanted: string) => string {
  const taken = new Set([...RESERVED, ...reserved]);
  return wanted => {
    const plain = wanted.normalize('NFKD').replace(/\p{M}/gu, '').replace(/\W+/g, '_');
    const trimmed = plain.replace(/^_+/, '').slice(0, 60);
    const stem = /^[a-z]/i.test(trimmed) ? trimmed : `value${trimmed && '_'}${trimmed}`;
    return takeName(stem, taken);
  };
}
