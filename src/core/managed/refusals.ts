import { clause } from '../kubernetes/clause';
import { exceededQuota } from '../kubernetes/events';
import type { IManagedKind } from './kind';

/** The API server's refusal to create or change an object, in plain words. Null for others. */
export function explainObjectRefusal(
  { noun, controller }: IManagedKind,
  name: string,
  detail: string
): string | null {
  if (/ already exists$/.test(detail)) {
    return detail.includes('being deleted')
      ? `The ${noun} "${name}" is still being deleted; wait for that, or choose another name.`
      : `There is a ${noun} "${name}" already; choose another name.`;
  }
  if (detail.includes('failed calling webhook')) {
    return `The webhook that checks a ${noun} does not answer; ask an admin whether ${controller} is running.`;
  }
  const exceeded = exceededQuota(detail);
  if (exceeded) {
    const { quota, key, wanted, used, hard } = exceeded;
    return key.endsWith('requests.storage')
      ? `The quota ${quota} has no room for ${wanted} more of storage, with ${used} of ${hard} in use; ask for less, or delete a volume.`
      : `The quota ${quota} allows ${hard} of this kind, and the namespace has ${used}; delete a ${noun} first.`;
  }
  const [, cause] =
    /(?:denied (?:the )?request| is (?:invalid|forbidden)): (.*)/s.exec(detail) ?? [];
  return cause && !/^User ".*?" cannot /.test(cause)
    ? `The cluster refuses the ${noun} "${name}" (${clause(cause)}); change that, or ask an admin.`
    : null;
}
