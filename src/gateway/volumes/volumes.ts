import type {
  KubernetesObject,
  V1PersistentVolumeClaim,
  V1Pod,
  V1ResourceQuota
} from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import type { NewVolume, Volume } from '../../contract/volumes';
import { parseQuantity } from '../../core/kubernetes/quantity';
import { see } from '../../core/managed/kind';
import type { NotebookObject } from '../../core/servers/kind';
import type { Tensorboard } from '../../core/tensorboards/kind';
import { formatMemory } from '../../core/usage/format';
import { growthProblem, toClaim, volumeProblems } from '../../core/volumes/claim';
import { describeVolume } from '../../core/volumes/describe';
import { VOLUME } from '../../core/volumes/kind';
import { claimsNamedIn, describeUsers, usersOfClaims } from '../../core/volumes/users';
import { holding, type IWorkload } from '../../core/workloads/workload';
import {
  type KubernetesClient,
  KubernetesError,
  type Resource,
  tolerating
} from '../kubernetes/client';
import { ManagedObjects } from '../managed/objects';

/** Each may have no pod now, and make one later. */
const LATER_USERS: [Resource, title: string][] = [
  ['deployments', 'Deployment'],
  ['statefulsets', 'StatefulSet'],
  ['cronjobs', 'CronJob'],
  ['jobs', 'Job'],
  ['pytorchjobs', 'PyTorchJob'],
  ['tfjobs', 'TFJob'],
  ['trainjobs', 'TrainJob'],
  ['experiments', 'Experiment'],
  ['inferenceservices', 'InferenceService']
];

/** Creates, grows and deletes volume claims. What it decides on is read anew, never from a watch. */
export class Volumes {
  readonly objects: ManagedObjects<V1PersistentVolumeClaim>;

  constructor(private readonly client: KubernetesClient) {
    this.objects = new ManagedObjects(client, 'volume');
  }

  /** With the users that have no pod, of whatever kind. */
  async current(): Promise<Volume[]> {
    const { client } = this;
    const [claims, pods, servers, tensorboards, others] = await Promise.all([
      this.objects.all(),
      client.list<V1Pod>('pods'),
      new ManagedObjects<NotebookObject>(client, 'notebook').all(),
      new ManagedObjects<Tensorboard>(client, 'tensorboard').all(),
      Promise.all(LATER_USERS.map(([resource, title]) => this.laterUsers(resource, title)))
    ]);
    const users = usersOfClaims({ pods, servers, tensorboards, others: others.flat() });
    return claims.map(claim =>
      describeVolume(see(VOLUME, claim, [], []), users.get(claim.metadata!.name!) ?? [])
    );
  }

  async storageClasses(): Promise<string[]> {
    const path = '/apis/storage.k8s.io/v1/storageclasses';
    const all = await tolerating(
      [403],
      this.client.json<{ items: KubernetesObject[] }>('GET', path)
    );
    const names = all
      ? all.items.map(({ metadata }) => metadata!.name!)
      : (await this.objects.all()).flatMap(({ spec, status }) =>
          status?.phase === 'Bound' ? spec?.storageClassName || [] : []
        );
    return [...new Set(names)].sort();
  }

  async create(volume: NewVolume): Promise<void> {
    const [problem] = Object.values(volumeProblems(volume, []));
    if (problem) {
      throw new SlipwayError('invalid', problem);
    }
    await this.objects.create(toClaim(volume));
  }

  /** A dry run judges each claim by itself, so their sum is held against the quotas too. */
  async check(claims: V1PersistentVolumeClaim[]): Promise<void> {
    await Promise.all(claims.map(claim => this.objects.create(claim, { dryRun: true })));
    const bytes = (text = '0') => parseQuantity(text) ?? 0;
    const need = claims.reduce(
      (sum, { spec }) => sum + bytes(spec?.resources?.requests?.storage),
      0
    );
    const quotas = await tolerating([403], this.client.list<V1ResourceQuota>('resourcequotas'));
    for (const { metadata, status } of need ? (quotas ?? []) : []) {
      const [hard, used] = [status?.hard, status?.used].map(all => all?.['requests.storage']);
      if (hard && bytes(used) + need > bytes(hard)) {
        throw new SlipwayError(
          'invalid',
          `The quota ${metadata!.name} has no room for ${formatMemory(need)} more of storage, with ${used ?? 0} of ${hard} in use; ask for less, or delete a volume.`
        );
      }
    }
  }

  async grow(name: string, size: string): Promise<void> {
    const claim = await this.objects.require(name);
    const volume = describeVolume(see(VOLUME, claim, [], []), []);
    const problem = volume.isBound
      ? growthProblem(size, volume.size)
      : `The volume "${name}" has no storage yet, and so cannot grow; delete it, and create a larger one.`;
    if (problem) {
      throw new SlipwayError('invalid', problem);
    }
    const change = { spec: { resources: { requests: { storage: size } } } };
    await this.objects.patch(name, change).catch((error: unknown) => {
      throw error instanceof KubernetesError && error.detail.includes('must support resize')
        ? new SlipwayError(
            'invalid',
            `The storage of the volume "${name}" cannot grow; create a larger volume and copy the files, or ask an admin to allow expansion for its class.`
          )
        : error;
    });
  }

  async delete(name: string): Promise<void> {
    const { users = [] } = (await this.current()).find(volume => volume.name === name) ?? {};
    if (users.length) {
      throw new SlipwayError(
        'conflict',
        `The volume "${name}" is in use by ${describeUsers(users)}; delete that first.`
      );
    }
    await this.objects.delete(name);
  }

  private async laterUsers(resource: Resource, title: string) {
    const all = (await tolerating([403, 404], this.client.list<IWorkload>(resource))) ?? [];
    // What another object made is known by that one.
    return all
      .filter(one => !one.metadata?.ownerReferences?.some(({ controller }) => controller))
      .filter(one => !holding(one, 'Complete', 'Succeeded', 'Failed'))
      .map(({ metadata, spec }) => ({ title, name: metadata!.name!, claims: claimsNamedIn(spec) }));
  }
}
