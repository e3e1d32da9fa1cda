import type { DataPath, DataPreview } from '../../contract/data';
import type { Warning } from '../../contract/outline';
import { describeOffer } from '../../core/data/copies';
import { listed } from '../../core/format';
import type { ICollected } from '../bundle/collect';
import { isAbsolute, realPathOf } from '../bundle/places';
import { isInside } from '../io/paths';

const CHOOSE = 'tick it under Files in the Pipeline panel, or pass --include';

function about(names: string[], say: (list: string) => string): Warning[] {
  return names.length ? [{ message: say(listed(names)) }] : [];
}

/** For a run that leaves this machine, credentials are offered as a Secret instead. */
export function heldWarnings(held: ICollected['held'], isRemote: boolean): Warning[] {
  const named = (reason: string) =>
    held.filter(file => file.reason === reason).map(file => file.name);
  return [
    ...about(
      isRemote ? [] : named('secret'),
      list => `Held back as credentials: ${list}. To send one, ${CHOOSE}.`
    ),
    ...about(
      named('ignored'),
      list => `Held back by ignore rules: ${list}. To send one, ${CHOOSE}.`
    )
  ];
}

/** A relative path that is absent is only listed: it is too often one that the code downloads. */
export function dataWarnings({ paths, offers }: DataPreview): Warning[] {
  const missing = (why: DataPath['why']) => paths.filter(entry => entry.why === why);
  const names = (entries: DataPath[]) => entries.map(({ name }) => name);
  const isOffered = ({ volume }: DataPath) => offers.some(offer => offer.volume === volume);
  return [
    ...about(
      names(missing('absent')).filter(isAbsolute),
      list =>
        `Read by the code, but not found here: ${list}. Correct the path, unless the image or the code provides it.`
    ),
    ...about(
      names(missing('unchosen')),
      list => `Too much to bundle unasked: ${list}. To send one, ${CHOOSE}.`
    ),
    ...about(
      names(missing('unmountable').filter(entry => !isOffered(entry))),
      list =>
        `On a volume that cannot be mounted where it runs: ${list}. What it writes there is kept among the run's files instead.`
    ),
    ...offers.flatMap(offer => (offer.why === 'one-node' ? [] : { message: describeOffer(offer) }))
  ];
}

/** A single mounted file is linked into the working folder, but a listing of the whole cannot be. */
export function unseenWrites({ mounted, facts }: ICollected, folder: string): Warning[] {
  const listings = mounted.filter(
    ({ role, real }) => role === 'input' && isInside(real, realPathOf(folder))
  );
  const writesBeside =
    listings.length > 0 &&
    facts.some(file =>
      file.facts.some(({ paths }) => paths.some(p => p.use === 'written' && !isAbsolute(p.text)))
    );
  return about(
    writesBeside ? listings.map(({ name }) => name) : [],
    list =>
      `The code looks into ${list} on the volume, where it will not find what it writes by a relative path. Spell both relative, or both absolute.`
  );
}

/** For a run that bursts: another cluster may have another kind of processor. */
export function compiledWarnings(files: ICollected['files']): Warning[] {
  const names = files
    .list()
    .map(({ name }) => name)
    .filter(name => /\.(so(\.\d+)*|dylib|pyd)$/.test(name));
  return about(
    names,
    list =>
      `Compiled for this machine, and perhaps not for a burst target: ${list}. If it has another processor, install them in its image instead.`
  );
}
