import { killAll, processesOf } from '../processes';
import { eventually, type Ground } from './ground';
import type { Fault } from './schedule';

interface IFault {
  /** `runs` are the ids of those under way. False where there is nothing to hit yet. */
  strike(ground: Ground, runs: string[]): unknown;
  mend?(ground: Ground): unknown;
  /** The true reasons for which a run may fail under it. Without any, every run must succeed. */
  excuses?: { local?: RegExp; cluster?: RegExp };
}

const AT_WORK = '--field-selector=status.phase!=Succeeded,status.phase!=Failed';
const STORE_IS_AWAY = { cluster: /\bstore\b/ };
const killing = (role: string) => (_: Ground, runs: string[]) => {
  const pids = runs.flatMap(run => processesOf(run, [role]));
  killAll(pids);
  return pids.length > 0;
};
const mendLinks = ({ links }: Ground) => links.forEach(link => link.mend());

export const INFLICT: Record<Fault, IFault> = {
  gateway: { strike: ({ jupyter }) => eventually(() => killAll([jupyter.gatewayPid()])) },
  conductors: { strike: killing('conduct') },
  jupyter: {
    strike: ({ jupyter }) => jupyter.stop('SIGKILL'),
    mend: ({ jupyter }) => jupyter.launch()
  },
  'api-server': {
    strike: ground => ground.program('kill', 'kube-apiserver'),
    async mend(ground) {
      await ground.program('revive', 'kube-apiserver');
      await ground.kubectl('get', '--raw', '/readyz');
    }
  },
  store: {
    strike: ground => ground.program('kill', 'minio'),
    async mend(ground) {
      await ground.program('revive', 'minio');
      await eventually(() => ground.stores.cluster.holdsAny(''));
    },
    excuses: STORE_IS_AWAY
  },
  pods: {
    strike: async ground =>
      (await ground.kubectl('delete', 'pods', AT_WORK, '--wait=false')).includes('deleted'),
    excuses: { cluster: /pod was deleted|stopped from outside/ }
  },
  runners: {
    strike: killing('step'),
    excuses: {
      local: /process ended before it recorded a result|SIGKILL/,
      cluster: /status 137|SIGKILL/
    }
  },
  network: {
    strike: ({ links }) => links.forEach(link => link.cut()),
    mend: mendLinks,
    excuses: STORE_IS_AWAY
  },
  answers: {
    strike: ({ links }) => links.forEach(link => link.loseAnswers(/^/)),
    mend: mendLinks,
    excuses: STORE_IS_AWAY
  },
  token: { strike: ground => ground.useToken('expired'), mend: ground => ground.useToken('valid') },
  'home-disk': {
    strike: ({ homeDisk }) => homeDisk.fill(),
    mend: ({ homeDisk }) => homeDisk.free(),
    excuses: { local: /no space left/i }
  },
  'store-disk': {
    strike: ({ storeDisk }) => storeDisk.fill(),
    mend: ({ storeDisk }) => storeDisk.free(),
    excuses: STORE_IS_AWAY
  }
};
