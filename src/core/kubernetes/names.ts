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
  component: 'step' | 'porter' | 'runner' | 'store'
): Record<string, string> {
  return { [LABELS.managedBy]: 'slipway', [LABELS.component]: component };
}

export function toSelector(labels: Record<string, string>): string {
  return Object.entries(labels)
    .map(pair => pair.join('='))
    .join(',');
}
