/** The neighbours of items inside a run, and across runs by reuse. */

import type { Item } from '../../contract/artifacts';
import { listed } from '../../core/format';
import { groupBy } from '../../core/group-by';
import { ids } from '../../core/lineage/ids';
import { item, kindOfFile } from '../../core/lineage/items';
import type { ILink, ILinks } from '../../core/lineage/walk';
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
  const passed = inputs.filter(input => input.maker && !run.kept(input));
  const fromSteps = [...groupBy(passed, ({ maker }) => maker!)].map(([maker, taken]) => ({
    item: run.execution(maker),
    label: namesOf(taken)
  }));
  const kept = inputs.flatMap(input => run.kept(input) ?? []);
  const given = inputs
    .flatMap(({ bundled }) => bundled ?? [])
    .sort((a, b) => b.size - a.size)
    .map(({ name, size, sha256 }) => {
      const id = ids.input({ name, size, sha256 });
      return item({ id, kind: kindOfFile(name), name, ...run.blob({ size, sha256 }) });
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
    readersOf(work, input => !run.kept(input)),
    runs.reusersOf(records, most)
  ]);
  const links = [
    ...readers,
    ...found.map(other => ({ item: other.run.execution(other.records), isReuse: true })),
    ...run.artifacts(records).map(one => ({ item: one }))
  ];
  return { links, more };
}

export async function afterArtifact(
  runs: RecordedStore,
  work: IWork,
  artifact: Item,
  most: number
): Promise<ILinks> {
  const position = work.run.artifacts(work.records).findIndex(({ id }) => id === artifact.id);
  const [readers, { found, more }] = await Promise.all([
    readersOf(work, input => work.run.kept(input)?.id === artifact.id),
    runs.reusersOf(work.records, most)
  ]);
  const again = found.flatMap(({ run, records }) => run.artifacts(records)[position] ?? []);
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
