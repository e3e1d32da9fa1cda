import type { DataPreview } from '../../contract/data';
import type { Step } from '../../contract/plan';
import { isInside } from '../io/files';
import { collectFiles, type ICollected } from '../bundle/collect';
import { compiledWarnings, fileWarnings } from '../planning/file-warnings';
import type { IProvision, ISituation } from '../planning/provision';

export interface IDataProvision extends IProvision<DataPreview> {
  collected: ICollected;
}

/** Find the files that the steps use. `importPaths` are folders that the kernel imports from. */
export async function provideData(
  { host, request, study }: ISituation,
  importPaths: string[]
): Promise<IDataProvision> {
  const { steps, programs, include } = study;
  const collected = await collectFiles({
    document: request.file,
    root: request.root,
    programs,
    importPaths,
    include: [...include, ...(request.include ?? [])],
    exclude: [host.home],
    stateFolder: host.home
  });
  const mountsOf = ({ compute }: Step) => [...compute.volumes, ...compute.secrets];
  const away = steps.filter(({ compute }) => compute.burst);
  const stays = steps.filter(({ compute }) => !compute.burst);
  // What is mounted at home does not help a step that leaves.
  const mounts = (away.length ? away : steps).flatMap(mountsOf).flatMap(({ path }) => path || []);
  const outside =
    request.remote || away.length
      ? collected.outside.filter(({ name }) => !mounts.some(mount => isInside(mount, name)))
      : [];
  const keep = outside.map(entry => entry.name);
  return {
    collected,
    steps: steps.map(step => ({ ...step, keep })),
    shown: null,
    warnings: [
      ...(away.length ? compiledWarnings(collected.files) : []),
      ...fileWarnings(
        collected.held,
        outside,
        !request.remote && stays.flatMap(mountsOf).length > 0
      )
    ]
  };
}
