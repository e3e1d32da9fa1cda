/** Kale's cell tags, of every era, and papermill's `parameters`. */

export const PARAMETER_TAGS = ['parameters', 'pipeline-parameters', 'injected-parameters'];
/** An untagged cell after one of these belongs with it. */
const SHARED_GROUPS = ['imports', 'functions', 'pipeline-parameters'];
const METRICS = 'pipeline-metrics';

export interface ICellTags {
  /** The names in each of its step tags. The oldest tags list several. */
  steps: string[][];
  prev: string[];
  skip: boolean;
  isParameters: boolean;
  group: 'shared' | 'metrics' | null;
}

export function readTags(tags: string[] = []): ICellTags {
  const lists = (pattern: RegExp) =>
    tags.map(tag => namesIn(pattern.exec(tag)?.[1] ?? '')).filter(names => names.length);
  const isShared = tags.some(tag => SHARED_GROUPS.includes(tag));
  const group = isShared ? 'shared' : tags.includes(METRICS) ? 'metrics' : null;
  const steps = group ? [] : lists(/^(?:step|block):(.*)$/s);
  return {
    steps: [...new Map(steps.map(names => [names.join(';'), names])).values()],
    prev: lists(/^prev:(.*)$/s).flat(),
    skip: tags.includes('skip'),
    isParameters: tags.some(tag => PARAMETER_TAGS.includes(tag)),
    group
  };
}

function namesIn(text: string): string[] {
  return text
    .split(';')
    .map(name => name.trim())
    .filter(Boolean);
}

/** A name that Kale accepts too, made from any text, and not yet in `taken`. */
export function toStepName(text: string, taken: ReadonlySet<string>): string {
  const words = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '_')
    .replace(/^[\d_]+/, '')
    .slice(0, 40)
    .replace(/_$/, '');
  let name = words || `step_${taken.size + 1}`;
  for (let copy = 2; taken.has(name); copy += 1) {
    name = `${words || 'step'}_${copy}`;
  }
  return name;
}
