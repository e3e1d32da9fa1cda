import type { Compute } from '../../contract/notebook';
import { isObjectName, LABELS } from '../kubernetes/names';

const NAME = /^[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?$/;
const NAME_RULE = 'use up to 63 letters, digits and inner hyphens, dots or underscores';
const EFFECTS = ['', 'NoSchedule', 'PreferNoSchedule', 'NoExecute'];
/** A Job ties its pods to itself by these. */
const JOB_LABEL = /^(batch\.kubernetes\.io\/)?(job-name|controller-uid)$/;

export function keyProblem(kind: string, key: string): string | undefined {
  const slash = key.indexOf('/');
  return NAME.test(key.slice(slash + 1)) && (slash < 0 || isObjectName(key.slice(0, slash)))
    ? undefined
    : `The ${kind} key "${key}" is not valid; ${NAME_RULE}, after an optional prefix such as example.com/.`;
}

export function labelProblem({ name: key, value }: Compute['env'][number]): string | undefined {
  if (Object.values<string>(LABELS).includes(key) || JOB_LABEL.test(key)) {
    return `The label ${key} is how Slipway finds its pods; choose another key.`;
  }
  return pairProblem('label', key, value);
}

export function selectorProblem({ name, value }: Compute['env'][number]): string | undefined {
  return pairProblem('node label', name, value);
}

function pairProblem(kind: string, key: string, value: string): string | undefined {
  return value === '' || NAME.test(value)
    ? keyProblem(kind, key)
    : `"${value}" cannot be the value of the ${kind} ${key}; ${NAME_RULE}.`;
}

export function tolerationProblem(
  toleration: NonNullable<Compute['tolerations']>[number]
): string | undefined {
  const { key, operator, value, effect } = toleration;
  if (!['', 'Equal', 'Exists'].includes(operator)) {
    return `"${operator}" is not the operator of a toleration; use Equal or Exists.`;
  }
  if (!EFFECTS.includes(effect)) {
    return `"${effect}" is not the effect of a toleration; use NoSchedule, PreferNoSchedule or NoExecute, or none for all.`;
  }
  if (operator === 'Exists' && value) {
    return `A toleration with the operator Exists takes no value; remove "${value}", or use Equal.`;
  }
  if (!key) {
    return operator === 'Exists'
      ? undefined
      : 'A toleration has no key; give it one, or use the operator Exists.';
  }
  return keyProblem('toleration', key);
}
