import type { Line, Window } from '../../contract/usage';
import { type Place, readLines, samplesFolder } from './sample-file';

/** As much of a session as tells which samples are its own. */
interface ISampled {
  host: { home: string };
  cluster: { current: { target: { client: Place } } | null };
}

/** What was sampled in the connected namespace, or of this server while there was no cluster. */
export function sampledLines({ host, cluster }: ISampled, window: Window): Promise<Line[]> {
  return readLines(samplesFolder(host.home, cluster.current?.target.client), window);
}
