export const OWN_CGROUPS = '/proc/self/cgroup';
export const MOUNTS = '/proc/self/mountinfo';

/** Texts by path. A file that cannot be read is left out. */
export type Files = ReadonlyMap<string, string>;

/** Null where it is not known, or where there is no limit. */
export interface ICgroup {
  /** All the CPU time that it has had. */
  cpuSeconds: number | null;
  /** The working set in bytes. */
  memory: number | null;
  cpuLimit: number | null;
  memoryLimit: number | null;
}

type Controller = 'cpu' | 'cpuacct' | 'cpuset' | 'memory';

interface IHierarchy {
  version: 1 | 2;
  /** The process's own cgroup, then each ancestor that is mounted. */
  folders: string[];
}

/** Only the machine's root cgroup has the first in v1, and only it lacks the second in v2. */
const [ROOT_ONLY, NEVER_ROOT] = ['release_agent', 'cgroup.events'];
const FILES: Record<Controller, Record<1 | 2, string[]>> = {
  cpuacct: { 1: ['cpuacct.usage', ROOT_ONLY], 2: ['cpu.stat', NEVER_ROOT] },
  cpu: { 1: ['cpu.cfs_quota_us', 'cpu.cfs_period_us'], 2: ['cpu.max'] },
  cpuset: { 1: ['cpuset.effective_cpus'], 2: ['cpuset.cpus.effective'] },
  memory: {
    1: ['memory.usage_in_bytes', 'memory.stat', 'memory.limit_in_bytes', ROOT_ONLY],
    2: ['memory.current', 'memory.stat', 'memory.max', NEVER_ROOT]
  }
};

/** The files that `readCgroup` looks at, given `OWN_CGROUPS` and `MOUNTS`. */
export function cgroupFiles(files: Files): string[] {
  const paths = (Object.keys(FILES) as Controller[]).flatMap(controller => {
    const { version, folders } = locate(files, controller);
    return folders.flatMap(folder => FILES[controller][version].map(name => `${folder}/${name}`));
  });
  return [...new Set(paths)];
}

export function readCgroup(files: Files): ICgroup {
  return {
    cpuSeconds: cpuSeconds(files),
    memory: workingSet(files),
    cpuLimit: least([...cpuQuotas(files), ...cpuSets(files)]),
    memoryLimit: least(memoryLimits(files))
  };
}

function cpuSeconds(files: Files): number | null {
  const { version, read } = own(files, 'cpuacct');
  return version === 1
    ? ratio(count(read('cpuacct.usage')), 1e9)
    : ratio(field(read('cpu.stat'), 'usage_usec'), 1e6);
}

function workingSet(files: Files): number | null {
  const { version, read } = own(files, 'memory');
  const usage = count(read(version === 1 ? 'memory.usage_in_bytes' : 'memory.current'));
  const cache = field(read('memory.stat'), version === 1 ? 'total_inactive_file' : 'inactive_file');
  return usage === null ? null : Math.max(usage - (cache ?? 0), 0);
}

function cpuQuotas(files: Files): (number | null)[] {
  const { version, folders } = locate(files, 'cpu');
  return folders.map(folder => {
    const [quota, period] =
      version === 1
        ? FILES.cpu[1].map(name => files.get(`${folder}/${name}`))
        : (files.get(`${folder}/cpu.max`) ?? '').split(' ');
    return ratio(count(quota), count(period));
  });
}

function cpuSets(files: Files): (number | null)[] {
  const { version, folders } = locate(files, 'cpuset');
  return folders.map(folder => {
    const list = files.get(`${folder}/${FILES.cpuset[version][0]}`)?.trim() ?? '';
    const ranges = list.split(',').map(range => /^(\d{1,6})(?:-(\d{1,6}))?$/.exec(range));
    return ranges.every(range => range !== null)
      ? ranges.reduce((cores, [, first, last = first]) => cores + 1 + +last - +first, 0)
      : null;
  });
}

/** v1 writes "no limit" as a number near 2^63, and also tells of ancestors that are not mounted. */
function memoryLimits(files: Files): (number | null)[] {
  const { version, folders } = locate(files, 'memory');
  return folders
    .flatMap(folder => [
      count(files.get(`${folder}/${version === 1 ? 'memory.limit_in_bytes' : 'memory.max'}`)),
      field(files.get(`${folder}/memory.stat`), 'hierarchical_memory_limit')
    ])
    .filter(Number.isSafeInteger);
}

/** The root cgroup counts the whole machine, so a process in it has no usage of its own. */
function own(files: Files, controller: Controller) {
  const { version, folders } = locate(files, controller);
  const read = (name: string) => (folders.length ? files.get(`${folders[0]}/${name}`) : undefined);
  const isRoot = version === 1 ? read(ROOT_ONLY) !== undefined : read(NEVER_ROOT) === undefined;
  return { version, read: (name: string) => (isRoot ? undefined : read(name)) };
}

/** Where both versions are mounted, a controller belongs to v1 if it is named there. */
function locate(files: Files, controller: Controller): IHierarchy {
  const groups = linesOf(files.get(OWN_CGROUPS)).map(line => {
    const [, controllers, ...path] = line.split(':');
    return { controllers, path: path.join(':') };
  });
  const names = (list: string | undefined) => list?.split(',').includes(controller);
  const older = groups.find(({ controllers }) => names(controllers));
  const group = older ?? groups.find(({ controllers }) => controllers === '');
  const chains = linesOf(files.get(MOUNTS)).map(line => {
    const [mount, system = ''] = line.split(' - ');
    const [, , , root, point] = mount.split(' ').map(unescapeMount);
    const [type, , options] = system.split(' ');
    const isIt = older ? type === 'cgroup' && names(options) : type === 'cgroup2';
    return group && isIt && point ? foldersUp(group.path, root, point) : [];
  });
  return { version: older ? 1 : 2, folders: chains.find(chain => chain.length) ?? [] };
}

const DEEPEST = 64;

/** Without a cgroup namespace, a container has its own cgroup, or a parent, as the mount's root. */
function foldersUp(path: string, root: string, point: string): string[] {
  const [steps, above] = [path, root].map(text => text.split('/').filter(Boolean));
  const below = steps.slice(above.length);
  const isUnderRoot = above.every((step, at) => step === steps[at]) && !below.includes('..');
  if (!isUnderRoot || below.length > DEEPEST) {
    return [];
  }
  const upwards = below.map((_, up) => [point, ...below.slice(0, below.length - up)].join('/'));
  return [...upwards, point];
}

function unescapeMount(text: string): string {
  return text.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(parseInt(octal, 8)));
}

function linesOf(text = ''): string[] {
  return text.split('\n').filter(Boolean);
}

function field(text: string | undefined, name: string): number | null {
  const line = linesOf(text).find(candidate => candidate.startsWith(`${name} `));
  return count(line?.slice(name.length));
}

/** Null for "max", -1 and all else that is not a count. */
function count(text = ''): number | null {
  return /^\d{1,20}$/.test(text.trim()) ? Number(text) : null;
}

function ratio(amount: number | null, unit: number | null): number | null {
  return amount !== null && unit ? amount / unit : null;
}

function least(limits: (number | null)[]): number | null {
  const set = limits.filter((limit): limit is number => limit !== null && limit > 0);
  return set.length ? Math.min(...set) : null;
}
