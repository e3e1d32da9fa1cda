import type { ISectionProps } from '../pipeline/section-props';

export function SecretsSection(_: ISectionProps) {
  return null;
}
