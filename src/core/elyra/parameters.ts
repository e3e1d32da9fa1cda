import * as z from 'zod';
import type { ParameterType } from '../../contract/facts';
import type { Parameter } from '../../contract/plan';
import { toJson } from '../plan/parameters';

const TYPES = new Map<string, ParameterType>([
  ['Integer', 'int'],
  ['Float', 'float'],
  ['Bool', 'bool']
]);
/** The JSON text of a parameter that has no value, and so sets no variable. */
export const UNSET = 'null';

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
