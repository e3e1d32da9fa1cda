import type { Notebook } from '../../contract/notebook';
import type { Parameter, Step } from '../../contract/plan';
import type { LiveInput, ScheduleInputs } from '../../contract/schedules';
import { targetsOf } from '../burst/steps';
import { isAtOrBelow } from '../paths';
import { textsIn, typedForm } from '../plan/parameters';

/** The lists are kept with the schedule, where there is little room. */
const MOST_LISTED = 20;
const LONGEST_VALUE = 200;
const ADDRESS = /\b([a-z][a-z0-9+]*:\/\/)(?:[^\s"'/]*@)?([^\s"'`?#<>()\\]+)/gi;

export interface IScheduled {
  notebook: Notebook;
  /** With their images settled. */
  steps: Pick<Step, 'cells' | 'compute'>[];
  parameters: Parameter[];
  values: Record<string, string>;
  collected: { files: { name: string; size: number }[]; outside: { name: string; way?: string }[] };
}

/** What every run of a schedule has in common, and what each one finds anew. */
export function scheduleInputs(scheduled: IScheduled): ScheduleInputs {
  const { notebook, steps, parameters, values, collected } = scheduled;
  const all = Object.fromEntries(parameters.map(p => [p.name, values[p.name] ?? p.default]));
  const computes = steps.map(step => step.compute);
  const images = [...new Set(computes.flatMap(({ image }) => image || []))];
  const isPinned = (image: string) => image.includes('@sha256:');
  const volumes = computes.flatMap(({ volumes: claims, serverVolumes = [] }) => [
    ...claims,
    ...serverVolumes.map(({ name, path }) => ({ claim: name, path }))
  ]);
  const secrets = computes.flatMap(compute => compute.secrets);
  const mounts = [...volumes, ...secrets].flatMap(({ path }) => path || []);
  const paths = collected.outside
    .filter(({ way }) => way !== 'bundled')
    .map(({ name }) => name)
    .filter(name => !mounts.some(mount => isAtOrBelow(mount, name)));
  const files = [...collected.files].sort((a, b) => b.size - a.size);
  const code = notebook.cells.flatMap((cell, at) =>
    cell.cell_type === 'code' && !cell.metadata.tags?.includes('skip')
      ? withoutDefaults(cell.source, at, parameters)
      : []
  );
  const live = (kind: LiveInput['kind'], names: string[]) =>
    [...new Set(names)].slice(0, MOST_LISTED).map(name => ({ kind, name }));
  return {
    frozen: {
      steps: steps.length,
      cells: code.filter(source => source.trim()).length,
      files: {
        count: files.length,
        bytes: files.reduce((sum, { size }) => sum + size, 0),
        names: files.slice(0, MOST_LISTED).map(({ name }) => name)
      },
      values: Object.fromEntries(
        Object.entries(all).map(([name, json]) => [name, shortened(typedForm(json))])
      ),
      images: images.filter(isPinned)
    },
    live: [
      ...live(
        'image',
        images.filter(image => !isPinned(image))
      ),
      ...live(
        'volume',
        volumes.map(({ claim, path }) => `${claim} (${path})`)
      ),
      ...live('secret', [...secrets.map(({ name }) => name), ...computes.flatMap(targetsOf)]),
      ...live('url', [...code.map(withoutComments), ...textsIn(all)].flatMap(addressesIn)),
      ...live('path', paths)
    ]
  };
}

function withoutDefaults(source: string, cell: number, parameters: Parameter[]): string {
  const places = parameters.flatMap(p => p.places).filter(place => place.cell === cell);
  const isDefault = (at: number) => places.some(({ start, end }) => at >= start && at < end);
  return places.length ? [...source].filter((_, at) => !isDefault(at)).join('') : source;
}

function withoutComments(source: string): string {
  return source.replace(/("[^"\n]*"|'[^'\n]*')|#.*/g, '$1');
}

/** Without their passwords and queries, which may hold keys. A local file is bundled instead. */
function addressesIn(text: string): string[] {
  return [...text.matchAll(ADDRESS)]
    .filter(([, scheme]) => !/^(file|sqlite|duckdb)\b/i.test(scheme))
    .map(([, scheme, rest]) => shortened(scheme + rest));
}

function shortened(text: string): string {
  return text.length > LONGEST_VALUE ? `${[...text].slice(0, LONGEST_VALUE).join('')}…` : text;
}
