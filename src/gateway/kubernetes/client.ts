import type {
  KubernetesObject,
  V1APIResourceList,
  V1SelfSubjectAccessReview
} from '@kubernetes/client-node';
import { type Problem, SlipwayError } from '../../contract/errors';
import { tryJson } from '../../core/text/json';
import { type Chunks, send, textOf } from '../io/http';
import type { IContext } from './contexts';
import { Credentials, type ICredentials } from './credentials';

const SILENCE_MS = 10_000;
/** By plural, and after a dot the version where there is more than one. */
const GROUPS = {
  configmaps: 'api/v1',
  events: 'api/v1',
  limitranges: 'api/v1',
  persistentvolumeclaims: 'api/v1',
  pods: 'api/v1',
  resourcequotas: 'api/v1',
  secrets: 'api/v1',
  serviceaccounts: 'api/v1',
  services: 'api/v1',
  deployments: 'apis/apps/v1',
  statefulsets: 'apis/apps/v1',
  rolebindings: 'apis/rbac.authorization.k8s.io/v1',
  authorizationpolicies: 'apis/security.istio.io/v1beta1',
  cronjobs: 'apis/batch/v1',
  jobs: 'apis/batch/v1',
  workflows: 'apis/argoproj.io/v1alpha1',
  pytorchjobs: 'apis/kubeflow.org/v1',
  tfjobs: 'apis/kubeflow.org/v1',
  mpijobs: 'apis/kubeflow.org/v1',
  'mpijobs.v2beta1': 'apis/kubeflow.org/v2beta1',
  notebooks: 'apis/kubeflow.org/v1',
  experiments: 'apis/kubeflow.org/v1beta1',
  suggestions: 'apis/kubeflow.org/v1beta1',
  trials: 'apis/kubeflow.org/v1beta1',
  inferenceservices: 'apis/serving.kserve.io/v1beta1',
  tensorboards: 'apis/tensorboard.kubeflow.org/v1alpha1',
  poddefaults: 'apis/kubeflow.org/v1alpha1',
  trainjobs: 'apis/trainer.kubeflow.org/v1alpha1',
  trainingruntimes: 'apis/trainer.kubeflow.org/v1alpha1',
  localqueues: 'apis/kueue.x-k8s.io/v1beta2',
  'localqueues.v1beta1': 'apis/kueue.x-k8s.io/v1beta1'
};
export type Resource = keyof typeof GROUPS;

/** Headers that leave out all of an object but its metadata. */
export const METADATA_ONLY = {
  list: { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' },
  watch: { accept: 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1' }
};

export interface ICall {
  query?: Record<string, string>;
  body?: object;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  silenceMs?: number;
}

/** The API server's own refusal. `detail` is its text, for callers that can say it better. */
export class KubernetesError extends SlipwayError {
  constructor(
    readonly status: number,
    readonly detail: string,
    code: Problem['code'],
    message: string
  ) {
    super(code, message);
  }
}

/** Null where the API server answers with one of these statuses. */
export async function tolerating<T>(statuses: number[], work: Promise<T>): Promise<T | null> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof KubernetesError && statuses.includes(error.status)) {
      return null;
    }
    throw error;
  }
}

/** Calls on one namespace. Objects pass as plain JSON, so no field is dropped. */
export class KubernetesClient {
  readonly server: URL;
  /** The answer to its latest request, if that was 401. */
  rejection: KubernetesError | null = null;

  constructor(
    env: NodeJS.ProcessEnv,
    readonly context: IContext,
    readonly namespace: string,
    readonly credentials: ICredentials = new Credentials(env, context.name)
  ) {
    const address = /^https?:\/\//.test(context.server)
      ? context.server
      : `https://${context.server}`;
    if (!URL.canParse(address)) {
      throw new SlipwayError(
        'invalid',
        `The server of context "${context.name}" is not an address; repair the kubeconfig.`
      );
    }
    this.server = new URL(address);
  }

  /** Wait for the user to sign in, and for the cluster to accept that. */
  async signIn({ anew }: { anew: boolean }): Promise<void> {
    await this.credentials.signIn?.(anew);
    await tolerating([403], this.json('GET', '/api'));
  }

  path(resource: Resource, name?: string): string {
    const collection = `/${GROUPS[resource]}/namespaces/${this.namespace}/${pluralOf(resource)}`;
    return name ? `${collection}/${encodeURIComponent(name)}` : collection;
  }

  get<T>(resource: Resource, name: string): Promise<T | null> {
    return tolerating([404], this.json<T>('GET', this.path(resource, name)));
  }

  async list<T>(resource: Resource, query: Record<string, string> = {}): Promise<T[]> {
    return (await this.json<{ items: T[] }>('GET', this.path(resource), { query })).items;
  }

  /** Names only, so that no Secret's content is fetched. */
  async names(resource: Resource, query: Record<string, string> = {}): Promise<string[]> {
    const list = await this.json<{ items: KubernetesObject[] | null }>('GET', this.path(resource), {
      headers: METADATA_ONLY.list,
      query
    });
    return (list.items ?? []).flatMap(item => item.metadata?.name ?? []);
  }

