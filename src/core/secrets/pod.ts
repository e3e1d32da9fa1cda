import type { Step } from '../../contract/plan';
import type { StepSecrets } from '../../contract/secrets';
import { MOUNTS, type PodTemplate } from '../kubernetes/pod';

const SENT = `${MOUNTS.top}/secrets`;

/** What a step's pods have beyond its compute. On a burst target they have none of it. */
export type PodSecrets = Pick<StepSecrets, 'inherited' | 'sent'>;

export function podSecretsOf({ compute, secrets }: Pick<Step, 'compute' | 'secrets'>): PodSecrets {
  return compute.burst ? {} : { inherited: secrets?.inherited, sent: secrets?.sent };
}

export function addSecrets({ spec }: PodTemplate, { inherited, sent }: PodSecrets): void {
  const [container] = spec.containers;
  for (const { name, secret, key } of inherited?.variables ?? []) {
    if (!container.env!.some(own => own.name === name)) {
      container.env!.push({ name, valueFrom: { secretKeyRef: { name: secret, key } } });
    }
  }
  const mounts: { path: string; subPath?: string; source: object }[] = [
    ...(inherited?.mounts ?? []),
    ...(sent ? [{ path: SENT, source: { secret: { secretName: sent.secret } } }] : [])
  ];
  for (const [at, { path: mountPath, subPath, source }] of mounts.entries()) {
    if (!container.volumeMounts!.some(own => own.mountPath === mountPath)) {
      const name = `secret-${at}`;
      spec.volumes!.push({ name, ...source });
      container.volumeMounts!.push({
        name,
        mountPath,
        readOnly: true,
        ...(subPath && { subPath })
      });
    }
  }
}
