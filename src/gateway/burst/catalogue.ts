import type { V1Secret } from '@kubernetes/client-node';
import {
  type BurstTarget,
  type BurstTargets,
  CONTEXT_PREFIX,
  SECRET_PREFIX
} from '../../contract/burst';
import { type ClusterChoice, IN_CLUSTER } from '../../contract/connection';
import { SlipwayError, toProblem } from '../../contract/errors';
import { TargetName } from '../../contract/runs';
import {
  DEFAULT_OPTIONS,
  type IExchangeAddress,
  isTarget,
  TargetSecret,
  type TargetValues
} from '../../core/burst/definition';
import { listed } from '../../core/format';
import { isObjectName } from '../../core/kubernetes/names';
import { KUBEFLOW_SECRET } from '../../core/store/kubeflow';
import type { IHost } from '../host/host';
import { readSettings } from '../host/settings';
import { decodeText } from '../io/files';
import { KubernetesClient, tolerating } from '../kubernetes/client';
import { type IContext, readContexts } from '../kubernetes/contexts';
import { parseEndpoint } from '../stores/location';
import { S3Store } from '../stores/s3';
import type { IStore } from '../stores/store';
import { ClusterTarget } from '../targets/cluster/cluster';
import { LocalTarget } from '../targets/local';
import type { ITarget } from '../targets/target';
import { RemoteClient } from './remote-client';
import { Site } from './site';

export function valuesOf({ data = {} }: V1Secret): TargetValues {
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [key, decodeText(Buffer.from(value, 'base64'))])
  );
}

/** An empty field means what kubectl would use. Null where that is no cluster. */
export function secretsCluster(host: IHost, choice: Partial<ClusterChoice>): ClusterTarget | null {
  return choice.context || readContexts(host.env).current ? new ClusterTarget(host, choice) : null;
}

/** Null where it has none, or its settings name none that could be used. */
export function storeIfAny(home: ITarget): Promise<IStore | null> {
  return home
    .store()
    .catch((error: unknown) =>
      error instanceof SlipwayError && ['no-store', 'invalid'].includes(error.code)
        ? null
        : Promise.reject(error)
    );
}

/** The burst targets that a user can name: the Secrets of one namespace, and kubeconfig contexts. */
export class Catalogue {
  /** `cluster` holds the Secrets. Without one, only contexts are targets. */
  constructor(
    private readonly host: IHost,
    private readonly cluster: ClusterTarget | null
  ) {}

  static of(home: ITarget, secretsIn: ClusterChoice | null): Catalogue {
    const { host } = home;
    const cluster =
      home instanceof ClusterTarget ? home : secretsIn && secretsCluster(host, secretsIn);
    return new Catalogue(host, cluster);
  }

  get secretsIn(): ClusterChoice | null {
    const client = this.cluster?.client;
    return client ? { context: client.context.name, namespace: client.namespace } : null;
  }

  async list(): Promise<BurstTargets> {
    let problem: BurstTargets['problem'] = null;
    const secrets = await this.secrets().catch((error: unknown) => {
      problem = toProblem(error);
      return [];
    });
    const described = secrets.map(secret =>
      this.describe(secret.metadata!.name!, valuesOf(secret))
    );
    const contexts = this.contexts().map(({ name, server, namespace }): BurstTarget => {
      const unknown = { defaultImage: null, problem: null };
      return { name: CONTEXT_PREFIX + name, source: 'context', server, namespace, ...unknown };
    });
    return { targets: [...(await Promise.all(described)), ...contexts], problem };
  }

  async describe(secret: string, values: TargetValues): Promise<BurstTarget> {
    const named = { name: nameOfSecret(secret), source: 'secret' } as const;
    try {
      const { client, options } = await this.fromValues(secret, values);
      const [server, defaultImage] = [client.server.origin, options.defaultImage || null];
      return { ...named, server, namespace: client.namespace, defaultImage, problem: null };
    } catch (error) {
      const unknown = { server: null, namespace: null, defaultImage: null };
      return { ...named, ...unknown, problem: toProblem(error) };
    }
  }

