import { ClaimRequest } from '../../contract/connection';
import { SlipwayError } from '../../contract/errors';
import { STORE_CLAIM } from '../../core/kubernetes/claim-store';
import type { IHost } from '../host/host';
import { ClusterTarget } from '../targets/cluster/cluster';
import type { ITargetOptions } from './options';
import { EXIT, print, say } from './terminal';

export async function createStore(
  host: IHost,
  options: ITargetOptions & ClaimRequest
): Promise<number> {
  if (options.target !== 'cluster') {
    throw new SlipwayError(
      'invalid',
      `Only the cluster keeps its runs on a claim, and "${options.target}" does not; leave out --target.`
    );
  }
  const target = new ClusterTarget(host, options);
  const uri = `pvc://${STORE_CLAIM}`;
  say(
    (await target.createClaim(ClaimRequest.parse(options)))
      ? `Created the claim "${STORE_CLAIM}" in ${target.description}.`
      : `The claim "${STORE_CLAIM}" exists already, and stays as it is.`
  );
  const used = await target.store().then(
    store => store.uri,
    () => null
  );
  if (used !== uri) {
    say('Warning: runs will not use it while SLIPWAY_STORE or the settings name another store.');
  }
  print(uri);
  return EXIT.done;
}
