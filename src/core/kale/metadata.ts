import * as z from 'zod';
import type { Notebook } from '../../contract/notebook';
import { listed } from '../format';
import { ForeignSettings } from '../plan/settings';
import { readSettingTags } from './step-tags';

/** Kale 0.2 and 0.3 spell it the second way. */
const KEYS = ['kubeflow_notebook', 'kubeflow_noteobok'];
/** These only name things in Kubeflow Pipelines, or count only together with another setting. */
const WITHOUT_EFFECT = [
  'pipeline_name',
  'pipeline_description',
  'experiment',
  'experiment_name',
  'katib_metadata'
];

const Fields = z.record(z.string(), z.unknown());
const Volume = z.object({
  name: z.string(),
  mount_point: z.string(),
  type: z.string().default('pvc'),
  volume_access_mode: z.unknown().optional(),
  expose_as_env_var: z.unknown().optional(),
  snapshot: z.unknown().optional()
});

export function isKaleNotebook({ metadata }: Notebook): boolean {
  return KEYS.some(key => metadata[key]);
}

/** What Kale's notebook metadata asks for every step. */
export function readKaleSettings({ metadata }: Pick<Notebook, 'metadata'>): ForeignSettings {
  const settings = new ForeignSettings();
  const key = KEYS.find(candidate => metadata[candidate]);
  if (!key) {
    return settings;
  }
  const { data } = Fields.safeParse(metadata[key]);
  if (!data) {
    settings.leaveOut(`Kale's metadata.${key}`);
    return settings;
  }
  const {
    docker_image,
    base_image,
    steps_defaults,
    enable_caching,
    volumes,
    katib_run,
    timeout,
    ...others
  } = data;
  const listIn = (name: string, value: unknown): unknown[] => {
    if (!Array.isArray(value) && isSet(value)) {
      settings.leaveOut(`Kale's ${name}`);
    }
    return Array.isArray(value) ? value : [];
  };

  if (base_image || docker_image) {
    settings.add(`Kale's ${base_image ? 'base' : 'docker'}_image`, {
      image: base_image || docker_image
    });
  }
  if (typeof enable_caching === 'boolean') {
    settings.reusable = enable_caching;
  } else if (isSet(enable_caching)) {
    settings.leaveOut("Kale's enable_caching", 'Write it as true or false.');
  }
  listIn('volumes', volumes).forEach((volume, at) => addVolume(settings, volume, at));
  const defaults = listIn('steps_defaults', steps_defaults);
  const tags = defaults.map(tag => (typeof tag === 'string' ? tag : JSON.stringify(tag)));
  readSettingTags(tags, "in Kale's steps_defaults", settings);
  if (isSet(katib_run)) {
    settings.leaveOut(
      "Kale's Katib experiment",
      'The notebook runs once, with the parameters that you give it.'
    );
  }
  if (isSet(timeout)) {
    settings.leaveOut(
      "Kale's timeout for the whole pipeline",
      'Give the steps timeouts of their own in the Pipeline panel.'
    );
  }
  const unused = Object.keys(others).filter(
    name => !WITHOUT_EFFECT.includes(name) && isSet(others[name])
  );
  if (unused.length) {
    settings.problems.push(`These settings of Kale's are not applied: ${listed(unused, 12)}.`);
  }
  return settings;
}

function addVolume(settings: ForeignSettings, saved: unknown, at: number): void {
  const { data } = Volume.safeParse(saved);
  if (!data) {
    return settings.leaveOut(`Kale's volume number ${at + 1}`);
  }
  const { name, mount_point: path, type } = data;
  const what = `Kale's volume ${name} at ${path}`;
  if (type !== 'pvc') {
    return settings.leaveOut(
      what,
      `Slipway makes no volume of the type "${type}", since the notebook's files come along and pass between steps; for other data, mount an existing claim under Compute.`
    );
  }
  const variable = `KALE_VOLUME_${name.toUpperCase().replace(/\W/g, '_')}`;
  const isMounted = settings.add(what, {
    volumes: [{ claim: name, path, readOnly: data.volume_access_mode === 'rom' }],
    env: data.expose_as_env_var ? [{ name: variable, value: path }] : []
  });
  if (isMounted && data.snapshot) {
    settings.leaveOut(`The snapshot of ${what}`, 'The claim is mounted as it is.');
  }
}

/** Kale's editor saves every field, most of them empty or switched off. */
function isSet(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) {
    return Boolean(value);
  }
  return 'enabled' in value ? Boolean(value.enabled) : Object.keys(value).length > 0;
}
