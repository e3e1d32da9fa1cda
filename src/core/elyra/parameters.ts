import * as z from 'zod';
import { SlipwayError } from '../../contract/errors';
import type { ParameterType } from '../../contract/facts';
import type { Parameter } from '../../contract/plan';
import { toJson } from '../plan/parameters';
import { type IWorkNode, propertiesOf } from './nodes';
import { namesIn } from './properties';

const TYPES = new Map<string, ParameterType>([
  ['Integer', 'int'],
  ['Float', 'float'],
  ['Bool', 'bool']
]);
/** The JSON text of a parameter that has no value, and so sets no variable. */
const UNSET = 'null';

const Saved = z.object({
  name: z
    .string()
    .trim()
    .regex(/^[^=\0]+$/),
  description: z.string().catch(''),
  required: z.boolean().catch(false),
  default_value: z
    .object({
      type: z.string().catch(''),
      value: z.union([z.string(), z.number(), z.boolean()]).catch('')
    })
    .catch({ type: '', value: '' })
});

export interface IPipelineParameters {
  parameters: Parameter[];
  required: Set<string>;
  problems: string[];
}

export function readParameters(saved: unknown[]): IPipelineParameters {
  const parameters = new Map<string, Parameter>();
  const required = new Set<string>();
  const problems: string[] = [];
  saved.forEach((item, at) => {
    const { data } = Saved.safeParse(item);
    if (!data) {
      problems.push(
        `The pipeline's parameter number ${at + 1} has no usable name and is left out; name or remove it.`
      );
      return;
    }
    const { name, description: help, default_value: given } = data;
    const type = TYPES.get(given.type) ?? 'str';
    const initial = given.value === '' ? UNSET : toJson(type, String(given.value));
    if (initial === undefined) {
      problems.push(
        `The default "${given.value}" of the parameter ${name} is no ${given.type} and is left out; correct it.`
      );
    }
    parameters.set(name, { name, type, default: initial ?? UNSET, help, places: [] });
    if (data.required) {
      required.add(name);
    }
  });
  return { parameters: [...parameters.values()], required, problems };
}

export function undeclaredParameters(
  work: IWorkNode,
  { parameters }: IPipelineParameters
): string[] {
  return namesIn(propertiesOf(work).pipeline_parameters)
    .filter(name => !parameters.some(known => known.name === name))
    .map(
      name => `It asks for the parameter ${name}, which the pipeline does not have; add it there.`
    );
}

/** Those of a node's parameters that have a value, as JSON texts. */
export function nodeParameters(
  work: IWorkNode,
  { parameters, required }: IPipelineParameters,
  values: Record<string, string>
): Record<string, string> {
  const asked = namesIn(propertiesOf(work).pipeline_parameters);
  const given = parameters
    .filter(({ name }) => asked.includes(name))
    .map(({ name, default: initial }) => [
      name,
      Object.hasOwn(values, name) ? values[name] : initial
    ]);
  const [lacking] = given.find(([name, value]) => value === UNSET && required.has(name)) ?? [];
  if (lacking) {
    throw new SlipwayError(
      'invalid',
      `The node "${work.name}" needs the parameter ${lacking}, which has no default; give it a value under Parameters, or pass --param ${lacking}=VALUE.`
    );
  }
  return Object.fromEntries(given.filter(([, value]) => value !== UNSET));
}
