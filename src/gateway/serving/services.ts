import { SlipwayError } from '../../contract/errors';
import type { Compute } from '../../contract/notebook';
import type { PlannedDeployment } from '../../contract/plan';
import type { ServedModel } from '../../contract/serving';
import { LABELS } from '../../core/kubernetes/names';
import { computeOf, describeService } from '../../core/serving/describe';
import { FORMATS, layOutModel } from '../../core/serving/formats';
import { patchBetween, servingResources } from '../../core/serving/manifest';
import {
  type DeploymentProblems,
  deploymentProblems,
  sizeProblems
} from '../../core/serving/problems';
import {
  artifactOf,
  type IModelSpec,
  type IService,
  NOTED,
  POD_LABELS,
  serverOf,
  STOP
} from '../../core/serving/service';
import { tolerating } from '../kubernetes/client';
import { ManagedObjects, ownedBy } from '../managed/objects';
import type { ClusterTarget } from '../targets/cluster/cluster';
import { Copies, copyId } from './copies';
import type { IModel } from './model';
import { placementAfter, withCompute, withRevision } from './predictor';
import { type IVerdict, roomForService } from './room';
import { type IStorage, storageOf } from './storage';

export type Wanted = Omit<PlannedDeployment, 'model'>;

/** A change that has passed every check but that of room. Nothing of it is made yet. */
export interface IProposal extends IVerdict {
  /** Returns what it asked the cluster for. */
  apply(): Promise<IService>;
}

const DRY = { dryRun: true };
const MODE = 'serving.kserve.io/deploymentMode';

/** Deploys, changes and deletes the namespace's served models. */
export class Services {
  readonly objects: ManagedObjects<IService>;

  constructor(private readonly target: ClusterTarget) {
    this.objects = new ManagedObjects(target.client, 'inferenceservice');
  }

  async describe(name: string): Promise<ServedModel> {
    return describeService(await this.objects.see(name), Date.now());
  }

  /** Without a model it checks all else, for one that is yet to be made. */
  async propose(wanted: Wanted, model: IModel | null, replace: boolean): Promise<IProposal> {
    const { target, objects } = this;
    const { name, compute, minReplicas, maxReplicas } = wanted;
    refuseAny(deploymentProblems(wanted, target.client.namespace));
    const laid = model && { model, ...layOutModel(model.shape, wanted.format, name) };
    const [existing, copies] = await Promise.all([
      replace ? objects.find(name) : null,
      Copies.of(target)
    ]);
    await (existing && this.requireReplaceable(existing));
    const copy = laid ? copyId(laid.model, laid.layout) : 'none';
    const folder = copies.folder(name, copy);
    const storage = await storageOf(target, folder, name, maxReplicas);
    const { spec } = FORMATS[laid?.format ?? wanted.format ?? 'sklearn'];
    const before = existing && serverOf(existing).server;
    const server: IModelSpec = {
      // What was added by hand, such as variables, stays unless the runtime changes.
      ...(before?.modelFormat?.name === spec.modelFormat.name && {
        env: before.env,
        args: before.args,
        name: before.name
      }),
      ...spec,
      storageUri: storage.uri,
      image: compute.image || undefined,
      resources: servingResources(compute),
      terminationMessagePolicy: 'FallbackToLogsOnError'
    };
    const service: IService = {
      apiVersion: 'serving.kserve.io/v1beta1',
      kind: 'InferenceService',
      metadata: {
        name,
        labels: { ...existing?.metadata?.labels, [LABELS.managedBy]: 'slipway' },
        annotations: defined({
          ...existing?.metadata?.annotations,
          ...storage.annotations,
          [STOP]: undefined,
          [NOTED.artifact]: laid?.model.artifact(laid.main),
          [NOTED.artifactName]: model?.name,
          [NOTED.features]: model?.features
        })
      },
      spec: {
        ...existing?.spec,
        predictor: withRevision({
          ...existing?.spec.predictor,
          ...placementAfter(existing?.spec.predictor, compute, storage.node),
          ...{ minReplicas, maxReplicas, model: server },
          labels: { ...existing?.spec.predictor.labels, [POD_LABELS.copy]: copy }
        })
      }
    };
    const { room, notes } = await this.judge(service, existing, true);
    const apply = async () => {
      try {
        await (laid && copies.write(folder, laid.model, laid.layout));
        await (existing ? this.replace(existing, service, storage) : this.create(service, storage));
      } catch (error) {
        await this.discard(copies, name, copy).catch(() => undefined); // Cleaning gets it later.
        throw error;
      }
      const pods = await objects.pods(name).catch(() => null);
      const users = pods && [existing?.spec.predictor, ...pods.map(pod => pod.metadata)];
      const kept = users?.map(user => user?.labels?.[POD_LABELS.copy]);
      // It is deployed whatever becomes of this.
      await (kept && copies.prune(name, [copy, ...kept]).catch(() => undefined));
      return service;
    };
    return { room, notes: [...notes, ...storage.notes], apply };
  }

