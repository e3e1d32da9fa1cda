import { isFields } from '../fields';

/** A spawner's tolerations as a profile holds them. `leftOut` hears of what that loses. */
export function plainTolerations(tolerations: unknown, leftOut: string[]): unknown {
  if (!Array.isArray(tolerations)) {
    return tolerations;
  }
  return tolerations.map((toleration: unknown) => {
    if (!isFields(toleration)) {
      return toleration;
    }
    const set = Object.entries(toleration).filter(([, value]) => value !== null);
    const kept = set.filter(([key]) => !/^toleration_?seconds$/i.test(key));
    if (kept.length < set.length) {
      leftOut.push('tolerationSeconds');
    }
    return Object.fromEntries(kept);
  });
}
