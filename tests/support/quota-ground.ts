import type { V1Pod, V1ResourceQuota } from '@kubernetes/client-node';
import { expect, vi } from 'vitest';
import type { IDemand } from '../../src/core/room/demand';
import {
  KubernetesClient,
  KubernetesError,
  type Resource
} from '../../src/gateway/kubernetes/client';
import { findContext } from '../../src/gateway/kubernetes/contexts';
import { IMAGES, type Profile } from './cluster';
import type { IScenario } from './quota-cases';

const QUICKLY = { interval: 40, timeout: 20_000 };
const REFUSAL = /quota|usage per|ratio per|must be ((less|greater) than or )?equal to/;
const OBJECTS: Record<string, [Resource, object]> = {
  secrets: ['secrets', {}],
  services: ['services', { spec: { clusterIP: 'None' } }],
  'jobs.batch': [
    'jobs',
    {
      spec: {
        suspend: true,
        template: {
          spec: { restartPolicy: 'Never', containers: [{ name: 'main', image: IMAGES.plain }] }
        }
      }
    }
  ]
};

export function clientFor(kubeconfig: string, namespace: string): KubernetesClient {
  const env = { KUBECONFIG: kubeconfig };
  return new KubernetesClient(env, findContext(env), namespace);
}

/** A namespace in which the API server itself says whether a job fits, by creating all of it. */
export class Ground {
  readonly editor: KubernetesClient;
  readonly admin: KubernetesClient;
  /** How long to wait for the quota controller to notice what was deleted. */
  patienceMs = 2000;
  private readonly filled = new Set<Resource>();
  private trials = 0;

  constructor(readonly profile: Profile) {
    this.editor = clientFor(profile.kubeconfig(), profile.name);
    this.admin = clientFor(process.env.KUBECONFIG!, profile.name);
    // Where its cache has none of a kind, admission keeps what it then reads for 30 seconds.
    profile.apply(
      {
        kind: 'ResourceQuota',
        metadata: { name: 'lasting' },
        spec: { hard: { persistentvolumeclaims: '1' } }
      },
      {
        kind: 'LimitRange',
        metadata: { name: 'lasting' },
        spec: { limits: [{ type: 'PersistentVolumeClaim', max: { storage: '1Gi' } }] }
      }
    );
  }

  /** The holders come first, so they may use more than a quota allows. */
  async arrange({
    holders = [],
    limitRanges = [],
    quotas = []
  }: Partial<IScenario>): Promise<void> {
    await Promise.all([
      this.remove(['resourcequotas', 'limitranges'], 'test'),
      this.remove([...this.filled], 'test')
    ]);
    this.filled.clear();
    for (const { spec, hasEnded } of holders) {
      // Admission may remember the rules just removed.
      const { metadata } = await vi.waitFor(
        () => this.add<V1Pod>(this.editor, 'pods', { spec }, 'holder'),
        QUICKLY
      );
      if (hasEnded) {
        await this.patchStatus('pods', metadata!.name!, { phase: 'Succeeded' });
      }
    }
    await Promise.all(
      limitRanges.map(spec => this.add(this.admin, 'limitranges', { spec }, 'range'))
    );
    await Promise.all(
      quotas.map(spec => this.add(this.admin, 'resourcequotas', { spec }, 'quota'))
    );
    await expect
      .poll(async () => (await this.quotas()).every(it => it.status?.hard), QUICKLY)
      .toBe(true);
  }

  /** The refusal, or null where all of it was created. Only a whole job is ever kept. */
  async attempt({ pods, objects }: IDemand, { keep = false } = {}): Promise<string | null> {
    const before = await this.usage();
    const trial = `trial-${(this.trials += 1)}`;
    const wanted = [
      ...pods.flatMap(({ template, count }) => Array(count).fill(['pods', template])),
      ...Object.entries(objects).flatMap(([kind, count]) => Array(count).fill(OBJECTS[kind]))
    ] as [Resource, object][];
    const made = new Set<Resource>();
    let refusal: string | null = null;
    try {
      for (const [resource, body] of wanted) {
        await this.add(this.editor, resource, body, trial);
        made.add(resource);
      }
    } catch (error) {
      if (!(error instanceof KubernetesError && REFUSAL.test(error.detail))) {
        throw error;
      }
      refusal = error.detail;
    }
    if (made.size && (refusal || !keep)) {
      await this.remove([...made], `test=${trial}`);
      // The controller's earlier count may itself have been behind, and then it never comes back.
      const patience = { ...QUICKLY, timeout: this.patienceMs };
      await vi
        .waitFor(async () => expect(await this.usage()).toEqual(before), patience)
        .catch(() => {});
    }
    return refusal;
  }

  async patchStatus(resource: Resource, name: string, status: object): Promise<void> {
    const headers = { 'content-type': 'application/merge-patch+json' };
    await this.admin.json('PATCH', `${this.admin.path(resource, name)}/status`, {
      headers,
      body: { status }
    });
  }

  quotas(): Promise<V1ResourceQuota[]> {
    return this.editor.list('resourcequotas', { labelSelector: 'test' });
  }

  private async usage() {
    return (await this.quotas()).map(({ status }) => status?.used);
  }

  private add<T>(client: KubernetesClient, resource: Resource, body: object, label: string) {
    if (client === this.editor) {
      this.filled.add(resource);
    }
    const labels = { ...(body as V1Pod).metadata?.labels, test: label };
    return client.create(resource, {
      ...body,
      metadata: { generateName: `${label}-`, labels }
    }) as Promise<T>;
  }

  private async remove(resources: Resource[], labelSelector: string): Promise<void> {
    const query = { labelSelector, propagationPolicy: 'Background' };
    await Promise.all(
      resources.map(it => this.admin.json('DELETE', this.admin.path(it), { query }))
    );
  }
}
