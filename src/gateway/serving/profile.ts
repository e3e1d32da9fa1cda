import { Compute, type ServingCompute } from '../../contract/notebook';
import { withProfile } from '../../core/profiles/profile';
import type { IHost } from '../host/host';
import { requireProfile } from '../planning/profiles';
import type { Team } from '../profiles/team';

/** With its profile's sizes and placement. A profile's image is for notebooks, and serves nothing. */
export async function settleCompute(
  host: IHost,
  chosen: ServingCompute,
  team: Team | undefined
): Promise<Compute> {
  const compute = Compute.parse(chosen);
  return compute.profile
    ? {
        ...withProfile(compute, await requireProfile(host, compute.profile, team)),
        image: compute.image
      }
    : compute;
}
