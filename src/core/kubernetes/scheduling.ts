import { clause } from './clause';

export const NO_NODE = 'No node can take it now';
/** Every cluster has such nodes, and nothing of the user's is meant to run there. */
const SYSTEM_TAINT = /^node-role\.kubernetes\.io\/|^CriticalAddonsOnly/;
const RESOURCE_NAMES: Record<string, string> = { cpu: 'CPU', 'ephemeral-storage': 'scratch space' };

type Rule = [pattern: RegExp, say: (found: string[]) => [cause: string, fix: string] | null];

/** The scheduler gives each node's first objection. These are in the order of their use to the user. */
const OBJECTIONS: Rule[] = [
  [
    /Insufficient ([\w./-]*\w)/g,
    found => [
      `too little free ${found.map(name => RESOURCE_NAMES[name] ?? name).join(' and ')}`,
      'wait or ask for less'
    ]
  ],
  [/(Too many pods)/g, () => ['no room for another pod', 'wait']],
  [
    /(volume node affinity conflict|didn't match PersistentVolume's node affinity|no available volume zone)/g,
    () => ['no way to a volume that it mounts', 'use a claim in their zone']
  ],
  [
    /(didn't match pod (?:anti-)?affinity rules)/g,
    () => [
      'the wrong pods on them for its affinity',
      'use a ReadWriteMany claim or change the affinity'
    ]
  ],
  [
    /(didn't match Pod's node affinity\/selector)/g,
    () => [
      'labels that do not match its node selector or affinity',
      'choose another profile or selector'
    ]
  ],
  [
    /untolerated taint(?: \{([^}]*)\})?/g,
    found => {
      const taints = found.filter(taint => !SYSTEM_TAINT.test(taint));
      const named = taints.map(taint => taint.replace(/: $/, '').replace(': ', '=')).join(', ');
      const which = named ? `the taint ${named}` : 'a taint';
      return taints.length ? [`${which}, which it does not tolerate`, 'add a toleration'] : null;
    }
  ],
  [/(were unschedulable)/g, () => ['been closed for maintenance', 'wait']]
];

/** One sentence from the message of a pod's PodScheduled condition. */
export function explainUnscheduled(message: string, claims: string[]): string {
  const text = message.replace(/\.? +(preemption:|no new claims).*/s, '');
  const missing = /persistentvolumeclaim "(.*?)" (not found|is being deleted)/.exec(text);
  if (missing) {
    return `The volume claim "${missing[1]}" does not exist; create it, or mount another.`;
  }
  if (/unbound.*PersistentVolumeClaim|didn't find available persistent volumes/.test(text)) {
    const which =
      claims.length === 1
        ? `The volume claim "${claims[0]}"`
        : `One of the volume claims ${claims.join(', ')}`;
    return `${which} has no volume yet; check its storage class and access mode.`;
  }
  const objections = OBJECTIONS.flatMap(([pattern, say]) => {
    const found = [...new Set([...text.matchAll(pattern)].map(match => match[1] ?? ''))];
    const said = found.length ? say(found) : null;
    return said ? [said] : [];
  });
  if (objections.length === 0) {
    return `${NO_NODE} (${clause(text)}); wait, or ask an admin.`;
  }
  const causes = objections.map(([cause]) => cause);
  const fixes = [...new Set(objections.map(([, fix]) => fix))].join(', or ');
  const subject = causes.length > 1 ? 'some have' : 'the nodes have';
  return `${NO_NODE}: ${subject} ${causes.join(', and others ')}; ${fixes}.`;
}
