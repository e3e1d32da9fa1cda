import type { IAttempt } from '../store/layout';

/** Leaves room within 63 characters for a run's suffix and for those that operators add. */
const LONGEST_STEM = 24;

/** A DNS-1035 label for any text. It is not unique; the user's own name is kept beside it. */
export function toLabelName(text: string, fallback: string): string {
  const name = text
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-/, '');
  const lettered = /^[a-z]/.test(name) ? name : `${fallback}-${name}`;
  return lettered.slice(0, LONGEST_STEM).replace(/-$/, '');
}

export function isObjectName(name: string): boolean {
  return name.length <= 253 && name.split('.').every(isDnsLabel);
}

export function isDnsLabel(name: string): boolean {
  return /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(name);
}

export const LABELS = {
  managedBy: 'app.kubernetes.io/managed-by',
  component: 'app.kubernetes.io/component',
  run: 'slipway/run',
  step: 'slipway/step',
  attempt: 'slipway/attempt'
} as const;

export function ourLabels(
  component: 'step' | 'porter' | 'runner' | 'store' | 'survey' | 'turn'
): Record<string, string> {
  return { [LABELS.managedBy]: 'slipway', [LABELS.component]: component };
}

export function attemptLabels({ run, step, attempt }: IAttempt): Record<string, string> {
  return { [LABELS.run]: run, [LABELS.step]: step, [LABELS.attempt]: String(attempt) };
}

/** JobSet adds the most to a name: 17 characters for the last of 1,000 nodes. */
const LONGEST_TRAINING_NAME = 46;

/** A run's id has at most 33 characters and a step's 24, so this stays within Kubernetes' 63. */
export function jobName({ run, step, attempt, isSole, kind }: IAttempt): string {
  const name = isSole ? run : `${run}-${step}-${attempt}`;
  return kind && name.length > LONGEST_TRAINING_NAME
    ? `${run}-${step.slice(0, 3)}${shortHash(step)}-${attempt}`
    : name;
}

function shortHash(text: string): string {
  const hash = [...text].reduce(
    (sum, c) => Math.imul(sum ^ c.charCodeAt(0), 0x1000193),
    0x811c9dc5
  );
  return (hash >>> 0).toString(36).padStart(6, '0').slice(-6);
}

export function toSelector(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map(pair => pair.join('='))
    .join(',');
}
