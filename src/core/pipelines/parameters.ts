import type { ParameterType } from '../../contract/facts';
import type { Parameter, Step } from '../../contract/plan';
import { typedForm } from '../plan/parameters';
import { escapeText } from './escape';

const TYPES: Record<ParameterType, string> = {
  bool: 'BOOLEAN',
  int: 'NUMBER_INTEGER',
  float: 'NUMBER_DOUBLE',
  str: 'STRING',
  list: 'LIST',
  tuple: 'LIST',
  dict: 'STRUCT',
  any: 'STRING'
};

export interface IPipelineParameter {
  name: string;
  type: string;
  value: unknown;
  help: string;
}

export function escaperFor(steps: Step[]): (text: string) => string {
  const computes = steps.map(step => step.compute);
  const named = new Set(
    computes.flatMap(({ env, secrets }) => [
      ...env.map(({ name }) => name),
      ...secrets.map(({ key, variable }) => variable || key)
    ])
  );
  const setsAny = computes.some(({ podDefaults }) => podDefaults?.length);
  return text => escapeText(text, name => setsAny || named.has(name));
}

/** `values` are JSON texts that replace defaults. Pipelines has no None, so what may be that is text. */
export function toPipelineParameters(
  parameters: Parameter[],
  values: Record<string, string>,
  escape: (text: string) => string
): IPipelineParameter[] {
  const given = new Map(Object.entries(values));
  return parameters.map(({ name, type, default: initial, help }) => {
    const json = given.get(name) ?? initial;
    const isText = type === 'any' || initial === 'null';
    return {
      name,
      type: isText ? TYPES.str : TYPES[type],
      value: escapeAll(isText ? typedForm(json) : JSON.parse(json), escape),
      help: escape(help)
    };
  });
}

export function valuesOf(parameters: IPipelineParameter[]): Record<string, unknown> {
  return Object.fromEntries(parameters.map(({ name, value }) => [name, value]));
}

function escapeAll(value: unknown, escape: (text: string) => string): unknown {
  if (Array.isArray(value)) {
    return value.map(item => escapeAll(item, escape));
  }
  if (value && typeof value === 'object') {
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [escape(key), escapeAll(item, escape)])
    );
  }
  return typeof value === 'string' ? escape(value) : value;
}