  /** Of one that was made anywhere. All else of it stays. */
  async proposeChange(
    name: string,
    change: { compute?: Compute; minReplicas?: number; maxReplicas?: number }
  ): Promise<IProposal> {
    const existing = await this.objects.require(name);
    const before = existing.spec.predictor;
    const { compute, minReplicas = before.minReplicas ?? 1 } = change;
    const maxReplicas = change.maxReplicas ?? (before.maxReplicas || undefined);
    refuseAny(
      sizeProblems({
        compute: compute ?? computeOf(existing),
        minReplicas,
        maxReplicas: maxReplicas ?? Math.max(minReplicas, 1)
      })
    );
    const predictor = {
      ...(compute ? withCompute(existing, compute) : before),
      ...{ minReplicas, maxReplicas }
    };
    const service = { ...existing, spec: { ...existing.spec, predictor } };
    const apply = async () => {
      await this.objects.patch(name, changeOf(existing, service));
      return service;
    };
    return { ...(await this.judge(service, existing, Boolean(compute))), apply };
  }

  start(name: string): Promise<void> {
    return this.objects.patch(name, { metadata: { annotations: { [STOP]: null } } });
  }

  /** Returns what is left to say. */
  async delete(name: string): Promise<string[]> {
    const isOurs = artifactOf(await this.objects.require(name)) !== null;
    await this.objects.delete(name);
    try {
      await (isOurs &&
        this.target.wake().then(async () => (await Copies.of(this.target)).prune(name)));
      return [];
    } catch (error) {
      if (!(error instanceof SlipwayError)) {
        throw error;
      }
      return [`Its copy of the model stays until the store is cleaned. ${error.message}`];
    }
  }

  private async requireReplaceable(existing: IService): Promise<void> {
    const { name, deletionTimestamp } = existing.metadata!;
    if (deletionTimestamp || !artifactOf(existing)) {
      const cause = deletionTimestamp ? 'is still being deleted' : 'was not deployed by Slipway';
      throw new SlipwayError(
        'conflict',
        `The served model "${name}" ${cause}; choose another name.`
      );
    }
  }

  private async judge(
    service: IService,
    existing: IService | null,
    isNewVersion: boolean
  ): Promise<IVerdict> {
    const { objects, target } = this;
    const name = service.metadata!.name!;
    // The webhook's answer names the cluster's mode.
    const admitted = existing ?? (await objects.create(service, DRY));
    if (existing && !(await target.client.may('patch', 'inferenceservices'))) {
      throw new SlipwayError(
        'forbidden',
        `This account may not change served models in "${target.client.namespace}"; ask an admin for that right.`
      );
    }
    const pods = existing ? await objects.pods(name) : [];
    const { room, notes } = await roomForService(target.client, service, pods, isNewVersion);
    const isAlwaysOn = /^(Standard|RawDeployment)$/.test(
      admitted.metadata?.annotations?.[MODE] ?? ''
    );
    if (isAlwaysOn && service.spec.predictor.minReplicas === 0) {
      notes.push('Without Knative it cannot scale to zero, so one replica stays.');
    }
    return { room, notes };
  }

  /** Its companions come second and are owned by it, so that none can be left behind. */
  private async create(service: IService, storage: IStorage): Promise<void> {
    const created = await this.objects.create(service);
    try {
      await this.provide(created, storage);
    } catch (error) {
      await this.objects.delete(service.metadata!.name!).catch(() => undefined);
      throw error;
    }
  }

  private async replace(existing: IService, service: IService, storage: IStorage): Promise<void> {
    await this.provide(existing, storage);
    await this.objects.patch(service.metadata!.name!, changeOf(existing, service));
  }

  private async provide(owner: IService, { companions }: IStorage): Promise<void> {
    const { client } = this.target;
    for (const [resource, object] of companions) {
      const labels = { [LABELS.managedBy]: 'slipway' };
      const metadata = { ...object.metadata, labels, ownerReferences: ownedBy(owner) };
      if (!(await tolerating([409], client.create(resource, { ...object, metadata })))) {
        await client.patch(resource, metadata.name!, { ...object, metadata });
      }
    }
  }

  /** A request that failed may have arrived all the same, or an equal one may have won. */
  private async discard(copies: Copies, name: string, copy: string): Promise<void> {
    const [live, pods] = await Promise.all([this.objects.find(name), this.objects.pods(name)]);
    const users = live && !live.metadata?.deletionTimestamp ? pods.map(pod => pod.metadata) : null;
    const isUsed =
      users &&
      [live!.spec.predictor, ...users].some(one => one?.labels?.[POD_LABELS.copy] === copy);
    await (isUsed ? undefined : copies.store.remove(copies.folder(name, copy)));
  }
}

function refuseAny(problems: DeploymentProblems): void {
  const [problem] = Object.values(problems);
  if (problem) {
    throw new SlipwayError('invalid', problem);
  }
}

function defined(fields: Record<string, string | undefined>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : [[key, value]]))
  );
}

function changeOf(before: IService, after: IService): object {
  const own = ({ metadata, spec }: IService) => ({
    metadata: { labels: metadata?.labels ?? {}, annotations: metadata?.annotations ?? {} },
    spec
  });
  return patchBetween(own(before), own(after)) as object;
}
