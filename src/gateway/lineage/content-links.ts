/** Links runs by content: a file that came with one run may be what another made. */

import path from 'node:path';
import type { Item } from '../../contract/artifacts';
import { unlessDamaged } from '../../contract/errors';
import type { BlobRef } from '../../contract/plan';
import { ids } from '../../core/lineage/ids';
import { fileNameOf } from '../../core/lineage/items';
import type { ILinks } from '../../core/lineage/walk';
import { keys, parseCopyIndexEntry } from '../../core/store/layout';
import { memoizeEach } from '../io/memo';
import type { IWork, RecordedStore } from './recorded-store';

const MOST_LISTED = 200;
const MOST_TRIED = 5;
/** Below this, equal content is as likely to be chance, and the names must agree too. */
const DISTINCT_BYTES = 64;
/** An index key's age is known to about a second, by another clock. */
const SLACK_MS = 5000;

type IRead = BlobRef & { name: string };

export class ContentLinks {
  constructor(
    /** Calls the work for each store that answers. */
    private readonly inEach: <T>(work: (runs: RecordedStore) => Promise<T[]>) => Promise<T[]>,
    private readonly find: (id: string) => Promise<Item | null>
  ) {}

  /** The artifact that the user last copied before the read; else the last with that content. */
  async makerOf(file: IRead, reader: Item): Promise<Item | null> {
    const time = reader.time ?? Infinity;
    const copies = (await this.copies(file.sha256)).filter(copy => copy.time <= time);
    for (const { artifact } of copies.slice(0, MOST_TRIED)) {
      const found = await unlessDamaged(this.find(artifact));
      if (found && found.run?.id !== reader.run?.id && mayBe(file, found)) {
        return found;
      }
    }
    const made = (await this.made(file.sha256)).filter(entry => entry.time <= time + SLACK_MS);
    const tried = made.slice(0, MOST_TRIED).map(({ runs, key }) => runs.indexed([{ key }]));
    const found = (await Promise.all(tried))
      .flat()
      .flatMap(work => madeAs(work, file) ?? [])
      .filter(one => one.run!.id !== reader.run?.id && one.time! <= time);
    return found.sort((a, b) => b.time! - a.time!).at(0) ?? null;
  }

  /** The executions that have this as the maker of a file that they read, or as that file. */
  async readersOf(artifact: Item, most: number): Promise<ILinks> {
    let more = false;
    const hashes = await this.hashesOf(artifact, most);
    const readers = await this.inEach(async runs => {
      const store = await runs.store();
      const lists = hashes.map(async sha256 => {
        const entries = await store.entries(keys.readIndex(sha256), { limit: most + 1 });
        more ||= entries.length > most;
        return runs.indexed(entries.slice(0, most));
      });
      return (await Promise.all(lists)).flat();
    });
    const links = readers.map(async ({ run, records }) => {
      const reader = run.execution(records);
      const { inputs = [] } = (await unlessDamaged(run.inputs(records))) ?? {};
      for (const file of inputs.flatMap(({ bundled }) => bundled ?? [])) {
        if (hashes.includes(file.sha256)) {
          const maker = await this.makerOf(file, reader);
          if ((maker?.id ?? ids.input(file)) === artifact.id) {
            return { item: reader, label: maker ? file.name : '' };
          }
        }
      }
      return [];
    });
    return { links: (await Promise.all(links)).flat(), more };
  }

  private async hashesOf({ id, run, sha256 }: Item, limit: number): Promise<string[]> {
    if (!run?.isForeign) {
      return sha256 ? [sha256] : [];
    }
    const listed = await this.inEach(async runs =>
      (await runs.store()).entries(keys.hashIndex(id), { limit })
    );
    return listed.map(({ key }) => path.basename(key));
  }

  /** Newest first. */
  private readonly copies = memoizeEach(async sha256 => {
    const listed = await this.inEach(async runs =>
      (await runs.store()).entries(keys.copyIndex(sha256), { limit: MOST_LISTED })
    );
    return listed.flatMap(({ key }) => parseCopyIndexEntry(key) ?? []).sort(newestFirst);
  });

  /** Newest first. */
  private readonly made = memoizeEach(async sha256 => {
    const listed = await this.inEach(async runs => {
      const entries = await (
        await runs.store()
      ).entries(keys.madeIndex(sha256), { limit: MOST_LISTED });
      return entries.map(({ key, ageMs }) => ({ runs, key, time: Date.now() - ageMs }));
    });
    return listed.sort(newestFirst);
  });
}

/** A step that only copied a file which it was given is not where that came from. */
function madeAs({ run, records }: IWork, file: IRead): Item | undefined {
  const same = records.result!.read.includes(file.sha256)
    ? []
    : run
        .artifacts(records)
        .withHash(file.sha256)
        .filter(one => mayBe(file, one));
  return same.find(one => isNamedAfter(file, one)) ?? same.at(0);
}

function mayBe(file: IRead, artifact: Item): boolean {
  return file.size >= DISTINCT_BYTES || (file.size > 0 && isNamedAfter(file, artifact));
}

/** It, or a folder above it. A copy has a number where the name was taken. */
function isNamedAfter({ name }: IRead, artifact: Item): boolean {
  const wanted = fileNameOf(artifact);
  return name.split('/').some(part => [part, part.replace(/-\d+(?=\.|$)/, '')].includes(wanted));
}

function newestFirst(a: { time: number }, b: { time: number }): number {
  return b.time - a.time;
}
