import type { ISectionProps } from '../pipeline/section-props';

export function PackagesSection(_: ISectionProps) {
  return null;
}
