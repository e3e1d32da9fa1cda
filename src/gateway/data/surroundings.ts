import { homedir } from 'node:os';
import path from 'node:path';
import { SlipwayError } from '../../contract/errors';
import type { Step } from '../../contract/plan';
import { hasSecretName } from '../../core/bundle/secrets';
import { targetsOf } from '../../core/burst/steps';
import { isAtOrBelow } from '../../core/paths';
import type { ISurroundings } from '../bundle/detours';
import { statOrNull } from '../bundle/disk';
import { isAbsolute, realPathOf } from '../bundle/places';
import { expandHome } from '../io/paths';
import type { ISituation } from '../planning/provision';
import type { IServer } from './server';
import { chosenVolumes, type IDataVolume } from './volumes';

/** Variables whose paths are this machine's software, or credentials. */
const NOT_DATA =
  /^(PATH|SHELL|OLDPWD|TMP|TMPDIR|TEMP|VIRTUAL_ENV|KUBECONFIG)$|^(PYTHON|JUPYTER|(LD|XDG|CONDA|SLIPWAY|HF|TORCH|CUDA|JAVA|SPARK|HADOOP|AWS)_)|CREDENTIAL|TOKEN|SECRET|PASSW|CERT|KEY(_|$|FILE|TAB)/i;
const MEANINGS = new Map([
  ['HOME', '~'],
  ['PWD', '.']
]);

export interface IDataSurroundings extends ISurroundings<IDataVolume> {
  /** The inherited variables that the code takes paths from, so far. */
  variables: Map<string, string>;
  /** The paths to copy, as the user gave them. */
  copied: string[];
}

export function runsInPod({ request }: Pick<ISituation, 'request'>, step: Step): boolean {
  return request.remote || Boolean(step.compute.burst);
}

export function hasServerImage(server: IServer | null, { compute }: Step): boolean {
  const image = compute.image || server?.defaultImage;
  return Boolean(server) && image === server?.image && targetsOf(compute).length === 0;
}

export function surroundingsOf(situation: ISituation, server: IServer | null): IDataSurroundings {
  const { host, request, study } = situation;
  const inPods = study.steps.filter(step => runsInPod(situation, step));
  const userHome = path.resolve(host.env.HOME || homedir());
  const locate = (name: string) => path.resolve(request.file, '..', expandHome(name, userHome));
  const copied = inPods.length ? pathsToCopy(situation, locate) : [];
  const own = server?.volumes ?? [];
  const chosen = inPods.flatMap(({ compute }) => chosenVolumes(compute));
  const set = new Map(
    study.steps.flatMap(({ compute }) => compute.env.map(one => [one.name, one.value]))
  );
  const variables = new Map<string, string>();
  const mayLeave = inPods.some(({ compute }) => targetsOf(compute).length);
  const isMountable = ({ path: at }: IDataVolume) => own.some(one => one.path === at && one.mount);
  // The server's own entry serves the steps for which the user chose nothing.
  const volumes = [...chosen.filter(one => !isMountable(one)), ...own];
  const notebookFolder = realPathOf(path.dirname(request.file));
  const holder = own.filter(one => isAtOrBelow(one.path, notebookFolder));
  return {
    isRemote: inPods.length > 0,
    userHome,
    volumes,
    copied,
    copies: copied.map(name => realPathOf(locate(name))),
    mountsLarge: !mayLeave && holder.length > 0 && holder.every(one => one.mount),
    imageTime: inPods.every(step => hasServerImage(server, step))
      ? (server?.started ?? null)
      : null,
    variables,
    pathIn(name) {
      const known = set.get(name) ?? MEANINGS.get(name);
      const value = host.env[name] ?? '';
      if (known !== undefined || NOT_DATA.test(name) || !isAbsolute(value)) {
        return known;
      }
      // A secret may begin with a slash too, but then nothing is there.
      const isPath = [locate(value), path.dirname(locate(value))].some(
        file => file !== '/' && statOrNull(file)
      );
      return isPath ? variables.set(name, value).get(name) : undefined;
    }
  };
}

/** A notebook's own choice may have been made on another server. */
function pathsToCopy({ request, options }: ISituation, locate: (name: string) => string): string[] {
  const absent = request.copy?.find(name => !name || !statOrNull(locate(name)));
  if (absent !== undefined) {
    throw new SlipwayError(
      'invalid',
      `"${absent}" is to be copied but does not exist; correct its name.`
    );
  }
  const saved = options.copy.filter(name => name && statOrNull(locate(name)));
  const all = [...new Set([...saved, ...(request.copy ?? [])])];
  const credential = all.find(name => hasSecretName(name) && statOrNull(locate(name))?.isFile());
  if (credential) {
    throw new SlipwayError(
      'invalid',
      `${credential} holds credentials, and a copy is stored unencrypted; stop copying it, and send it as a Secret.`
    );
  }
  return all;
}
