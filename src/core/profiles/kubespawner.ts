import { type Fields, fieldsOf, isFields } from '../fields';
import { asText, type Gathered, isSet } from './gathered';
import { toSlug } from './profile';
import { plainTolerations } from './tolerations';
import { defaultFirst, type IChoice, variantsOf } from './variants';

const OWN_KEYS = ['display_name', 'kubespawner_override', 'profile_options', 'slug'];
const PROFILE_KEYS = [...OWN_KEYS, 'description', 'default', 'price'];
const SPELLED = {
  name: 'display_name',
  cpu: 'cpu_guarantee',
  cpuLimit: 'cpu_limit',
  memory: 'mem_guarantee',
  memoryLimit: 'mem_limit',
  gpus: 'extra_resource_limits',
  gpuResource: 'extra_resource_limits',
  resources: 'extra_resource_limits',
  nodeSelector: 'node_selector'
};
const AFFINITIES = {
  node_affinity: 'nodeAffinity',
  pod_affinity: 'podAffinity',
  pod_anti_affinity: 'podAntiAffinity'
};
const IMPORTED = [
  ...Object.values(SPELLED),
  ...['extra_resource_guarantees', 'tolerations', 'image', 'image_spec'],
  ...Object.keys(AFFINITIES).flatMap(kind => [`${kind}_required`, `${kind}_preferred`])
];
/** The surer sign comes first: `nvidia.com/gpumem` may stand beside `nvidia.com/gpu`. */
const ACCELERATORS = [/\/(gpu|mig-.+)$/, /gpu|gaudi|tpu|neuron/];

export function isKubeSpawnerProfile(value: unknown): value is Fields {
  return isFields(value) && OWN_KEYS.some(key => key in value);
}

/** What the JupyterHub chart's `singleuser` sets for all profiles, as an override. */
export function helmDefaults(singleuser: Fields): Fields {
  const { cpu, memory, image, extraResource, nodeSelector, extraTolerations } = singleuser;
  const { name, tag } = fieldsOf(image);
  const affinities = Object.entries(AFFINITIES).flatMap(([theirs, ours]) =>
    Object.entries(fieldsOf(singleuser[`extra${ours[0].toUpperCase()}${ours.slice(1)}`])).map(
      ([strength, terms]) => [`${theirs}_${strength}`, terms]
    )
  );
  return {
    cpu_guarantee: fieldsOf(cpu).guarantee,
    cpu_limit: fieldsOf(cpu).limit,
    mem_guarantee: fieldsOf(memory).guarantee,
    mem_limit: fieldsOf(memory).limit,
    image: name && (tag ? `${asText(name)}:${asText(tag)}` : name),
    extra_resource_guarantees: fieldsOf(extraResource).guarantees,
    extra_resource_limits: fieldsOf(extraResource).limits,
    node_selector: nodeSelector,
    tolerations: extraTolerations,
    ...Object.fromEntries(affinities)
  };
}

/** One entry of a `profile_list`, which gives a profile for each combination of its options. */
export function readKubeSpawnerProfile(entry: Fields, defaults: Fields, into: Gathered): void {
  const title = asText(entry.display_name ?? entry.slug ?? '');
  const name = asText(entry.slug ?? '') || toSlug(title).slice(0, 100) || title;
  const wrong = ['kubespawner_override', 'profile_options'].find(
    key => isSet(entry[key]) && !isFields(entry[key])
  );
  if (wrong) {
    return into.spoil(name, wrong, 'It must be a map; correct or remove it.');
  }
  const leftOut = Object.keys(entry).filter(key => !PROFILE_KEYS.includes(key));
  const options = Object.entries(fieldsOf(entry.profile_options)).map(([id, option]) => {
    const { choices, unlisted_choice } = fieldsOf(option);
    if (fieldsOf(unlisted_choice).enabled || !isFields(choices)) {
      leftOut.push(`profile_options.${id}${isFields(choices) ? '.unlisted_choice' : ''}`);
    }
    return choicesOf(fieldsOf(choices));
  });
  for (const { values, ...naming } of variantsOf({ name, title }, options, into)) {
    const override = [fieldsOf(entry.kubespawner_override), ...values].reduce(merged, defaults);
    const { description, price } = entry;
    into.add({ ...naming, description, price, ...toFields(override, leftOut) }, SPELLED);
  }
  into.leaveOut(name, leftOut);
}

