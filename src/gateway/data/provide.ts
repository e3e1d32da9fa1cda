import path from 'node:path';
import type { DataPreview, StepData } from '../../contract/data';
import { messageOf } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import type { Warning } from '../../contract/outline';
import type { Step } from '../../contract/plan';
import { describeOffer } from '../../core/data/copies';
import { MOUNTS } from '../../core/kubernetes/pod';
import type { CheckAhead } from '../bundle/check-ahead';
import { collectFiles, type ICollected } from '../bundle/collect';
import { statOrNull } from '../bundle/disk';
import { realPathOf } from '../bundle/places';
import { expandHome, isInside } from '../io/paths';
import {
  compiledWarnings,
  dataWarnings,
  heldWarnings,
  unseenWrites
} from '../planning/file-warnings';
import type { IProvision, ISituation } from '../planning/provision';
import { layOut } from './layout';
import { type IUsedVolume, stampOf, surveyVolumes } from './mounted';
import { previewOf } from './preview';
import { findServer, type IServer } from './server';
import { hasServerImage, type IDataSurroundings, runsInPod, surroundingsOf } from './surroundings';
import { mountPathsOf, withMounts } from './volumes';

/** runner/account.py knows this place. */
const USER_PACKAGES = { name: 'PYTHONUSERBASE', value: `${MOUNTS.scratch}/user` };

export interface IDataProvision extends IProvision<DataPreview> {
  collected: ICollected;
}

interface IFindings {
  folder: string;
  server: IServer | null;
  around: IDataSurroundings;
  collected: ICollected;
  used: IUsedVolume[];
}

/** Find the files that the steps use. `importPaths` are folders that the kernel imports from. */
export async function provideData(
  situation: ISituation,
  importPaths: string[],
  earlier: CheckAhead
): Promise<IDataProvision> {
  const { host, request, study } = situation;
  const warnings: Warning[] = [];
  const inPods = study.steps.filter(step => runsInPod(situation, step));
  const server = inPods.length
    ? await findServer(host, request).catch((error: unknown) => {
        warnings.push({
          message: `This server's volumes are unknown, so none is mounted. ${messageOf(error)}`
        });
        return null;
      })
    : null;
  const around = surroundingsOf(situation, server);
  const collected = await collectFiles({
    document: request.file,
    root: request.root,
    programs: study.programs,
    importPaths,
    include: [...study.include, ...(request.include ?? []), ...around.copied],
    exclude: [host.home],
    earlier,
    around
  });
  const leaves = study.steps.some(({ compute }) => compute.burst);
  const used = await surveyVolumes(
    collected.mounted,
    around.volumes,
    server,
    inPods.map(({ compute }) => compute)
  );
  const folder = path.dirname(request.file);
  const steps = study.steps
    .map(step => ({ ...step, compute: asChosen(step.compute, situation) }))
    .map(step =>
      runsInPod(situation, step)
        ? withData(step, { folder, server, around, collected, used })
        : step
    );
  const shown = await previewOf(collected, used, around, { folder, steps });
  const hasUnusedMounts = steps.some(
    step =>
      !runsInPod(situation, step) && step.compute.volumes.length + step.compute.secrets.length > 0
  );
  return {
    collected,
    steps,
    shown,
    warnings: [
      ...warnings,
      ...(leaves ? compiledWarnings(collected.files) : []),
      ...heldWarnings(collected.held, around.isRemote),
      ...(shown && around.isRemote ? dataWarnings(shown) : []),
      ...unseenWrites(collected, folder),
      ...(hasUnusedMounts
        ? [{ message: 'Secrets and volumes are not available to a local run.' }]
        : [])
    ]
  };
}

/** Without what only planning may set, and without a cache that is home's on a burst target. */
function asChosen(compute: Compute, { request }: ISituation): Compute {
  const chosen = { ...compute };
  delete chosen.serverVolumes;
  delete chosen.emptyFolders;
  if (request.burst && !request.compute?.modelCache) {
    delete chosen.modelCache;
  }
  return chosen;
}

function withData(step: Step, findings: IFindings): Step {
  const { folder, server, around, collected } = findings;
  const used = step.compute.burst ? [] : findings.used;
  let compute = withMounts(
    step.compute,
    used.map(({ volume }) => volume)
  );
  const mounts = mountPathsOf(compute);
  const isMounted = (file: string) => mounts.some(mount => isInside(mount, file));
  const { userHome } = around;
  const { links, folders, emptyFolders } = layOut(collected, {
    notebookFolder: folder,
    userHome,
    mounts
  });
  const isOwnImage = hasServerImage(server, step);
  // With this container's image it has the same user too, and an empty folder would only hide files.
  const hides = emptyFolders.filter(
    one => !isOwnImage || !around.imageTime || around.volumes.some(at => isInside(at.path, one))
  );
  if (hides.length) {
    compute = { ...compute, emptyFolders: hides };
  }
  const hasHome = Boolean(server) && isMounted(userHome);
  if (hasHome && !isOwnImage && !compute.env.some(({ name }) => name === USER_PACKAGES.name)) {
    // What is in the home folder's .local was built for another image.
    compute = { ...compute, env: [...compute.env, USER_PACKAGES] };
  }
  const stamp = stampOf(used);
  const offers = used.flatMap(({ offer }) => (offer?.why.startsWith('one-') ? offer : []));
  const data: StepData = {
    links,
    folders: [...folders, ...foldersBehind(collected).filter(isMounted)],
    variables: variablesOf(findings),
    ...(hasHome && { home: userHome }),
    ...(stamp && { stamp }),
    ...(offers.length && {
      offer: {
        claims: offers.map(({ volume }) => volume),
        text: offers.map(describeOffer).join(' ')
      }
    })
  };
  const isBare =
    !links.length &&
    !folders.length &&
    !Object.keys(data.variables).length &&
    !used.length &&
    !hasHome;
  return {
    ...step,
    compute,
    keep: pathsToKeep(collected, isMounted),
    key: stamp === null ? null : step.key,
    ...(!isBare && { data })
  };
}

/** Where links of the workspace lead to outputs that are not there yet. */
function foldersBehind({ links }: ICollected): string[] {
  return links.map(({ target }) => path.dirname(target)).filter(folder => !statOrNull(folder));
}

/** Never a credential, which may be put at its path in another way. */
function pathsToKeep(
  { outside, held }: ICollected,
  isMounted: (file: string) => boolean
): string[] {
  return outside
    .filter(({ file }) => file !== '/tmp' && !isMounted(file) && !isMounted(realPathOf(file)))
    .map(({ name }) => name)
    .filter(name => !held.some(file => file.name === name && file.reason === 'secret'));
}

/** Those whose values lead to something that comes along. */
function variablesOf({ around, collected }: IFindings): StepData['variables'] {
  const files = collected.outside.filter(({ way }) => way !== 'credential').map(({ file }) => file);
  return Object.fromEntries(
    [...around.variables].filter(([, value]) =>
      files.some(file => isInside(expandHome(value, around.userHome), file))
    )
  );
}