  /** Reads the target as it is now. A Secret comes before a context of the same name. */
  async open(name: string): Promise<Site> {
    const [, prefix = '', bare] = /^(secret:|context:)?(.*)$/s.exec(name)!;
    const { all } = readContexts(this.host.env);
    const context = prefix === SECRET_PREFIX ? undefined : all.find(one => one.name === bare);
    const secret =
      prefix !== CONTEXT_PREFIX && isObjectName(bare)
        ? await this.cluster?.client.get<V1Secret>('secrets', bare).catch((error: unknown) => {
            if (!context) {
              throw error;
            }
          })
        : null;
    if (secret) {
      return this.fromValues(bare, valuesOf(secret));
    }
    if (context) {
      return this.fromContext(context);
    }
    throw await this.absence(name);
  }

  async fromValues(secret: string, values: TargetValues): Promise<Site> {
    const { client } = this.cluster!;
    const read = new TargetSecret(secret, values);
    const login = read.login(client.namespace);
    const stock = read.hasStoreKeys()
      ? null
      : await tolerating([403], client.get<V1Secret>('secrets', KUBEFLOW_SECRET));
    const { accesskey = '', secretkey = '' } = stock ? valuesOf(stock) : {};
    const keys = { accessKey: accesskey.trim(), secretKey: secretkey.trim() };
    return new Site(this.host, {
      name: nameOfSecret(secret),
      secret,
      client: new RemoteClient(secret, login),
      store: read.exchange(keys.accessKey && keys.secretKey ? keys : null),
      options: read.options()
    });
  }

  /** Home's own store, if that is S3, with its address as pods know it. */
  async homeStore(): Promise<IExchangeAddress | null> {
    for (const home of [new LocalTarget(this.host), this.cluster]) {
      const store = home && (await storeIfAny(home));
      // One that only home's pods reach is of no use to another cluster.
      if (store instanceof S3Store && !(await store.location.detour?.way())) {
        const { s3PodEndpoint } = await readSettings(this.host);
        const remoteEndpoint = parseEndpoint(s3PodEndpoint || store.location.endpoint);
        return { ...store.location, remoteEndpoint, insecure: false };
      }
    }
    return null;
  }

  private async fromContext(context: IContext): Promise<Site> {
    const store = await this.homeStore();
    if (!store) {
      throw new SlipwayError(
        'no-store',
        `Bursting to the context "${context.name}" takes an S3 store that both sides reach, and home has none; if that is your own cluster, connect to it instead ("Use a cluster…", or --target cluster), else name a store with SLIPWAY_STORE or add the context as a burst target with one of its own.`
      );
    }
    return new Site(this.host, {
      name: CONTEXT_PREFIX + context.name,
      secret: null,
      client: new KubernetesClient(this.host.env, context, context.namespace),
      store: { ...store, uri: `${store.uri}/burst` },
      options: DEFAULT_OPTIONS
    });
  }

  private async secrets(): Promise<V1Secret[]> {
    const query = { fieldSelector: 'type=Opaque' };
    const all = (await this.cluster?.client.list<V1Secret>('secrets', query)) ?? [];
    return all.filter(secret => isTarget(secret.data ?? {}));
  }

  private contexts(): IContext[] {
    const isHome = ({ name, namespace }: IContext) =>
      name === IN_CLUSTER ||
      (name === this.secretsIn?.context && namespace === this.secretsIn.namespace);
    return readContexts(this.host.env).all.filter(context => !isHome(context));
  }

  private async absence(name: string): Promise<SlipwayError> {
    const { targets } = await this.list();
    const where = this.cluster
      ? `namespace "${this.cluster.client.namespace}" has no such Secret, and the kubeconfig no such context`
      : 'no cluster is configured that could hold such a Secret';
    const known = listed([...TargetName.options, ...targets.map(target => target.name)], 12);
    return new SlipwayError(
      'invalid',
      `There is no target "${name}" (${where}); choose among ${known}, or add a burst target.`
    );
  }
}

export function secretOf(name: string): string {
  return name.startsWith(SECRET_PREFIX) ? name.slice(SECRET_PREFIX.length) : name;
}

function nameOfSecret(secret: string): string {
  return TargetName.safeParse(secret).success ? SECRET_PREFIX + secret : secret;
}
