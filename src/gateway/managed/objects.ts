import type { KubernetesObject, V1Pod } from '@kubernetes/client-node';
import { SlipwayError } from '../../contract/errors';
import type { JobLog } from '../../contract/jobs';
import type { Inspection, ManagedKind } from '../../contract/managed';
import { isObjectName } from '../../core/kubernetes/names';
import { toYaml } from '../../core/kubernetes/yaml';
import { type IManagedKind, type ISeen, see } from '../../core/managed/kind';
import { MANAGED_KINDS } from '../../core/managed/kinds';
import { explainObjectRefusal } from '../../core/managed/refusals';
import { replicasOf } from '../../core/managed/start';
import {
  type KubernetesClient,
  KubernetesError,
  type Resource,
  tolerating
} from '../kubernetes/client';
import { Workloads } from '../targets/cluster/workloads';
import { managedResource } from './resources';

/** Reads and changes single objects of one kind. Refusals come in plain words. */
export class ManagedObjects<T extends KubernetesObject = KubernetesObject> {
  readonly kind: IManagedKind;
  private readonly resource: Resource;

  constructor(
    readonly client: KubernetesClient,
    kind: ManagedKind
  ) {
    this.kind = MANAGED_KINDS[kind];
    this.resource = managedResource(kind);
  }

  async find(name: string): Promise<T | null> {
    return isObjectName(name) ? this.client.get<T>(this.resource, name) : null;
  }

  async require(name: string): Promise<T> {
    const object = await this.find(name);
    if (!object) {
      throw this.notFound(name);
    }
    return object;
  }

  /** Empty where the cluster lacks the kind, or the account may not list it. */
  async all(): Promise<T[]> {
    return (await tolerating([403, 404], this.client.list<T>(this.resource))) ?? [];
  }

  async see(name: string): Promise<ISeen<T>> {
    const object = await this.require(name);
    const [pods, events] = await Promise.all([
      this.pods(name),
      new Workloads(this.client).events()
    ]);
    return see(this.kind, object, pods, events);
  }

  async inspect(name: string): Promise<Inspection> {
    const seen = await this.see(name);
    const { object } = seen;
    // The notebook controller repeats those of its pod.
    const events = seen.events.filter(({ message }) => !message.startsWith('Reissued from '));
    const metadata = { ...object.metadata, managedFields: undefined };
    return { pods: replicasOf(seen, Date.now()), events, yaml: toYaml([{ ...object, metadata }]) };
  }

  async log(
    name: string,
    only?: string,
    seconds?: number,
    isWanted: (pod: V1Pod) => boolean = () => true
  ): Promise<JobLog> {
    await this.require(name);
    const sources = (await this.pods(name))
      .filter(isWanted)
      .map(pod => ({ pod, replica: pod.metadata!.name!, container: this.kind.logContainer?.(pod) }))
      .filter(({ replica }) => only === undefined || replica === only);
    return new Workloads(this.client).mergedLog(sources, seconds);
  }

  async create(object: T, options: { dryRun?: boolean } = {}): Promise<T> {
    const creating = this.client.create(this.resource, object, options);
    return this.plainly(object.metadata!.name!, creating, this.absent());
  }

  /** Before a form is offered. */
  async requireCreatable(): Promise<void> {
    const { client, resource } = this;
    const [isServed, isAllowed] = await Promise.all([
      client.serves(resource),
      client.may('create', resource)
    ]);
    if (!isServed) {
      throw this.absent();
    }
    if (!isAllowed) {
      throw new SlipwayError(
        'forbidden',
        `This account may not create ${this.kind.noun}s in namespace "${client.namespace}"; choose your own namespace, or ask an admin for that right.`
      );
    }
  }

  async patch(name: string, change: object): Promise<void> {
    await this.require(name);
    await this.plainly(name, this.client.patch(this.resource, name, change), this.notFound(name));
  }

  async delete(name: string): Promise<void> {
    await this.require(name);
    await this.plainly(name, this.client.delete(this.resource, name), this.notFound(name));
  }

  async pods(name: string): Promise<V1Pod[]> {
    const { podLabel, hasPod } = this.kind;
    const query =
      podLabel && name.length <= 63 ? { labelSelector: `${podLabel}=${name}` } : undefined;
    const pods = await tolerating([403], this.client.list<V1Pod>('pods', query));
    return pods?.filter(pod => hasPod(name, pod)) ?? [];
  }

  private async plainly<R>(name: string, work: Promise<R>, ifAbsent: SlipwayError): Promise<R> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof KubernetesError)) {
        throw error;
      }
      if (error.status === 404 && !error.detail.startsWith('namespaces ')) {
        throw ifAbsent;
      }
      const message = explainObjectRefusal(this.kind, name, error.detail);
      const code = error.status === 409 ? 'conflict' : 'invalid';
      throw message ? new KubernetesError(error.status, error.detail, code, message) : error;
    }
  }

  private absent(): SlipwayError {
    const { noun, controller } = this.kind;
    return new SlipwayError(
      'invalid',
      `The cluster has no ${noun}s; an admin adds them by installing ${controller}.`
    );
  }

  private notFound(name: string): SlipwayError {
    return new SlipwayError(
      'not-found',
      `Namespace "${this.client.namespace}" has no ${this.kind.noun} "${name}"; it may have been deleted.`
    );
  }
}

/** Has Kubernetes delete an object with this one. */
export function ownedBy({ apiVersion, kind, metadata }: KubernetesObject) {
  return [{ apiVersion: apiVersion!, kind: kind!, name: metadata!.name!, uid: metadata!.uid! }];
}
