/** The neighbours of items inside a run, and across runs by reuse. */

import type { Item } from '../../contract/artifacts';
import { first } from '../../core/first';
import { listed } from '../../core/format';
import { groupBy } from '../../core/group-by';
import { ids } from '../../core/lineage/ids';
import { item, kindOfFile } from '../../core/lineage/items';
import type { ILink, ILinks } from '../../core/lineage/walk';
import { blobUri } from '../stores/blobs';
import type { IInput } from './recorded-run';
import type { IWork, RecordedStore } from './recorded-store';

/** Where Pipelines puts a component's inputs. ML Metadata has them as artifacts. */
const LAUNCHER_COPY = /^\/(minio|s3|gcs)\//;

export async function beforeExecution(runs: RecordedStore, work: IWork): Promise<ILink[]> {
  const producer = await runs.producerOf(work.records);
  if (producer) {
    return [{ item: producer.run.execution(producer.records), isReuse: true }];
  }
  const { run, records } = work;
  const { inputs } = await run.inputs(records);
  const passed = inputs.filter(input => input.maker && input.kept === null);
  const fromSteps = [...groupBy(passed, ({ maker }) => maker!)].map(([maker, taken]) => ({
    item: run.execution(maker),
    label: namesOf(taken)
  }));
  const kept = inputs.flatMap(({ maker, kept: at }) =>
    at === null ? [] : run.artifacts(maker!).at(at)!
  );
  const given = inputs
    .flatMap(({ bundled }) => bundled ?? [])
    .sort((a, b) => b.size - a.size)
    .map(({ name, size, sha256 }) => {
      const id = ids.input({ name, size, sha256 });
      return item({
        id,
        kind: kindOfFile(name),
        name,
        size,
        sha256,
        uri: blobUri(run.stored.store, { size, sha256 })
      });
    });
  const items = [...kept, ...given, ...(await outsideFiles(work))];
  return [...fromSteps, ...items.map(one => ({ item: one }))];
}

export async function afterExecution(
  runs: RecordedStore,
  work: IWork,
  most: number
): Promise<ILinks> {
  const { run, records } = work;
  const [readers, { found, more }] = await Promise.all([
    readersOf(work, ({ kept }) => kept === null),
    runs.reusersOf(records, most)
  ]);
  const links = [
    ...readers,
    ...found.map(other => ({ item: other.run.execution(other.records), isReuse: true })),
    ...first(run.artifacts(records), most + 1).map(one => ({ item: one }))
  ];
  return { links, more: more || links.length > most };
}

/** Without a position, of its metrics. */
export async function afterArtifact(
  runs: RecordedStore,
  work: IWork,
  position: number | undefined,
  most: number
): Promise<ILinks> {
  const [readers, { found, more }] = await Promise.all([
    readersOf(work, ({ kept }) => kept === position),
    runs.reusersOf(work.records, most)
  ]);
  const again = found.flatMap(({ run, records }) => run.artifacts(records).at(position) ?? []);
  const links = [
    ...readers.map(link => ({ item: link.item })),
    ...again.map(one => ({ item: one, isReuse: true }))
  ];
  return { links, more };
}

/** Files on a volume or elsewhere on its machine. They have no hash, and the store does not hold them. */
export async function outsideFiles({ run, records }: IWork): Promise<Item[]> {
  const { inputs, own } = await run.inputs(records);
  return inputs
    .filter(({ from, name }) => from === null && own?.outside[name])
    .filter(({ name }) => !(records.run.isPart && LAUNCHER_COPY.test(name)))
    .map(({ name }, position) =>
      item({
        id: ids.outside(records.attempt, position),
        kind: kindOfFile(name),
        name,
        size: parseInt(own!.outside[name]!) || null
      })
    );
}

/** The later steps of the run that read something of this attempt's. A reused one read nothing. */
async function readersOf(
  { run, records }: IWork,
  counts: (input: IInput) => boolean
): Promise<ILink[]> {
  const handover = records.result?.handover?.sha256;
  const given = run.attempts.filter(
    ({ order, result }) =>
      !result?.reusedFrom && order?.inputs.some(input => input.handover.sha256 === handover)
  );
  const found = given.map(async reader => {
    const { inputs } = await run.inputs(reader);
    const taken = inputs.filter(input => input.maker === records && counts(input));
    return taken.length ? { item: run.execution(reader), label: namesOf(taken) } : [];
  });
  return (await Promise.all(found)).flat();
}

function namesOf(inputs: IInput[]): string {
  return listed(inputs.map(({ name }) => name));
}
