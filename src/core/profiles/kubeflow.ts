import { type Fields, fieldsOf, isFields, listIn } from '../fields';
import { counted } from '../format';
import { parseQuantity } from '../kubernetes/quantity';
import { asText, type Gathered, isSet } from './gathered';
import { plainTolerations } from './tolerations';
import { defaultFirst, type IChoice, variantsOf } from './variants';

const NAMING = { name: 'kubeflow', title: 'Kubeflow' };
const SPELLED = {
  cpu: 'cpu.value',
  cpuLimit: 'cpu.limitFactor',
  memory: 'memory.value',
  memoryLimit: 'memory.limitFactor',
  gpus: 'gpus.value.num',
  gpuResource: 'gpus.value.vendors',
  image: 'image.value',
  affinity: 'affinityConfig',
  tolerations: 'tolerationGroup'
};
/** Every pod of ours has shared memory, and the last three only shape Kubeflow's own form. */
const COVERED = [
  ...['cpu', 'memory', 'gpus', 'image', 'affinityConfig', 'tolerationGroup', 'shm'],
  ...['allowCustomImage', 'hideRegistry', 'hideTag']
];
const NONE: IChoice<Fields> = { id: 'none', label: 'none', value: {} };

/** The `spawnerFormDefaults` of Kubeflow's notebook form: its defaults, and each of its choices. */
export function readKubeflowForm(form: Fields, into: Gathered): void {
  const [cpu, memory, image] = [form.cpu, form.memory, form.image ?? form.jupyterImage].map(
    entry => (isFields(entry) ? entry : { value: entry })
  );
  const leftOut = Object.keys(form).filter(
    key => !COVERED.includes(key) && isSet(isFields(form[key]) ? form[key].value : form[key])
  );
  const otherImages = listIn(image.options).filter(option => option !== image.value);
  if (otherImages.length) {
    leftOut.unshift(`the ${counted(otherImages.length, 'other image')} of image.options`);
  }
  const base = {
    cpu: cpu.value,
    cpuLimit: limitOf(cpu, cores => Number(cores.toFixed(3))),
    memory: memory.value,
    memoryLimit: limitOf(memory, bytes => `${Math.ceil(bytes / 2 ** 20)}Mi`),
    image: image.value
  };
  const options = [
    gpuChoices(fieldsOf(form.gpus)),
    groupChoices(fieldsOf(form.tolerationGroup), 'groupKey', ({ tolerations }) => ({
      tolerations: plainTolerations(tolerations, leftOut)
    })),
    groupChoices(fieldsOf(form.affinityConfig), 'configKey', ({ affinity }) => ({ affinity }))
  ];
  for (const { values, ...naming } of variantsOf(NAMING, options, into)) {
    into.add(Object.assign({ ...naming, ...base }, ...values), SPELLED);
  }
  into.leaveOut(NAMING.name, leftOut);
}

/** A factor that is no number is passed on as the limit, where it is refused by name. */
function limitOf({ value, limitFactor }: Fields, spell: (amount: number) => unknown): unknown {
  const request = parseQuantity(asText(value));
  if (!isSet(limitFactor) || limitFactor === 'none' || request === null) {
    return undefined;
  }
  const factor = Number(asText(limitFactor));
  return factor === 1 ? value : factor > 0 ? spell(request * factor) : limitFactor;
}

function gpuChoices({ value, readOnly }: Fields): IChoice<Fields>[] {
  const { num, vendor, vendors } = fieldsOf(value);
  const hasDefault = isSet(num) && !['none', '0'].includes(asText(num)) && isSet(vendor);
  const gpus = hasDefault ? num : 1;
  const offered = listIn(vendors).map(fieldsOf);
  const isListed = offered.some(({ limitsKey }) => limitsKey === vendor);
  const choices = [...offered, ...(hasDefault && !isListed ? [{ limitsKey: vendor }] : [])].map(
    ({ limitsKey, uiName = limitsKey }: Fields) => ({
      id: asText(uiName),
      label: asText(uiName),
      value: { gpus, gpuResource: limitsKey }
    })
  );
  const all = defaultFirst(
    [{ id: 'cpu', label: 'no GPU', value: {} as Fields }, ...choices],
    choice => hasDefault && choice.value.gpuResource === vendor
  );
  return readOnly === true ? all.slice(0, 1) : all;
}

function groupChoices(
  { value, options, readOnly }: Fields,
  key: string,
  fields: (option: Fields) => Fields
): IChoice<Fields>[] {
  const choices = listIn(options)
    .map(fieldsOf)
    .map(option => ({
      id: asText(option[key]),
      label: asText(option.displayName ?? option[key]),
      value: fields(option)
    }));
  const hasNone = choices.some(({ id }) => id === NONE.id);
  const all = defaultFirst(
    hasNone ? defaultFirst(choices, ({ id }) => id === NONE.id) : [NONE, ...choices],
    ({ id }) => id === value
  );
  return readOnly === true ? all.slice(0, 1) : all;
}
