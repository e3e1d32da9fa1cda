import { readFileSync, realpathSync } from 'node:fs';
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
import { expandHome } from '../io/paths';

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
  const lines = sources.flatMap(pipRequestsIn).map(line => withFilesRead(line, folder, new Set()));
  const namesIndex = (line: PipRequest[]) => line.some(({ kind }) => kind === 'index');
  const [met, given, asks] = [[] as IAsked[], {} as Record<string, string>, new Set<string>()];
  for (const line of lines) {
    for (const request of line) {
      if (request.kind === 'place') {
        const address = bareAddress(toUrl(request.place, folder));
        const found = environment.inventory.packages.find(
          ({ origin }) => origin && bareAddress(origin.url) === address
        );
        if (found) {
          met.push({ name: found.name, extras: request.extras });
          given[request.text] = `${found.name}==${found.version}`;
        }
      } else if (request.kind === 'named') {
        const version = environment.get(request.name)?.version;
        if (version && [null, version, version.split('+')[0]].includes(request.exactly)) {
          met.push(request);
        } else if (!namesIndex(line)) {
          // On the usual index, a private package's name may be somebody else's.
          asks.add(request.text);
        }
      }
    }
  }
  const pip = { given, asks: [...asks], namesIndex: lines.some(namesIndex) };
  return { pip: lines.length ? pip : null, met };
}

function withFilesRead(requests: PipRequest[], from: string, opened: Set<string>): PipRequest[] {
  return requests.flatMap(request => {
    const file = path.resolve(from, request.text);
    const status = request.kind === 'file' && !opened.has(file) ? statOrNull(file) : null;
    if (!status?.isFile() || status.size > LARGEST_FILE_BYTES) {
      return request;
    }
    const inner = requestsInFile(readOrNothing(file));
    return withFilesRead(inner, path.dirname(file), opened.add(file));
  });
}

/** Bundling names a file that cannot be read. */
function readOrNothing(file: string): string {
  try {
    return decodeText(readFileSync(file));
  } catch {
    return '';
  }
}

function toUrl(place: string, folder: string): string {
  const file = path.resolve(folder, expandHome(place));
  return place.includes('://')
    ? place
    : pathToFileURL(statOrNull(file) ? realpathSync(file) : file).href;
}
