import type { Placement } from '../../contract/burst';
import { SlipwayError } from '../../contract/errors';
import { targetsOf, tieToHome } from '../../core/burst/steps';
import type { IClearance, ILaunch, ITarget } from '../targets/target';
import type { Site } from './site';

/** Where a step could start now. Without a site, that is at home, or nowhere if it does not fit. */
export interface IChoice extends IClearance {
  burst: Placement | null;
}

export async function placeOn(
  site: Site,
  launch: ILaunch,
  why: string | null = null
): Promise<{ burst: Placement; launch: ILaunch }> {
  const step = await site.complete(launch.step);
  const { compute, training } = step;
  const { server, namespace } = site.client;
  return {
    burst: { target: site.name, server: server.origin, namespace, why, compute, training },
    launch: { ...launch, step, attempt: { ...launch.attempt, kind: training?.kind ?? undefined } }
  };
}

/** Home if it has room, else the first of the step's targets that has. It creates nothing. */
export async function chooseRoom(
  home: ITarget,
  open: (name: string) => Promise<Site>,
  launch: ILaunch
): Promise<IChoice> {
  const { compute } = launch.step;
  // A target that is not even written properly is a fault to mend, not a reason to stay at home.
  const [own, sites] = await Promise.all([
    home.check(launch),
    Promise.all(targetsOf(compute).map(open))
  ]);
  const tie = tieToHome(compute);
  if (!own.room || own.room.verdict === 'fits') {
    const notes = tie ? [`It cannot burst when home is full, because ${tie}.`] : [];
    return { room: own.room, notes: [...own.notes, ...notes], burst: null };
  }
  const reasons = [`At home: ${own.room.message}`];
  let { verdict } = own.room;
  for (const site of tie ? [] : sites) {
    try {
      const placed = await placeOn(site, launch, reasons.join(' '));
      const { room, notes } = await site.check(placed.launch);
      if (!room || room.verdict === 'fits') {
        return { room, notes, burst: placed.burst };
      }
      verdict = room.verdict === 'busy' ? 'busy' : verdict;
      reasons.push(`On "${site.name}": ${room.message}`);
    } catch (error) {
      if (!(error instanceof SlipwayError)) {
        throw error;
      }
      verdict = error.code === 'unreachable' ? 'busy' : verdict;
      reasons.push(`On "${site.name}": ${error.message}`);
    }
  }
  const message = [...reasons, ...(tie ? [`It cannot burst, because ${tie}.`] : [])].join(' ');
  return { room: { ...own.room, verdict, message }, notes: own.notes, burst: null };
}