function choicesOf(choices: Fields): IChoice<Fields>[] {
  const all = Object.entries(choices).map(([id, choice]) => ({ id, choice: fieldsOf(choice) }));
  return defaultFirst(all, ({ choice }) => choice.default === true).map(({ id, choice }) => ({
    id,
    label: asText(choice.display_name ?? id),
    value: fieldsOf(choice.kubespawner_override)
  }));
}

/** As KubeSpawner applies an override: maps merge deeply, null removes, and lists are replaced. */
function merged(base: Fields, over: Fields): Fields {
  const result = new Map(Object.entries(base));
  for (const [key, value] of Object.entries(over)) {
    if (value === null) {
      result.delete(key);
    } else {
      result.set(key, isFields(value) ? merged(fieldsOf(result.get(key)), value) : value);
    }
  }
  return Object.fromEntries(result);
}

function toFields(override: Fields, leftOut: string[]): Fields {
  leftOut.push(
    ...Object.keys(override).filter(key => !IMPORTED.includes(key) && isSet(override[key]))
  );
  return {
    cpu: cores(override.cpu_guarantee),
    cpuLimit: cores(override.cpu_limit),
    memory: bytes(override.mem_guarantee),
    memoryLimit: bytes(override.mem_limit),
    ...extraResources(override, leftOut),
    nodeSelector: override.node_selector,
    affinity: affinityOf(override),
    tolerations: plainTolerations(listOf(override.tolerations), leftOut),
    image: override.image ?? override.image_spec
  };
}

/** To JupyterHub, zero means unset. */
function cores(amount: unknown): unknown {
  return amount === 0 ? undefined : typeof amount === 'number' ? Number(amount.toFixed(3)) : amount;
}

/** JupyterHub's K, M, G and T are powers of 1024. */
function bytes(amount: unknown): unknown {
  if (typeof amount === 'number') {
    return amount === 0 ? undefined : Math.floor(amount);
  }
  return typeof amount === 'string' && /^[\d.]+[KMGT]$/.test(amount.trim())
    ? `${amount.trim()}i`
    : amount;
}

function extraResources(override: Fields, leftOut: string[]): Fields {
  const { extra_resource_guarantees: guarantees, extra_resource_limits: limits } = override;
  if (isSet(limits) && !isFields(limits)) {
    return { resources: limits };
  }
  // Kubernetes wants a device's request and limit to be equal. Other requests have no field here.
  const requested = Object.entries(fieldsOf(guarantees));
  const devices = requested.filter(([name]) => name.includes('/'));
  leftOut.push(
    ...requested
      .filter(([name, amount]) => !name.includes('/') && amount !== fieldsOf(limits)[name])
      .map(([name]) => `extra_resource_guarantees.${name}`)
  );
  const all = Object.entries({ ...Object.fromEntries(devices), ...fieldsOf(limits) }).filter(
    ([, amount]) => asText(amount) !== '0'
  );
  const [gpu] = ACCELERATORS.flatMap(sign => all.filter(([name]) => sign.test(name)));
  return {
    gpuResource: gpu?.[0],
    gpus: gpu?.[1],
    resources: Object.fromEntries(all.filter(resource => resource !== gpu))
  };
}

function affinityOf(override: Fields): Fields {
  const kinds = Object.entries(AFFINITIES).map(([theirs, ours]) => {
    const [required, preferred] = ['required', 'preferred'].map(strength =>
      camelCased(listOf(override[`${theirs}_${strength}`]))
    );
    const rules = {
      ...(isSet(required) && {
        requiredDuringSchedulingIgnoredDuringExecution:
          ours === 'nodeAffinity' ? { nodeSelectorTerms: required } : required
      }),
      ...(isSet(preferred) && { preferredDuringSchedulingIgnoredDuringExecution: preferred })
    };
    return [ours, rules] as const;
  });
  return Object.fromEntries(kinds.filter(([, rules]) => isSet(rules)));
}

/** KubeSpawner takes a map for a list too, in the order of its keys. */
function listOf(value: unknown): unknown {
  return isFields(value)
    ? Object.keys(value)
        .sort()
        .map(key => value[key])
    : value;
}

/** It also takes the Python client's spelling of Kubernetes' fields. */
function camelCased(value: unknown): unknown {
  if (!isFields(value)) {
    return Array.isArray(value) ? value.map(camelCased) : value;
  }
  return Object.fromEntries(
    Object.entries(value).map(([written, inner]) => {
      const key = written.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
      return [key, key === 'matchLabels' ? inner : camelCased(inner)];
    })
  );
}
