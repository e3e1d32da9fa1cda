import { Compute } from '../../contract/notebook';
import type { Profile } from '../../contract/profiles';
import { parseQuantity } from '../kubernetes/quantity';
import { layCompute } from '../plan/layers';

export function toSlug(text: string): string {
  const plain = text.normalize('NFKD').replace(/(?<=[a-z])\p{M}+/giu, '');
  const words = plain.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu);
  return words?.join('-').normalize() ?? '';
}

/** By its name or its title, however they are spaced or capitalised. */
export function findProfile<P extends Profile>(profiles: P[], wanted: string): P | undefined {
  const slug = toSlug(wanted) || null;
  return (
    profiles.find(({ name }) => name === wanted) ??
    profiles.find(({ title }) => title === wanted) ??
    profiles.find(({ name }) => toSlug(name) === slug) ??
    profiles.find(({ title }) => toSlug(title) === slug)
  );
}

export function computeOf(profile: Profile): Compute {
  const { cpuLimit, memoryLimit, gpus, gpuResource, affinity, tolerations, image } = profile;
  // Kubernetes requests as much as the limit of a resource that has no request.
  const [cpu, memory] = [profile.cpu || cpuLimit, profile.memory || memoryLimit];
  const limits = { ...(cpu && { cpu: cpuLimit }), ...(memory && { memory: memoryLimit }) };
  const optional = {
    limits: toPairs({ ...profile.resources, ...limits }),
    nodeSelector: toPairs(profile.nodeSelector),
    affinity,
    tolerations
  };
  const set = Object.entries(optional).filter(([, value]) => Object.keys(value).length);
  return Compute.parse({ cpu, memory, gpus, gpuResource, image, ...Object.fromEntries(set) });
}

/** Fill the fields that are empty. The price holds only for the profile's own size. */
export function withProfile(compute: Compute, profile: Profile): Compute {
  const base = computeOf(profile);
  const laid = layCompute(base, { ...compute, profile: '' });
  const isSameSize = (['cpu', 'memory', 'gpus'] as const).every(
    field => parseQuantity(laid[field] || '0') === parseQuantity(base[field] || '0')
  );
  const price = compute.price ?? (isSameSize ? profile.price : undefined);
  return { ...laid, profile: profile.name, ...(price !== undefined && { price }) };
}

/** As a person would write it: only the fields that are set. */
export function savedForm(profile: Profile): { name: string } {
  const set = Object.entries(profile).filter(
    ([field, value]) =>
      field !== 'source' && (typeof value === 'number' || Object.keys(value ?? '').length > 0)
  );
  return { name: profile.name, ...Object.fromEntries(set) };
}

function toPairs(values: Record<string, string>): Compute['env'] {
  return Object.entries(values).map(([name, value]) => ({ name, value }));
}
