import { JobKind } from '../../contract/jobs';
import type { Dashboard, Work } from '../../contract/resources';
import type { Standing } from '../../contract/usage';
import { createdAt } from '../../core/kubernetes/objects';
import { ownerOf } from '../../core/resources/owners';
import { lifeOfJob, tallyOf, WORK_STATES } from '../../core/resources/work';
import { KINDS } from '../../core/workloads/kinds';
import { isPartOfAnother, podFinder } from '../../core/workloads/other-jobs';
import type { Mirrors } from './mirrors';

const MOST_RECENT = 10;

export function dashboardOf(mirrors: Mirrors, since: number): Dashboard {
  const pods = mirrors.pods.all;
  const podsOf = podFinder(pods ?? []);
  const recent: Work[] = [];

  const jobs = JobKind.options.map(id => {
    const kind = KINDS[id];
    const own = mirrors.jobs.filter(one => one.kind === kind).map(({ mirror }) => mirror);
    const lives = own
      .flatMap(mirror => mirror.all ?? [])
      .filter(job => !isPartOfAnother(job))
      .map(job => {
        const life = lifeOfJob(kind, job, pods && podsOf(kind, job));
        const owner = ownerOf(kind.title, job, mirrors.find);
        if (owner.kind === id) {
          recent.push({ ...owner, state: life.state, created: life.created });
        }
        return life;
      });
    // Of a kind's two APIs, the one that is there speaks for it.
    const standings = own.map(mirror => mirror.standing as Standing);
    const standing = standings.find(one => one.missing?.why !== 'absent') ?? standings[0];
    return { ...standing, kind: id, title: kind.title, tally: tallyOf(lives, since) };
  });

  const activity = mirrors.work.map(({ kind, title, mirror }) => {
    const works = (mirror.all ?? []).map(object => ({
      ...ownerOf(title, object, mirrors.find),
      state: WORK_STATES[kind](object),
      created: createdAt(object)
    }));
    if (kind !== 'trial') {
      works.forEach(work => recent.push(work));
    }
    const active = works.filter(({ state }) => state === 'running' || state === 'pending').length;
    return { ...(mirror.standing as Standing), kind, active, total: works.length };
  });

  recent.sort((a, b) => b.created - a.created);
  return { activity, jobs, recent: recent.slice(0, MOST_RECENT) };
}
