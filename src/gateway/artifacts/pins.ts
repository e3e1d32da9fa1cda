import { SlipwayError } from '../../contract/errors';
import { keys } from '../../core/store/layout';
import type { Library } from '../lineage/library';
import { writeRecord } from '../stores/store';

export async function pin(library: Library, id: string): Promise<void> {
  const { item, home } = await library.find(id);
  if (!item.run || item.kind === 'execution') {
    throw new SlipwayError(
      'invalid',
      `${item.name} is nothing that a run made; pin an artifact that came of it, which keeps this too.`
    );
  }
  await writeRecord(await home(), keys.pin(item.id), {});
}

/** Its artifact need not exist any more. */
export async function unpin(library: Library, id: string): Promise<void> {
  await library.inEachStore(async recorded => [
    await (await recorded.store()).remove(keys.pin(id))
  ]);
  const [problem] = library.problems;
  if (problem) {
    throw new SlipwayError(problem.code, problem.message);
  }
}
