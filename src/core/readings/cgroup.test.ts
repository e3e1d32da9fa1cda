import { expect, test } from 'vitest';
import { fc } from '../../../tests/support/properties';
import { cgroupFiles, MOUNTS, OWN_CGROUPS, readCgroup } from './cgroup';

const GIB = 2 ** 30;
const TOP = '/sys/fs/cgroup';
const UNKNOWN = { cpuSeconds: null, memory: null, cpuLimit: null, memoryLimit: null };
const V1_NO_LIMIT = '9223372036854771712';

const v2Mount = (root = '/', point = TOP) =>
  `30 24 0:26 ${root} ${point} rw,nosuid shared:4 - cgroup2 cgroup2 rw,nsdelegate\n`;
const v1Mounts = (root: string) =>
  ['cpu,cpuacct', 'cpuset', 'memory']
    .map(names => `31 24 0:27 ${root} ${TOP}/${names} ro - cgroup cgroup rw,${names}\n`)
    .join('');

/** It sees only the files that it asks for, as on a real system. */
function read(own: string, mounts: string, folders: Record<string, Record<string, unknown>>) {
  const places = new Map([
    [OWN_CGROUPS, own],
    [MOUNTS, `22 1 8:1 / / rw - ext4 /dev/sda1 rw\n${mounts}`]
  ]);
  const asked = cgroupFiles(places);
  const files = Object.entries(folders)
    .flatMap(([folder, texts]) =>
      Object.entries(texts).map(([name, text]) => [`${folder}/${name}`, `${text}\n`] as const)
    )
    .filter(([path]) => asked.includes(path));
  return readCgroup(new Map([...places, ...files]));
}

const V2_USE = {
  'cgroup.events': 'populated 1',
  'cpu.stat': 'usage_usec 2500000\nuser_usec 2000000',
  'memory.current': 3 * GIB,
  'memory.stat': `anon 1\nactive_file 5\ninactive_file ${GIB}`
};
const USED = { cpuSeconds: 2.5, memory: 2 * GIB };

test('v2 in a cgroup namespace: the working set, and the limits', () => {
  const limits = { 'cpu.max': '150000 100000', 'memory.max': 4 * GIB };
  expect(read('0::/\n', v2Mount(), { [TOP]: { ...V2_USE, ...limits } })).toEqual({
    ...USED,
    cpuLimit: 1.5,
    memoryLimit: 4 * GIB
  });
});

test('"max" is no limit, and a cpuset is one', () => {
  const open = { ...V2_USE, 'cpu.max': 'max 100000', 'memory.max': 'max' };
  expect(read('0::/\n', v2Mount(), { [TOP]: open })).toEqual({ ...UNKNOWN, ...USED });
  const pinned = { ...open, 'cpuset.cpus.effective': '0-1,4,8-9' };
  expect(read('0::/\n', v2Mount(), { [TOP]: pinned }).cpuLimit).toBe(5);
});

test('the tightest limit of the ancestors counts, with the use of its own cgroup', () => {
  const limit = fc.option(fc.integer({ min: 1, max: 1000 }));
  fc.assert(
    fc.property(fc.array(limit, { minLength: 1, maxLength: 6 }), limits => {
      const path = (depth: number) => '/a:b.slice'.repeat(depth + 1);
      const folders = limits.map((amount, depth) => [
        `/mnt/my cgroups${path(depth)}`,
        {
          ...V2_USE,
          ...(depth < limits.length - 1 && { 'memory.current': 99 * GIB }),
          'cpu.max': `${amount ? amount * 1000 : 'max'} 1000`,
          'memory.max': amount ?? 'max'
        }
      ]);
      const tightest = limits.filter(amount => amount !== null).sort((a, b) => a - b)[0] ?? null;
      const mount = v2Mount('/', '/mnt/my\\040cgroups');
      expect(read(`0::${path(limits.length - 1)}\n`, mount, Object.fromEntries(folders))).toEqual({
        ...USED,
        cpuLimit: tightest,
        memoryLimit: tightest
      });
    })
  );
});

const POD = '/kubepods/pod1/c';
const V1_OWN = `4:memory:${POD}\n3:cpuset:${POD}\n2:cpuacct,cpu:${POD}\n1:name=systemd:/\n`;

function v1Folders(below: string, quota: number, limit: unknown, inherited: unknown = limit) {
  return {
    [`${TOP}/cpu,cpuacct${below}`]: {
      'cpuacct.usage': 2.5e9,
      'cpu.cfs_quota_us': quota,
      'cpu.cfs_period_us': 100000
    },
    [`${TOP}/memory${below}`]: {
      'memory.usage_in_bytes': 3 * GIB,
      'memory.limit_in_bytes': limit,
      'memory.stat': `inactive_file 7\nhierarchical_memory_limit ${inherited}\ntotal_inactive_file ${GIB}`
    }
  };
}

test.each([
  ['mounted at the container', v1Mounts(POD), '', ''],
  ["with the host's mounts", v1Mounts('/'), POD, ''],
  ['beside an unused v2', v2Mount('/', `${TOP}/unified`) + v1Mounts(POD), '', `0::${POD}\n`]
])('v1 %s', (_, mounts, below, unified) => {
  expect(read(unified + V1_OWN, mounts, v1Folders(below, 50000, 4 * GIB))).toEqual({
    ...USED,
    cpuLimit: 0.5,
    memoryLimit: 4 * GIB
  });
});

test("v1's huge number is no limit, unless an ancestor out of sight has one", () => {
  expect(read(V1_OWN, v1Mounts(POD), v1Folders('', -1, V1_NO_LIMIT))).toEqual({
    ...UNKNOWN,
    ...USED
  });
  const inherited = v1Folders('', -1, V1_NO_LIMIT, 8 * GIB);
  expect(read(V1_OWN, v1Mounts(POD), inherited).memoryLimit).toBe(8 * GIB);
});

test("the machine's root cgroup, another's cgroup and no cgroup are not its own use", () => {
  expect(read('0::/\n', v2Mount(), { [TOP]: { 'cpu.stat': 'usage_usec 5' } })).toEqual(UNKNOWN);
  const root = { [`${TOP}/cpu,cpuacct`]: { 'cpuacct.usage': 5, release_agent: '' } };
  expect(read('2:cpu,cpuacct:/\n', v1Mounts('/'), root)).toEqual(UNKNOWN);
  expect(read('0::/../other\n', v2Mount(), { [TOP]: V2_USE })).toEqual(UNKNOWN);
  expect(read(V1_OWN, v1Mounts('/kubepods/pod2'), v1Folders('', 1, 1))).toEqual(UNKNOWN);
  expect(readCgroup(new Map())).toEqual(UNKNOWN);
});

test('whatever the files hold, a figure is unknown or an amount', () => {
  const names = [...Object.keys(V2_USE), 'cpu.max', 'memory.max', 'cpuset.cpus.effective'];
  const word = fc.constantFrom('max', '-1', '0', '7', '9-2', '1e9', 'usage_usec', 'inactive_file');
  const text = fc.oneof(
    fc.string(),
    fc.array(word, { maxLength: 2 }).map(all => all.join(' '))
  );
  fc.assert(
    fc.property(fc.record(Object.fromEntries(names.map(name => [name, text]))), texts => {
      for (const figure of Object.values(read('0::/\n', v2Mount(), { [TOP]: texts }))) {
        expect(figure === null || (Number.isFinite(figure) && figure >= 0)).toBe(true);
      }
    })
  );
});
