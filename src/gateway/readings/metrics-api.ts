import * as z from 'zod';
import { LABELS } from '../../core/kubernetes/names';
import { parseQuantity } from '../../core/kubernetes/quantity';
import { startOf } from '../io/http';
import { type KubernetesClient, KubernetesError } from '../kubernetes/client';

const PAGE = 500;
/** metrics-server takes no notice of `limit`. This is room for some 10,000 pods. */
const MOST_BYTES = 8 << 20;
const REFUSED_FOR_MS = 10 * 60_000;
const FAILED_FOR_MS = 2 * 60_000;

const Amount = z.string().transform(parseQuantity).catch(null);
const Page = z.object({
  metadata: z.object({ continue: z.string().optional() }).optional(),
  items: z.array(
    z.object({
      metadata: z.object({ name: z.string() }),
      timestamp: z.string().transform(text => Date.parse(text)),
      containers: z
        .array(z.object({ name: z.string(), usage: z.object({ cpu: Amount, memory: Amount }) }))
        .catch([])
    })
  )
});
export type PodMetrics = z.infer<typeof Page>['items'][number];

/** metrics.k8s.io, which a stock Kubeflow account may not read and many clusters lack. */
export class MetricsApi {
  private restsUntil = 0;

  constructor(
    private readonly client: KubernetesClient,
    private readonly now: () => number
  ) {}

  /** By pod. It is empty where the API is forbidden, absent or down. */
  async read(): Promise<Map<string, PodMetrics>> {
    if (this.now() < this.restsUntil) {
      return new Map();
    }
    try {
      return await this.list();
    } catch (error) {
      const isRefusal = error instanceof KubernetesError && [403, 404].includes(error.status);
      this.restsUntil = this.now() + (isRefusal ? REFUSED_FOR_MS : FAILED_FOR_MS);
      return new Map();
    }
  }

  private async list(): Promise<Map<string, PodMetrics>> {
    const path = `/apis/metrics.k8s.io/v1beta1/namespaces/${this.client.namespace}/pods`;
    const query = { limit: String(PAGE), labelSelector: `${LABELS.component}!=step` };
    const pods = new Map<string, PodMetrics>();
    let [room, next] = [MOST_BYTES, ''];
    do {
      const call = { query: { ...query, ...(next && { continue: next }) } };
      const body = await startOf(await this.client.stream('GET', path, call), room + 1);
      if (body.length > room) {
        throw new RangeError('The list of metrics is too long.');
      }
      const page = Page.parse(JSON.parse(body.toString()));
      page.items.forEach(item => pods.set(item.metadata.name, item));
      [room, next] = [room - body.length, page.metadata?.continue ?? ''];
    } while (next);
    return pods;
  }
}
