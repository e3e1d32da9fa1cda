import type { V1Secret } from '@kubernetes/client-node';
import { messageOf } from '../../../contract/errors';
import type { TrainingChoices, WorkloadKind } from '../../../contract/training';
import type { IOffer } from '../../../core/workloads/choose-kind';
import type { IPodDefault } from '../../../core/workloads/pod-defaults';
import {
  chooseRuntime,
  type IRuntime,
  type IRuntimeObject,
  readRuntime,
  runtimeOrStock
} from '../../../core/workloads/runtimes';
import { runtimePatch } from '../../../core/workloads/trainjob';
import type { ITrainerApi } from '../../../core/workloads/workload';
import { memoizeFor } from '../../io/memo';
import { type KubernetesClient, KubernetesError, tolerating } from '../../kubernetes/client';
import { resourceOf } from './workloads';

/** Long enough for one submit, or some edits of the form; short enough to notice an install. */
const FRESH_MS = 20_000;
const CUSTOM_KINDS = ['pytorchjob', 'tfjob', 'trainjob'] as const;
const SHAPES = ['runtimePatches', 'podTemplateOverrides'] as const;

/** Finds out which ways to train the cluster offers to this account. */
export class TrainingOffer {
  constructor(private readonly client: KubernetesClient) {}

  private readonly kinds = memoizeFor(FRESH_MS, async (): Promise<WorkloadKind[]> => {
    const usable = CUSTOM_KINDS.map(async kind => {
      const resource = resourceOf({ kind });
      const [isServed, isAllowed] = await Promise.all([
        this.client.serves(resource),
        this.client.may('create', resource)
      ]);
      return isServed && isAllowed ? [kind] : [];
    });
    return [...(await Promise.all(usable)).flat(), 'job'];
  });

  private readonly runtimes = memoizeFor(FRESH_MS, async (): Promise<IRuntime[]> => {
    const lists = [
      this.client.path('trainingruntimes'),
      '/apis/trainer.kubeflow.org/v1alpha1/clustertrainingruntimes'
    ].map(path =>
      tolerating([403, 404], this.client.json<{ items: IRuntimeObject[] }>('GET', path))
    );
    return (await Promise.all(lists)).flatMap(list => list?.items.map(readRuntime) ?? []);
  });

  private readonly shape = memoizeFor(FRESH_MS, async (): Promise<ITrainerApi['shape'] | null> => {
    for (const field of SHAPES) {
      if (await this.knows({ [field]: [] })) {
        return field;
      }
    }
    return null;
  });

  private readonly takesGracePeriod = memoizeFor(FRESH_MS, () =>
    this.knows({
      runtimePatches: [runtimePatch('node', { spec: { terminationGracePeriodSeconds: 1 } })]
    })
  );

  async offer(runtime: string): Promise<IOffer> {
    const kinds = await this.kinds();
    if (!kinds.includes('trainjob')) {
      return { kinds, trainJobObstacle: null };
    }
    const [shape, runtimes] = await Promise.all([this.shape(), this.runtimes()]);
    try {
      chooseRuntime(runtimes, runtime);
    } catch (error) {
      return { kinds, trainJobObstacle: messageOf(error) };
    }
    const tooOld =
      "This cluster's Trainer is older than 2.1 and cannot keep Istio's sidecar out of its pods; choose the kind job (Indexed Job), or ask an admin to upgrade it.";
    return { kinds, trainJobObstacle: shape ? null : tooOld };
  }

  async trainerApi(runtime: string, wholeSecrets: string[]): Promise<ITrainerApi> {
    const keysOf = async (name: string) => {
      const secret = await this.client.get<V1Secret>('secrets', name);
      return [name, Object.keys(secret?.data ?? {})] as const;
    };
    const [shape, takesGracePeriod, runtimes, keys] = await Promise.all([
      this.shape(),
      this.takesGracePeriod(),
      this.runtimes(),
      Promise.all(wholeSecrets.map(keysOf))
    ]);
    return {
      shape: shape ?? 'podTemplateOverrides',
      takesGracePeriod,
      runtime: runtimeOrStock(runtimes, runtime),
      secretKeys: Object.fromEntries(keys)
    };
  }

  /** Empty where there is no Kueue, and null where its queues cannot be read. */
  async queues(): Promise<string[] | null> {
    for (const resource of ['localqueues', 'localqueues.v1beta1'] as const) {
      if (await this.client.serves(resource)) {
        return tolerating([403], this.client.names(resource));
      }
    }
    return [];
  }

  async podDefaults(): Promise<IPodDefault[] | null> {
    return (await this.client.serves('poddefaults'))
      ? tolerating([403], this.client.list<IPodDefault>('poddefaults'))
      : [];
  }

  async choices(): Promise<TrainingChoices> {
    const fieldSelector = 'type=kubernetes.io/dockerconfigjson';
    const [kinds, runtimes, podDefaults, queues, pullSecrets] = await Promise.all([
      this.kinds(),
      this.runtimes(),
      this.podDefaults(),
      this.queues(),
      tolerating([403], this.client.names('secrets', { fieldSelector }))
    ]);
    return {
      kinds,
      runtimes: runtimes.flatMap(({ name, framework, obstacle }) =>
        obstacle ? [] : { name, framework }
      ),
      podDefaults:
        podDefaults?.map(({ metadata, spec }) => ({
          name: metadata!.name!,
          description: spec?.desc ?? ''
        })) ?? null,
      queues,
      pullSecrets
    };
  }

  /** Trainer changed its fields without changing its version, so the server is asked about them. */
  private knows(spec: object): Promise<boolean> {
    const metadata = { name: 'slipway-probe' };
    const probe = { apiVersion: 'trainer.kubeflow.org/v1alpha1', kind: 'TrainJob', metadata, spec };
    return this.client.create('trainjobs', probe, { dryRun: true }).then(
      () => true,
      (error: unknown) =>
        error instanceof KubernetesError
          ? !error.detail.includes('unknown field')
          : Promise.reject(error)
    );
  }
}
