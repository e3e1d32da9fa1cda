import type { V1Volume } from '@kubernetes/client-node';
import { type IBurstSetting, MOUNTS, type PodTemplate } from '../kubernetes/pod';
import type { IWorkload } from '../workloads/workload';

export const KEYS_FILE = 'keys.json';
/** Home sees a job's end within seconds. If home is away, the job is not to wait for it. */
export const KEEP_FINISHED_SECONDS = 60;
/** How long a Job outlasts home, even if its code hangs or its pods never start. */
export const LEASE_SECONDS = 7 * 86_400;
const STAGE = { write: `${MOUNTS.top}/stage`, read: `${MOUNTS.top}/data` };

/** Fit for restricted pod security, unless its user is root. It owes the namespace nothing. */
export function asBurstPod(pod: PodTemplate, { secret, stage, user }: IBurstSetting): PodTemplate {
  const [container] = pod.spec.containers;
  const runner = container.volumeMounts!.find(({ mountPath }) => mountPath === MOUNTS.runner)!;
  const volumes: V1Volume[] = pod.spec.volumes!.map(volume =>
    volume.name === runner.name ? { name: volume.name, secret: { secretName: secret } } : volume
  );
  const settings = {
    BURST: `${MOUNTS.runner}/${KEYS_FILE}`,
    ...(stage && { STAGE: STAGE.write, STAGE_VIEW: STAGE.read })
  };
  const staged = [
    { name: 'stage', mountPath: STAGE.write },
    { name: 'stage', mountPath: STAGE.read, readOnly: true }
  ];
  const isRoot = user === 0;
  return {
    metadata: pod.metadata,
    spec: {
      ...pod.spec,
      automountServiceAccountToken: false,
      securityContext: isRoot
        ? { runAsUser: 0 }
        : {
            runAsNonRoot: true,
            seccompProfile: { type: 'RuntimeDefault' },
            ...(user && { runAsUser: user, fsGroup: user, fsGroupChangePolicy: 'OnRootMismatch' })
          },
      containers: [
        {
          ...container,
          env: [
            ...container.env!,
            ...Object.entries(settings).map(([name, value]) => ({
              name: `SLIPWAY_RUNNER_${name}`,
              value
            }))
          ],
          volumeMounts: [...container.volumeMounts!, ...(stage ? staged : [])],
          ...(!isRoot && {
            securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } }
          })
        }
      ],
      volumes: [
        ...volumes,
        ...(stage ? [{ name: 'stage', persistentVolumeClaim: { claimName: stage } }] : [])
      ]
    }
  };
}

/** The job, made to remove itself soon after it ends. A TrainJob has no way to. */
export function shortLived(job: IWorkload): IWorkload {
  const spec = job.spec as { runPolicy?: object };
  const lifetime = { ttlSecondsAfterFinished: KEEP_FINISHED_SECONDS };
  if (spec.runPolicy) {
    return { ...job, spec: { ...spec, runPolicy: { ...spec.runPolicy, ...lifetime } } };
  }
  const leased = { activeDeadlineSeconds: LEASE_SECONDS, ...spec, ...lifetime };
  return job.kind === 'Job' ? { ...job, spec: leased } : job;
}
