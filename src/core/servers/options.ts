import { parseOrRefuse, SlipwayError } from '../../contract/errors';
import { ServerOptions, type ServerType } from '../../contract/servers';
import { type Fields, fieldsOf, isFields, listIn } from '../fields';
import { parseQuantity } from '../kubernetes/quantity';
import { affinityProblem } from '../plan/affinity';
import { isSet } from '../profiles/gathered';
import { parseText, unreadable } from '../profiles/read';
import { plainTolerations } from '../profiles/tolerations';

/**
 * Reads Slipway's own form or Kubeflow's spawner_ui_config.yaml, as text or parsed. A later source's
 * keys replace an earlier one's. `where` begins a sentence.
 */
export function readServerOptions(sources: { source: unknown; where: string }[]): ServerOptions {
  const read = sources.map(({ source, where }) => {
    const fields = fieldsIn(source, where);
    const explain = (fault: string) => `${where} is not valid (${fault}); correct it.`;
    const fault = faultIn(parseOrRefuse(ServerOptions, fields, explain));
    if (fault) {
      throw new SlipwayError('invalid', explain(fault));
    }
    return fields;
  });
  return ServerOptions.parse(Object.assign({}, ...read));
}

function fieldsIn(source: unknown, where: string): unknown {
  try {
    const value = (typeof source === 'string' ? parseText(source, where)[0] : source) ?? {};
    const { spawnerFormDefaults: form } = fieldsOf(value);
    return isFields(form) ? fromKubeflow(form) : value;
  } catch (error) {
    throw new SlipwayError('invalid', unreadable(where, error));
  }
}

function faultIn(options: ServerOptions): string | undefined {
  for (const key of ['cpu', 'memory', 'gpus', 'volume'] as const) {
    const wrong = Object.entries(options[key]).find(
      ([, text]) => text && parseQuantity(text) === null
    );
    if (wrong) {
      return `${key}.${wrong[0]}: "${wrong[1]}" is not a quantity`;
    }
    const { min, max } = options[key];
    if (min && max && parseQuantity(min)! > parseQuantity(max)!) {
      return `${key}: min is above max`;
    }
  }
  const wrong = options.affinityGroups.find(({ affinity }) => affinityProblem(affinity));
  return wrong && `affinityGroups: ${wrong.name} is not an affinity as a pod's spec has it`;
}

const IMAGE_GROUPS: [key: string, type: ServerType | undefined][] = [
  ['image', 'jupyter'],
  ['imageGroupOne', 'vscode'],
  ['imageGroupTwo', 'rstudio'],
  ['imageGroupThree', undefined]
];

function fromKubeflow(form: Fields): Fields {
  const sized = (value: unknown, readOnly: unknown) =>
    isSet(value) ? { default: value, ...(readOnly === true && { min: value, max: value }) } : {};
  const groups = (entry: unknown, key: string, rest: (option: Fields) => Fields) =>
    listIn(fieldsOf(entry).options)
      .map(fieldsOf)
      .filter(option => option[key] !== 'none')
      .map(option => ({ name: option[key], title: option.displayName, ...rest(option) }));
  const [cpu, memory, gpus, workspace] = [
    form.cpu,
    form.memory,
    form.gpus,
    form.workspaceVolume
  ].map(fieldsOf);
  const { num, vendors } = fieldsOf(gpus.value);
  const size = ['newPvc', 'spec', 'resources', 'requests', 'storage'].reduce(
    (value, key) => fieldsOf(value)[key],
    workspace.value
  );
  return {
    images: IMAGE_GROUPS.flatMap(([key, type]) => {
      const { value, options } = fieldsOf(form[key]);
      return [...new Set([value, ...listIn(options)])]
        .filter(isSet)
        .map(image => ({ image, type }));
    }),
    customImage: form.allowCustomImage !== false,
    cpu: sized(cpu.value, cpu.readOnly),
    memory: sized(memory.value, memory.readOnly),
    gpus: sized(num === 'none' ? 0 : num, gpus.readOnly),
    volume: sized(size, false),
    ...(Array.isArray(vendors) && {
      gpuVendors: vendors
        .map(fieldsOf)
        .map(({ limitsKey, uiName }) => ({ resource: limitsKey, title: uiName }))
    }),
    affinityGroups: groups(form.affinityConfig, 'configKey', ({ affinity }) => ({ affinity })),
    tolerationGroups: groups(form.tolerationGroup, 'groupKey', ({ tolerations }) => ({
      tolerations: plainTolerations(tolerations, [])
    })),
    configurations: listIn(fieldsOf(form.configurations).value)
  };
}
