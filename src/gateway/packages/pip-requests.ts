import { readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { StepPackages } from '../../contract/packages';
import type { Environment, IAsked } from '../../core/packages/environment';
import {
  bareAddress,
  type PipRequest,
  pipRequestsIn,
  requestsInFile
} from '../../core/packages/pip-lines';
import { statOrNull } from '../bundle/disk';
import { decodeText } from '../io/files';

const LARGEST_FILE_BYTES = 1 << 20;

export interface IPipRequests {
  pip: StepPackages['pip'];
  /** Those that the kernel has, so that pip finds them in the pod. */
  met: IAsked[];
}

/** Set the notebook's own `%pip install` lines against what the kernel has. */
export function readPipLines(
  sources: string[],
  folder: string,
  environment: Environment
): IPipRequests {
  const lines = sources.map(pipRequestsIn).filter(requests => requests !== null);
  const [met, given, asks] = [[] as IAsked[], {} as Record<string, string>, new Set<string>()];
  const opened = new Set<string>();
  const take = (request: PipRequest, from: string): void => {
    if (request.kind === 'file') {
      const file = path.resolve(from, request.text);
      const status = opened.has(file) ? null : statOrNull(file);
      if (status?.isFile() && status.size <= LARGEST_FILE_BYTES) {
        opened.add(file);
        requestsInFile(decodeText(readFileSync(file))).forEach(one =>
          take(one, path.dirname(file))
        );
      }
    } else if (request.kind === 'place') {
      const address = bareAddress(toUrl(request.place, folder));
      const found = environment.inventory.packages.find(
        ({ origin }) => origin && bareAddress(origin.url) === address
      );
      if (found) {
        met.push({ name: found.name, extras: request.extras });
        given[request.text] = `${found.name}==${found.version}`;
      }
    } else {
      const version = environment.get(request.name)?.version;
      if (version && [null, version, version.split('+')[0]].includes(request.exactly)) {
        met.push(request);
      } else {
        asks.add(request.text);
      }
    }
  };
  lines.flat().forEach(request => take(request, folder));
  return { pip: lines.length ? { given, asks: [...asks] } : null, met };
}

function toUrl(place: string, folder: string): string {
  const file = path.resolve(folder, place.replace(/^~(?=\/)/, homedir()));
  return place.includes('://')
    ? place
    : pathToFileURL(statOrNull(file) ? realpathSync(file) : file).href;
}
