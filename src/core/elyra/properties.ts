import * as z from 'zod';
import type { Compute } from '../../contract/notebook';
import { ForeignSettings } from '../plan/settings';

type Properties = Record<string, unknown>;
type Fields = Partial<Record<keyof Compute, unknown>>;

const Text = z.preprocess(
  value => value ?? '',
  z.union([z.string(), z.number(), z.boolean()]).transform(String)
);
const Pair = z.object({ key: Text, value: Text });

/** An entry of a list: an object since version 8, and before that `KEY=VALUE`. */
function entry<S extends z.ZodType>(
  schema: S,
  fromText: (key: string, value: string) => object,
  toFields: (item: z.output<S>) => Fields
) {
  return (saved: unknown): Fields | undefined => {
    const [key, ...rest] = typeof saved === 'string' ? saved.split('=') : [];
    const parsed = schema.safeParse(
      key === undefined ? saved : fromText(key.trim(), rest.join('=').trim())
    );
    return parsed.success ? toFields(parsed.data) : undefined;
  };
}

const pairsIn = (field: 'labels' | 'annotations') =>
  entry(
    Pair,
    (key, value) => ({ key, value }),
    ({ key, value }) => ({ [field]: [{ name: key, value }] })
  );

const LISTS = {
  env_vars: entry(
    z.object({ env_var: Text, value: Text }),
    (env_var, value) => ({ env_var, value }),
    // The editor lists the variables that it finds in the code, and one left empty is not set.
    ({ env_var: name, value }) => (value ? { env: [{ name, value }] } : {})
  ),
  kubernetes_secrets: entry(
    z.object({ env_var: Text, name: Text, key: Text }),
    (env_var, value) => ({ env_var, name: value.split(':')[0], key: value.split(':')[1] }),
    ({ env_var, name, key }) => ({ secrets: [{ name, key, variable: env_var }] })
  ),
  mounted_volumes: entry(
    z.object({ path: Text, pvc_name: Text, sub_path: Text, read_only: Text }),
    (path, pvc_name) => ({ path, pvc_name }),
    ({ path, pvc_name, sub_path, read_only }) => ({
      volumes: [
        {
          claim: pvc_name,
          path: `/${path.trim().replace(/^\/+|(?<!\/)\/+$/g, '')}`,
          readOnly: isTrue(read_only),
          ...(sub_path && { subPath: sub_path })
        }
      ]
    })
  ),
  kubernetes_tolerations: entry(
    z.object({ key: Text, operator: Text, value: Text, effect: Text }),
    (_, text) => {
      const [key, operator, value, effect] = text.split(':');
      return { key, operator, value, effect };
    },
    toleration => ({ tolerations: [toleration] })
  ),
  kubernetes_pod_labels: pairsIn('labels'),
  kubernetes_pod_annotations: pairsIn('annotations')
};

/** What a node's properties, or the pipeline's defaults, ask for. `owner` names either. */
export function readProperties(properties: Properties, owner: string): ForeignSettings {
  const settings = new ForeignSettings();
  const add = (key: string, fields: Fields) => settings.add(`The ${key} of ${owner}`, fields);
  const { runtime_image, gpu, gpu_vendor, kubernetes_shared_mem_size, disable_node_caching } =
    properties;

  add('runtime_image', { image: runtime_image ?? '' });
  for (const [name, unit] of [
    ['cpu', ''],
    ['memory', 'G']
  ]) {
    const [request, limit] = [name, `${name}_limit`].map(key => amount(properties[key], unit));
    if (request || limit) {
      add(name, { [name]: request, limits: [{ name, value: limit }] });
    }
  }
  if (amount(gpu)) {
    add('gpu', { gpus: amount(gpu), gpuResource: gpu_vendor ?? '' });
  }
  const shared = z.object({ size: z.unknown() }).safeParse(kubernetes_shared_mem_size).data;
  if (amount(shared?.size)) {
    add('kubernetes_shared_mem_size', { sharedMemory: amount(shared?.size, 'G') });
  }
  if (/^(true|false)$/i.test(textOf(disable_node_caching))) {
    settings.reusable = !isTrue(disable_node_caching);
  }
  for (const [key, read] of Object.entries(LISTS)) {
    for (const item of [properties[key]].flat().filter(isFilledIn)) {
      const fields = read(item);
      if (fields) {
        settings.add(`An entry in the ${key} of ${owner}`, fields);
      } else {
        settings.leaveOut(`An entry in the ${key} of ${owner}`);
      }
    }
  }
  return settings;
}

/** A list of file names or patterns, or of parameters' names. */
export function namesIn(saved: unknown): string[] {
  const names = [saved].flat().map(name => textOf(name).trim().replaceAll('\\', '/'));
  return [...new Set(names.filter(Boolean))];
}

export function isTrue(saved: unknown): boolean {
  return /^true$/i.test(textOf(saved));
}

function textOf(saved: unknown): string {
  return Text.safeParse(saved).data ?? '';
}

/** Empty for none. Elyra counts memory in decimal gigabytes. */
function amount(saved: unknown, unit = ''): string {
  const text = (Text.safeParse(saved).data ?? JSON.stringify(saved)).trim();
  return Number(text) === 0 ? '' : /^[\d.]+$/.test(text) ? `${text}${unit}` : text;
}

/** The editor saves a row that was added and never filled in. */
function isFilledIn(item: unknown): boolean {
  return typeof item === 'object' && item !== null
    ? Object.values(item).some(Boolean)
    : textOf(item).trim() !== '';
}
