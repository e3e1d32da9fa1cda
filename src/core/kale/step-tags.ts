import { ForeignSettings } from '../plan/settings';

const SETTING = /^(limit|image|secret|label|annotation|cache|report):(.*)$/s;

/** Those of a cell's tags that say how its step runs. Kale's editor leaves empty ones behind. */
export function settingTags(tags: string[] = []): string[] {
  return tags.filter(tag => SETTING.exec(tag)?.[2].trim());
}

/** `place` ends a phrase that begins "The tag X". */
export function readSettingTags(
  tags: string[],
  place: string,
  settings = new ForeignSettings()
): ForeignSettings {
  for (const tag of tags) {
    const what = `The tag ${tag} ${place}`;
    const [, kind, text = ''] = SETTING.exec(tag) ?? [];
    const [name, ...rest] = text.split(':');
    const value = rest.join(':');
    if (kind === 'image') {
      settings.add(what, { image: text });
    } else if (kind === 'limit' && value) {
      settings.add(what, limit(name.trim(), value.trim(), settings));
    } else if (kind === 'label' || kind === 'annotation') {
      settings.add(what, { [`${kind}s`]: [{ name, value }] });
    } else if (kind === 'secret' && rest.length === 2 && rest.every(Boolean)) {
      settings.add(what, { secrets: [{ name, key: rest[0], variable: rest[1] }] });
    } else if (kind === 'cache' && /^(en|dis)abled$/.test(text)) {
      settings.reusable = text === 'enabled';
    } else if (tag === 'report:enabled') {
      settings.leaveOut(what, "In place of Kale's report, each run has its executed notebook.");
    } else if (tag !== 'report:disabled') {
      settings.leaveOut(what);
    }
  }
  return settings;
}

/** Kubernetes requests as much as a limit that stands alone, just as our own fields do. */
function limit(name: string, value: string, { compute }: ForeignSettings) {
  if (name === 'cpu' || name === 'memory') {
    return { [name]: value };
  }
  const isFirstGpu = name.endsWith('/gpu') && ['', name].includes(compute.gpuResource);
  return isFirstGpu ? { gpus: value, gpuResource: name } : { limits: [{ name, value }] };
}
