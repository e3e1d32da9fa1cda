import type { V1Pod } from '@kubernetes/client-node';
import type { VolumeUser } from '../../contract/volumes';
import { listed } from '../format';
import { claimsOf, hasEnded } from '../kubernetes/objects';
import { type Find, ownerOf } from '../resources/owners';
import { isStopped, type NotebookObject, SERVER } from '../servers/kind';
import { TENSORBOARD, type Tensorboard } from '../tensorboards/kind';

/** All that mounts claims, or will. */
export interface IMounters {
  pods: V1Pod[];
  servers: NotebookObject[];
  tensorboards: Tensorboard[];
  /** Further objects that have no pod now, with the claims that they name. */
  others?: { title: string; name: string; claims: string[] }[];
  find?: Find;
}

/** In any kind's spec: as a pod's volume, or as a `pvc://` address. */
export function claimsNamedIn(spec: object | undefined): string[] {
  const named = JSON.stringify(spec ?? {}).matchAll(/"(?:claimName":"|pvc:\/\/)([a-z0-9.-]+)/g);
  return [...named].map(([, claim]) => claim);
}

/** By claim. A pod that has ended holds nothing. */
export function usersOfClaims(mounters: IMounters): Map<string, VolumeUser[]> {
  const { pods, servers, tensorboards, others = [], find = () => undefined } = mounters;
  const users = new Map<string, VolumeUser[]>();
  const add = (claims: string[], user: VolumeUser) => {
    for (const claim of claims) {
      const known = users.get(claim) ?? [];
      if (!known.some(({ title, name }) => title === user.title && name === user.name)) {
        users.set(claim, [...known, user]);
      }
    }
  };
  for (const pod of pods.filter(one => !hasEnded(one))) {
    const app = pod.metadata?.labels?.app ?? '';
    const owner = TENSORBOARD.hasPod(app, pod)
      ? { kind: 'other' as const, title: TENSORBOARD.title, name: app }
      : ownerOf('Pod', pod, find);
    add(claimsOf(pod.spec), { ...owner, isActive: true });
  }
  const idle = (title: string, name = ''): VolumeUser => ({
    kind: title === SERVER.title ? 'notebook' : 'other',
    title,
    name,
    isActive: false
  });
  servers.forEach(({ metadata, spec }) =>
    add(claimsOf(spec?.template?.spec), {
      ...idle(SERVER.title, metadata?.name),
      isActive: !isStopped({ metadata })
    })
  );
  tensorboards.forEach(({ metadata, spec }) =>
    add(claimsNamedIn(spec), idle(TENSORBOARD.title, metadata?.name))
  );
  others.forEach(({ title, name, claims }) => add(claims, idle(title, name)));
  return users;
}

const NOUNS: Record<string, string | undefined> = {
  Notebook: 'server',
  Tensorboard: 'TensorBoard',
  InferenceService: 'served model',
  Pod: 'pod',
  Run: 'run'
};

export function describeUsers(users: VolumeUser[]): string {
  return listed(
    users.map(({ title, name, isActive }) => {
      const state = !isActive && title === SERVER.title ? 'stopped ' : '';
      return `the ${state}${NOUNS[title] ?? title} ${name}`;
    })
  );
}
