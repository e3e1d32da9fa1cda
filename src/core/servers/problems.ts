import type { Compute } from '../../contract/notebook';
import type { Profile } from '../../contract/profiles';
import type {
  ServerChoices,
  ServerOptions,
  ServerRequest,
  ServerVolume
} from '../../contract/servers';
import type { Volume } from '../../contract/volumes';
import { onlySet } from '../fields';
import { listed } from '../format';
import { parseQuantity } from '../kubernetes/quantity';
import { nameProblem } from '../managed/names';
import { computeProblems, mountProblem } from '../plan/compute';
import { volumeProblems } from '../volumes/claim';
import { describeUsers } from '../volumes/users';
import { computeOfServer, isCreated, LONGEST_NAME, volumesOf } from './request';

type Choices = Omit<ServerChoices, 'draft' | 'storageClasses'>;
type Problems<Fields> = Partial<Record<keyof Fields, string>>;

export interface IServerProblems {
  fields: Problems<ServerRequest>;
  /** In the order of `volumesOf`. */
  volumes: Problems<ServerVolume>[];
}

/** What is wrong with each field, so that the form and the gateway refuse alike. */
export function serverProblems(
  request: ServerRequest,
  choices: Choices,
  { profile, clonedImage }: { profile?: Profile; clonedImage?: string } = {}
): IServerProblems {
  const { options } = choices;
  const { name, image, gpus, gpuVendor } = request;
  const compute = computeOfServer(request, options, profile);
  const own = computeProblems(compute);
  const sizes = {
    cpu: own.cpu ?? sizeFault('CPU', compute.cpu, options.cpu),
    cpuLimit: !own.cpu && limitFault(compute, 'cpu', 'The CPU limit', options.cpu),
    memory: own.memory ?? sizeFault('Memory', compute.memory, options.memory),
    memoryLimit: !own.memory && limitFault(compute, 'memory', 'The memory limit', options.memory)
  };
  const isListed = options.images.some(one => one.image === image) || image === clonedImage;
  const fields = {
    name:
      nameProblem(name, LONGEST_NAME) ??
      (choices.servers.includes(name) &&
        `There is a server "${name}" already; choose another name.`),
    image: !image
      ? 'Image is empty; choose one.'
      : (own.image ??
        (!options.customImage &&
          !isListed &&
          `Image "${image}" is not in the admin's list; choose one that is.`)),
    ...(request.profile
      ? {
          profile: profile
            ? Object.values(sizes).find(Boolean)
            : `There is no profile "${request.profile}"; choose another.`
        }
      : sizes),
    gpus: own.gpus ?? outOfBounds('GPUs', compute.gpus || '0', options.gpus),
    gpuVendor:
      Number(gpus) > 0 &&
      (gpuVendor ? own.gpuResource : 'GPUs need a vendor; choose one, or set GPUs to 0.'),
    affinityGroup: unknown('affinity group', request.affinityGroup, options.affinityGroups),
    tolerationGroup:
      unknown('toleration group', request.tolerationGroup, options.tolerationGroups) ??
      own.tolerations,
    configurations: request.configurations
      .map(one => unknown('configuration', one, choices.configurations))
      .find(Boolean)
  };
  const volumes = volumesOf(request);
  // A default name is made of the server's, whose fault is told once.
  const typed = [request.workspace ?? [], request.dataVolumes].flat();
  return {
    fields: onlySet(fields),
    volumes: volumes.map((volume, at) =>
      onlySet({
        ...problemsOfVolume(volume, volumes.slice(0, at), request, choices),
        ...(fields.name && isCreated(volume) && !typed[at].name && { name: undefined }),
        path:
          mountProblem(
            volume.path,
            volumes.slice(0, at + 1).map(({ path }) => path)
          ) ??
          (request.sharedMemory &&
            volume.path === '/dev/shm' &&
            'Shared memory is mounted at /dev/shm; choose another path.')
      })
    )
  };
}

export function firstProblem({ fields, volumes }: IServerProblems): string | undefined {
  return [fields, ...volumes].flatMap(problems => Object.values(problems)).at(0);
}

/** Why a new server cannot have it. `mover` is the server that gives it up. */
export function volumeObstacle(volume: Volume, mover?: string): string | null {
  const others = volume.users.filter(({ kind, name }) => kind !== 'notebook' || name !== mover);
  if (volume.phase === 'deleting' || volume.phase === 'failed') {
    return `The volume "${volume.name}" is ${volume.phase === 'failed' ? 'lost' : 'being deleted'}; choose another.`;
  }
  return !volume.isShareable && others.length
    ? `The volume "${volume.name}" is ${volume.accessModes[0]}, and ${describeUsers(others)} uses it; choose another.`
    : null;
}

function problemsOfVolume(
  volume: ServerVolume,
  earlier: ServerVolume[],
  { cloneOf }: ServerRequest,
  { volumes, options }: Choices
): Problems<ServerVolume> {
  const { name, size, source, from } = volume;
  if (!isCreated(volume)) {
    const found = volumes.find(one => one.name === name);
    const problem = found
      ? volumeObstacle(found, source === 'move' ? cloneOf : undefined)
      : name
        ? `The namespace has no volume "${name}"; choose another.`
        : 'No volume is chosen; choose one, or a new one.';
    return { name: problem ?? undefined };
  }
  const taken = [...volumes, ...earlier].map(one => one.name);
  const own = volumeProblems(volume, taken);
  const original = volumes.find(one => one.name === from);
  const bounds = source === 'copy' && original ? { min: original.size, max: '' } : options.volume;
  return {
    ...own,
    size: own.size ?? outOfBounds('Size', size, bounds),
    source:
      source === 'copy' && !original?.isCopyable
        ? `The storage of the volume "${from ?? ''}" makes no copies; choose a new volume.`
        : undefined
  };
}

type Bounds = Pick<ServerOptions['cpu'], 'min' | 'max'>;

function sizeFault(label: string, text: string, bounds: Bounds): string | undefined {
  return text ? outOfBounds(label, text, bounds) : `${label} is empty; say how much it needs.`;
}

function limitFault(compute: Compute, resource: string, label: string, { max }: Bounds) {
  const limit = compute.limits?.find(({ name }) => name === resource);
  return (
    limit &&
    (computeProblems({ ...compute, limits: [limit] }).limits ??
      (limit.value && outOfBounds(label, limit.value, { min: '', max })))
  );
}

function outOfBounds(label: string, text: string, { min, max }: Bounds): string | undefined {
  const amount = parseQuantity(text)!;
  if (min && amount < parseQuantity(min)!) {
    return `${label} ${text} is too little; ask for at least ${min}.`;
  }
  return max && amount > parseQuantity(max)!
    ? `${label} ${text} is more than the admin allows; ask for at most ${max}.`
    : undefined;
}

function unknown(noun: string, name: string, known: { name: string }[]): string | undefined {
  const names = known.map(one => one.name);
  return name && !names.includes(name)
    ? `There is no ${noun} "${name}"; ${names.length ? `choose among ${listed(names, 10)}` : 'choose none'}.`
    : undefined;
}