  async serves(resource: Resource): Promise<boolean> {
    const list = await tolerating(
      [404],
      this.json<V1APIResourceList>('GET', `/${GROUPS[resource]}`)
    );
    return list?.resources.some(({ name }) => name === pluralOf(resource)) ?? false;
  }

  may(verb: string, resource: Resource): Promise<boolean> {
    const [, group = ''] = /^apis\/(.*)\//.exec(GROUPS[resource]) ?? [];
    return this.allows({ verb, group, resource: pluralOf(resource) });
  }

  async allows(action: {
    verb: string;
    group: string;
    resource: string;
    subresource?: string;
  }): Promise<boolean> {
    const body = { spec: { resourceAttributes: { namespace: this.namespace, ...action } } };
    const path = '/apis/authorization.k8s.io/v1/selfsubjectaccessreviews';
    const review = await this.json<V1SelfSubjectAccessReview>('POST', path, { body });
    return review.status?.allowed ?? false;
  }

  create<T extends object>(resource: Resource, body: T, { dryRun = false } = {}): Promise<T> {
    const query = { fieldValidation: 'Strict', ...(dryRun && { dryRun: 'All' }) };
    return this.json<T>('POST', this.path(resource), { body, query });
  }

  async patch(resource: Resource, name: string, body: object): Promise<void> {
    const headers = { 'content-type': 'application/merge-patch+json' };
    await this.json('PATCH', this.path(resource, name), { body, headers });
  }

  async delete(resource: Resource, name: string): Promise<void> {
    // Without a policy, deleting a Job leaves its pods running.
    const query = { propagationPolicy: 'Background' };
    await tolerating([404], this.json('DELETE', this.path(resource, name), { query }));
  }

  async json<T>(method: string, path: string, call: ICall = {}): Promise<T> {
    const text = await textOf(await this.stream(method, path, call));
    try {
      return JSON.parse(text);
    } catch {
      throw this.unreachable('what answers there is not Kubernetes');
    }
  }

  async stream(method: string, path: string, call: ICall = {}, mayRetry = true): Promise<Chunks> {
    const { query = {}, body, signal, silenceMs = SILENCE_MS } = call;
    const options = await this.credentials.options();
    const reply = await send(this.server, {
      ...options,
      method,
      path: `${this.server.pathname.replace(/\/$/, '')}${path}?${new URLSearchParams(query)}`,
      headers: {
        ...(body && { 'content-type': 'application/json' }),
        ...call.headers,
        ...options.headers
      },
      body: body && Buffer.from(JSON.stringify(body)),
      signal,
      silenceMs,
      explain: fault => this.unreachable(fault)
    });
    if (reply.status === 401) {
      this.credentials.forget(options);
    } else {
      this.rejection = null;
      this.credentials.confirm?.(options);
    }
    if (reply.status < 300) {
      return reply.body;
    }
    const detail = messageIn(await textOf(reply.body)) ?? `HTTP ${reply.status}`;
    if (reply.status === 401 && mayRetry) {
      return this.stream(method, path, call, false);
    }
    const refusal = this.refusal(reply.status, detail);
    this.rejection = reply.status === 401 ? refusal : null;
    throw refusal;
  }

  refusal(status: number, detail: string): KubernetesError {
    const say = (code: Problem['code'], message: string) =>
      new KubernetesError(status, detail, code, message);
    const denied = /User "(.*?)" cannot (\w+) resource "(.*?)"/.exec(detail);
    if (status === 401) {
      return say(
        'forbidden',
        `The cluster does not accept the credentials of context "${this.context.name}"; they may have expired, so sign in again or renew the token.`
      );
    }
    if (status === 403 && denied) {
      return say(
        'forbidden',
        `${denied[1]} may not ${denied[2]} ${denied[3]} in namespace "${this.namespace}"; choose your own namespace, or ask an admin for that right.`
      );
    }
    if (status === 404 && detail.startsWith('namespaces ')) {
      return say(
        'invalid',
        `The cluster has no namespace "${this.namespace}"; choose one that exists.`
      );
    }
    if (status >= 500 || status === 429 || status < 400) {
      return say(
        'unreachable',
        `The cluster at ${this.server.origin} is not serving (${detail}); check its address, or try again later.`
      );
    }
    return say(
      status === 409 ? 'conflict' : 'invalid',
      `The cluster refused the request: ${detail.replace(/\.$/, '')}.`
    );
  }

  protected unreachable(cause: string): SlipwayError {
    const fix = /certificate/i.test(cause)
      ? 'give its CA as certificate-authority in the kubeconfig'
      : 'check the network or VPN, or choose another context';
    return new SlipwayError(
      'unreachable',
      `The cluster at ${this.server.origin} cannot be reached (${cause}); ${fix}.`
    );
  }
}

function pluralOf(resource: Resource): string {
  return resource.split('.')[0];
}

/** Of a Status, as the API server and the container runtime send it. */
export function messageIn(text: string): string | null {
  return (tryJson(text) as { message?: string } | null)?.message ?? null;
}
