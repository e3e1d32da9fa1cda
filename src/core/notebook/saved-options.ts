import type { StepOptions } from '../../contract/notebook';
import { type Fields, fieldsOf } from '../fields';

export type OptionChanges = Partial<Omit<StepOptions, 'compute' | 'outputs' | 'training'>> & {
  /** Replaces all that was saved of it. */
  training?: Partial<StepOptions['training']>;
  compute?: Partial<StepOptions['compute']>;
  /** Undefined goes back to the default. */
  outputs?: Record<string, boolean | undefined>;
  include?: string[];
  copy?: string[];
  /** Replaces all that was saved of it. Null removes it. */
  deploy?: object | null;
};

/**
 * What `metadata.slipway` holds after a change. Only what is set is saved, and keys that the change
 * does not name stay as they are, known or not. Undefined where nothing is left.
 */
export function changeOptions(saved: unknown, changes: OptionChanges): Fields | undefined {
  const changed = patched(saved, changes);
  return isUnset(changed) ? undefined : changed;
}

function patched(saved: unknown, changes: object, isNested = false): Fields {
  const result = new Map(Object.entries(fieldsOf(saved)));
  for (const [key, change] of Object.entries(changes)) {
    const isGroup = !isNested && (key === 'compute' || key === 'outputs');
    const value = isGroup ? patched(result.get(key), change, true) : change;
    if (isUnset(value)) {
      result.delete(key);
    } else {
      result.set(key, value);
    }
  }
  return Object.fromEntries(result);
}

function isUnset(value: unknown): boolean {
  return value && typeof value === 'object'
    ? Object.keys(value).length === 0
    : !value && value !== false;
}
