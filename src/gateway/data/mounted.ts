import type { CopyOffer, DataPath, Size } from '../../contract/data';
import type { Compute } from '../../contract/notebook';
import { hasSecretName } from '../../core/bundle/secrets';
import type { IVolumeUse } from '../bundle/detours';
import { type IMeasure, measure } from '../bundle/sizes';
import { sha256 } from '../io/files';
import { isInside } from '../io/paths';
import { outermost } from './layout';
import type { IServer } from './server';
import { type IDataVolume, mountPathsOf } from './volumes';

/** What the code uses of one volume. */
export interface IUsedVolume {
  volume: IDataVolume;
  uses: (IVolumeUse & { size?: IMeasure })[];
  /** No step can mount it. */
  isOutOfReach: boolean;
  offer: CopyOffer | null;
}

/** `computes` are those of the steps that run in pods. */
export function surveyVolumes(
  all: IVolumeUse[],
  volumes: IDataVolume[],
  server: IServer | null,
  computes: Compute[]
): Promise<IUsedVolume[]> {
  const inputs = all.filter(({ role }) => role === 'input');
  // A folder that is read whole has the volumes that are mounted in it.
  const nested = volumes
    .filter(
      ({ path, isSecret }) =>
        !isSecret && inputs.some(({ real }) => real !== path && isInside(real, path))
    )
    .map(volume => ({ name: volume.path, real: volume.path, volume, role: 'prefix' as const }));
  const used = [...nested, ...all];
  return Promise.all(
    volumes
      .filter(volume => used.some(use => use.volume === volume))
      .map(async volume => {
        const own = used.filter(use => use.volume === volume);
        const read = outermost(
          own.filter(({ role }) => role === 'input'),
          use => use.real
        );
        const isServers = server?.volumes.includes(volume) ?? false;
        const has = (compute: Compute) =>
          mountPathsOf(compute).includes(volume.path) ||
          (isServers && volume.mount && !compute.burst);
        const isOutOfReach = !computes.some(has);
        const isLeftBehind = computes.some(compute => compute.burst && !has(compute));
        const [sizes, why] = await Promise.all([
          Promise.all(isServers || isLeftBehind ? read.map(({ real }) => measure(real)) : []),
          isOutOfReach
            ? ('unmountable' as const)
            : isLeftBehind
              ? ('burst' as const)
              : read.length > 0 && limitOf(volume, server)
        ]);
        const paths = read.flatMap(({ name, real }) => (hasSecretName(real) ? [] : name));
        return {
          volume,
          uses: own.map(use => ({ ...use, size: sizes[read.indexOf(use)] })),
          isOutOfReach,
          offer: why && paths.length ? { volume: volume.label, why, paths, size: sum(sizes) } : null
        };
      })
  );
}

/** Most claims serve one node, so that is the guess where the claim cannot be read. */
async function limitOf({ claim }: IDataVolume, server: IServer | null) {
  return claim && server ? server.limitOf(claim).catch(() => 'one-node' as const) : null;
}

function sum(sizes: Size[]): Size {
  return {
    bytes: sizes.reduce((total, { bytes }) => total + bytes, 0),
    isPartial: sizes.some(({ isPartial }) => isPartial)
  };
}

/** Null where there is too much to tell whether it changed. */
export function stampOf(used: IUsedVolume[]): string | null | undefined {
  const sizes = used.flatMap(({ uses }) => uses.flatMap(({ size }) => size ?? []));
  if (sizes.length === 0) {
    return undefined;
  }
  return sum(sizes).isPartial ? null : sha256(JSON.stringify(sizes));
}

export function shownUses({ volume, uses, isOutOfReach }: IUsedVolume): DataPath[] {
  const telling = uses.filter(
    use =>
      use.role !== 'prefix' || !uses.some(other => other !== use && isInside(use.real, other.real))
  );
  return telling.map(({ name, size }) => ({
    name,
    volume: volume.label,
    ...(size && { size: sum([size]) }),
    ...(isOutOfReach ? { state: 'missing', why: 'unmountable' } : { state: 'mounted' })
  }));
}
