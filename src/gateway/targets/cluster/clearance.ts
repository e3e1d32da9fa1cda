import type { V1Secret } from '@kubernetes/client-node';
import { SlipwayError } from '../../../contract/errors';
import type { Compute } from '../../../contract/notebook';
import type { Step } from '../../../contract/plan';
import type { Room } from '../../../contract/training';
import { listed } from '../../../core/format';
import { explainRefusal } from '../../../core/kubernetes/events';
import { podSecretsOf } from '../../../core/secrets/pod';
import { KINDS } from '../../../core/workloads/kinds';
import type { IWorkload } from '../../../core/workloads/workload';
import { type KubernetesClient, KubernetesError, tolerating } from '../../kubernetes/client';
import type { IClearance, ILaunch } from '../target';
import type { Namespace } from './namespace';
import type { IPrepared } from './preparation';
import { findRoom } from './room';
import type { TrainingOffer } from './training-offer';
import { resourceOf } from './workloads';

const DRY = { dryRun: true };

/** Ask the cluster about everything that could keep an attempt from starting. It creates nothing. */
export async function clear(
  namespace: Pick<Namespace, 'client' | 'provideRunner'>,
  offer: TrainingOffer,
  { attempt, step }: ILaunch,
  prepared: IPrepared
): Promise<IClearance> {
  const { client } = namespace;
  const { compute } = step;
  const { job, service, secret, notes } = prepared;
  const kind = KINDS[attempt.kind ?? 'job'];
  const resource = resourceOf({ kind: kind.id });
  // Object counts are part of the room, so a full quota is no refusal here.
  const tryCreating = <T>(creating: Promise<T>) =>
    tolerating([409], creating).catch((error: unknown) =>
      isOverQuota(error) ? null : Promise.reject(error)
    );
  try {
    const [accepted, room, mayCancel] = await Promise.all([
      tryCreating(client.create(resource, job, DRY)),
      roomFor(client, prepared),
      client.may('delete', resource),
      service && tryCreating(client.create('services', service, DRY)),
      secret && tryCreating(client.create('secrets', secret, DRY)),
      namespace.provideRunner(DRY),
      ...compute.secrets.map(({ name, key }) => requireSecret(client, name, key)),
      ...(compute.pullSecrets ?? []).map(name => requireSecret(client, name)),
      requireInherited(client, step)
    ]);
    if (!mayCancel) {
      notes.push(
        `This account may not delete ${kind.title}s, so it will not be able to cancel the run.`
      );
    }
    if (compute.queue) {
      await requireQueue(
        offer,
        compute,
        kind.title,
        accepted && kind.state(accepted as IWorkload).suspended
      );
    }
    return { room, notes };
  } catch (error) {
    if (
      error instanceof KubernetesError &&
      error.detail.includes('failed calling webhook') &&
      attempt.kind
    ) {
      throw new SlipwayError(
        'invalid',
        `A webhook that checks ${kind.title}s or their pods does not answer; ask an admin whether ${kind.controller} is running${kind.id === 'job' ? '' : ', or choose the kind job (Indexed Job)'}.`
      );
    }
    const isAboutTheJob =
      error instanceof KubernetesError && error.code === 'invalid' && error.status !== 404;
    throw isAboutTheJob ? new SlipwayError('invalid', explainRefusal(error.detail)) : error;
  }
}

/** Pod security and webhooks judge pods, and would let the job through. So one pod of each role is tried too. */
export async function roomFor(
  client: KubernetesClient,
  { job, demand, scalable }: Pick<IPrepared, 'job' | 'demand' | 'scalable'>
): Promise<Room> {
  const generateName = `${job.metadata!.name}-`;
  const [room, ...refusals] = await Promise.all([
    findRoom(client, scalable),
    ...demand.pods.map(({ template: { metadata, spec } }) =>
      client.create('pods', { metadata: { ...metadata, generateName }, spec }, DRY).then(
        () => null,
        (error: unknown) => (error instanceof KubernetesError ? error : Promise.reject(error))
      )
    )
  ]);
  // An account may be allowed jobs but not pods, which their controller creates.
  const isUntried = ({ detail }: KubernetesError) => /cannot create resource "pods"/.test(detail);
  const other = refusals.find(refusal => refusal && !isOverQuota(refusal) && !isUntried(refusal));
  if (other) {
    // No wait would mend it. Where the cause is a size, the room's words are the plainer.
    const isExplained =
      room.verdict === 'never' &&
      /must specify|usage per|ratio per|must be less than or equal to/.test(other.detail);
    throw isExplained ? new SlipwayError('invalid', room.message!) : other;
  }
  const overQuota = refusals.find(isOverQuota);
  return overQuota && room.verdict === 'fits'
    ? { ...room, verdict: 'busy', message: explainRefusal(overQuota.detail) }
    : room;
}

function isOverQuota(error: unknown): boolean {
  return error instanceof KubernetesError && error.detail.includes('exceeded quota');
}

/** Kueue suspends a job that it manages as it is created. Any other would ignore its queue. */
async function requireQueue(
  offer: TrainingOffer,
  { queue = '' }: Compute,
  title: string,
  isHeld: boolean | null
): Promise<void> {
  const queues = await offer.queues();
  if (queues && !queues.includes(queue)) {
    const fix = queues.length
      ? `choose ${listed(queues, 10)}`
      : 'choose no queue, and wait for room instead';
    throw new SlipwayError('invalid', `The namespace has no Kueue queue "${queue}"; ${fix}.`);
  }
  if (isHeld === false) {
    throw new SlipwayError(
      'invalid',
      `Kueue does not manage ${title}s in this namespace, so the queue "${queue}" would have no effect; choose ${title === 'Job' ? '' : 'the kind job (Indexed Job), or '}no queue.`
    );
  }
}

/** A run that is repeated names what the server had then, and its pods would wait for that for good. */
async function requireInherited(client: KubernetesClient, step: Step): Promise<void> {
  const { variables = [], mounts = [] } = podSecretsOf(step).inherited ?? {};
  const names = new Set([...variables.map(one => one.secret), ...mounts.flatMap(m => m.secrets)]);
  const check = async (name: string) => {
    const secret = await client.get<V1Secret>('secrets', name);
    const keys = variables.flatMap(one => (one.secret === name ? one.key : []));
    const lost = keys.find(key => !Object.hasOwn(secret?.data ?? {}, key));
    if (!secret || lost) {
      throw new SlipwayError(
        'invalid',
        `The Secret "${name}", which it inherits from the notebook server, ${secret ? `no longer has the key "${lost}"` : 'was deleted'}; restore it, or run the notebook anew.`
      );
    }
  };
  await Promise.all([...names].map(name => tolerating([403], check(name))));
}

async function requireSecret(client: KubernetesClient, name: string, key?: string): Promise<void> {
  const secret = await client.get<V1Secret>('secrets', name);
  if (secret && key && !Object.hasOwn(secret.data ?? {}, key)) {
    throw new SlipwayError(
      'invalid',
      `The Secret "${name}" has no key "${key}"; add it, or choose another.`
    );
  }
  if (!secret) {
    throw new SlipwayError(
      'invalid',
      `Namespace "${client.namespace}" has no Secret "${name}"; create it, or choose another.`
    );
  }
}
