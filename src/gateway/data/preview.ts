import path from 'node:path';
import type { DataPath, DataPreview } from '../../contract/data';
import type { Step } from '../../contract/plan';
import type { ICollected } from '../bundle/collect';
import { isInstalled, realPathOf } from '../bundle/places';
import { measure } from '../bundle/sizes';
import { expandHome, isInside, portableRelative } from '../io/paths';
import { type IUsedVolume, shownUses } from './mounted';
import type { IDataSurroundings } from './surroundings';

const MOST_SHOWN = 200;
const STATES = ['missing', 'mounted', 'bundled', 'present'];
const DOWNLOADERS = new Set(
  'transformers diffusers datasets huggingface_hub sentence_transformers timm torchvision torchaudio peft trl vllm open_clip'.split(
    ' '
  )
);

/** Null where there is nothing to say beyond the bundle's files. */
export async function previewOf(
  collected: ICollected,
  used: IUsedVolume[],
  around: IDataSurroundings,
  { folder, steps }: { folder: string; steps: Step[] }
): Promise<DataPreview | null> {
  const absent = collected.absent.filter(name => {
    const file = realPathOf(path.resolve(folder, expandHome(name, around.userHome)));
    // Nothing here shows what a volume or a Secret holds that only the steps mount.
    const isUnseen = around.volumes.some(
      volume =>
        (volume.isSecret || (volume.mount && !Object.keys(volume.mount).length)) &&
        isInside(volume.path, file)
    );
    return !isUnseen && !isInstalled(file, folder);
  });
  const named = await Promise.all(
    collected.outside.map(entry => shownOutside(entry, collected, folder))
  );
  const all: DataPath[] = [
    ...used.flatMap(shownUses),
    ...named.flat(),
    ...absent.map(name => ({ name, state: 'missing' as const, why: 'absent' as const }))
  ];
  const paths = [...new Map(all.map(entry => [entry.name, entry])).values()]
    .sort(
      (a, b) => STATES.indexOf(a.state) - STATES.indexOf(b.state) || a.name.localeCompare(b.name)
    )
    .slice(0, MOST_SHOWN);
  const downloader = around.isRemote ? findDownloader(collected) : null;
  const modelCaches = around.isRemote
    ? [...new Set(steps.flatMap(({ compute }) => compute.modelCache || []))]
    : [];
  const offers = used.flatMap(({ offer }) => offer ?? []);
  return paths.length || downloader || modelCaches.length
    ? { paths, offers, downloader, modelCaches }
    : null;
}

async function shownOutside(
  { name, file, way }: ICollected['outside'][number],
  { files }: ICollected,
  folder: string
): Promise<DataPath[]> {
  if (way === 'present') {
    return [{ name, state: 'present' }];
  }
  if (way === 'unchosen') {
    const { bytes, isPartial } = await measure(file);
    return [{ name, state: 'missing', why: 'unchosen', size: { bytes, isPartial } }];
  }
  const inside =
    way === 'bundled'
      ? files.list().filter(one => one.path === file || one.path.startsWith(`${file}/`))
      : [];
  const size = { bytes: inside.reduce((sum, one) => sum + one.size, 0), isPartial: false };
  return inside.length
    ? [{ name, state: 'bundled', size, bundledAs: portableRelative(folder, file) }]
    : [];
}

function findDownloader({ facts }: ICollected): string | null {
  const modules = facts.flatMap(file => file.facts).flatMap(({ imports }) => imports);
  return (
    modules.map(({ module }) => module.split('.')[0]).find(name => DOWNLOADERS.has(name)) ?? null
  );
}
