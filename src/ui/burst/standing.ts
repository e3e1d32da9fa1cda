import type { TranslationBundle } from '@jupyterlab/translation';
import type { Check } from '../../contract/connection';
import type { MarkKind } from '../common/mark';
import type { BurstModel, IHealth } from './model';
import { findTarget } from './names';
import { quotaLabel } from './quota';

/** How a target stands, for all the places that name one. */
interface IStanding {
  mark: MarkKind;
  label: string;
  /** Absent until the target's cluster has been asked. */
  quota?: string;
  /** The label and the scarcest quota, for one line. */
  brief: string;
  /** Why a run on it would be refused, with the fix. */
  fault?: string;
}

export function standingOf(
  trans: TranslationBundle,
  { list, problem, health }: BurstModel['state'],
  name: string
): IStanding {
  const target = findTarget(list, name);
  if (target) {
    return target.problem
      ? plain('failed', trans.__('Cannot be used'), target.problem.message)
      : healthStanding(trans, health.get(target.name));
  }
  const unread = problem ?? list?.problem;
  if (unread) {
    return plain('warning', trans.__('Unknown'), unread.message);
  }
  return list
    ? plain(
        'failed',
        trans.__('Not found'),
        trans.__('There is no burst target %1; add it, or choose another.', name)
      )
    : plain('waiting', trans.__('Loading…'));
}

export function healthStanding(trans: TranslationBundle, health?: IHealth): IStanding {
  if (!health?.value) {
    return health?.isAsking
      ? plain('running', trans.__('Testing…'))
      : health?.problem
        ? plain('warning', trans.__('Unknown'), health.problem)
        : plain('waiting', trans.__('Not tested'));
  }
  const { status, checks, quota } = health.value;
  if (status === 'failed') {
    const failed = checks.find(check => check.status === 'failed');
    return {
      ...plain('failed', trans.__('Failing'), failed && sentenceOf(failed)),
      quota: quotaLabel(trans, quota)
    };
  }
  const label = status === 'ok' ? trans.__('Ready') : trans.__('Ready, with warnings');
  return {
    mark: status === 'ok' ? 'succeeded' : 'warning',
    label,
    quota: quotaLabel(trans, quota),
    brief: `${label} · ${quotaLabel(trans, quota, 1)}`
  };
}

function plain(mark: MarkKind, label: string, fault?: string): IStanding {
  return { mark, label, brief: label, fault };
}

function sentenceOf({ detail, fix }: Check): string {
  return [detail, fix].filter(Boolean).join(' ');
}
