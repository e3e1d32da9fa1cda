import { randomBytes } from 'node:crypto';
import { chmodSync, readFileSync } from 'node:fs';
import { parse } from 'yaml';
import { S3Store } from '../../src/gateway/stores/s3';
import { Namespace } from './namespace';
import { temporaryFolder } from './notebooks';

/** An admin's, of the cluster to burst to. Without one, another namespace of home stands for it. */
const KUBECONFIG = process.env.SLIPWAY_TEST_REMOTE_KUBECONFIG ?? process.env.KUBECONFIG!;
const { cluster } = parse(readFileSync(KUBECONFIG, 'utf8')).clusters[0];
const STORE = { accessKey: 'testbed', secretKey: 'testbed-secret', bucket: 'mlpipeline' };

/** As in docs/admin.md. */
const RULES = [
  { apiGroups: ['batch'], resources: ['jobs'], verbs: ['create', 'get', 'patch', 'delete'] },
  { apiGroups: [''], resources: ['secrets'], verbs: ['create', 'patch', 'delete'] },
  { apiGroups: [''], resources: ['services'], verbs: ['create'] },
  { apiGroups: [''], resources: ['pods/log'], verbs: ['get'] },
  {
    apiGroups: [''],
    resources: ['pods', 'events', 'resourcequotas', 'limitranges'],
    verbs: ['list']
  },
  {
    apiGroups: [''],
    resources: ['persistentvolumeclaims'],
    verbs: ['create', 'get', 'patch', 'delete']
  }
];

/** A rented namespace: restricted pod security, no operators, and a token with the fewest rights. */
export class Remote extends Namespace {
  readonly server: string = cluster.server;
  readonly ca = readFileSync(cluster['certificate-authority'], 'utf8');
  readonly exchange: S3Store;

  /** `store` is the address of a testbed's S3 server. */
  private constructor(readonly store: string) {
    super('rented', KUBECONFIG);
    const uri = `s3://${STORE.bucket}/${this.name}/slipway`;
    this.exchange = new S3Store({
      ...STORE,
      uri,
      endpoint: store,
      region: 'us-east-1',
      keysFrom: ''
    });
  }

  static async create(store: string): Promise<Remote> {
    const remote = new Remote(store);
    const labels = { 'pod-security.kubernetes.io/enforce': 'restricted' };
    const rbac = { apiVersion: 'rbac.authorization.k8s.io/v1', metadata: { name: 'burst' } };
    remote.apply(
      { kind: 'Namespace', metadata: { name: remote.name, labels } },
      { kind: 'ServiceAccount', metadata: { name: 'burst' } },
      { ...rbac, kind: 'Role', rules: RULES },
      {
        ...rbac,
        kind: 'RoleBinding',
        roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'Role', name: 'burst' },
        subjects: [{ kind: 'ServiceAccount', name: 'burst', namespace: remote.name }]
      }
    );
    await remote.untilReady();
    return remote;
  }

  /** The keys of a target that leads here. An override that is undefined removes its key. */
  values(overrides: Record<string, string | undefined> = {}): Record<string, string> {
    const values = {
      'remote-host': this.server,
      'remote-namespace': this.name,
      'remote-token': this.token(),
      'remote-ca': this.ca,
      'default-image': 'testbed.invalid/python:1',
      'minio-url': this.store,
      'minio-accesskey': STORE.accessKey,
      'minio-secretkey': STORE.secretKey,
      'minio-bucket': STORE.bucket,
      'minio-job-folder': this.name,
      ...overrides
    };
    return JSON.parse(JSON.stringify(values));
  }

  /** To be applied at home. */
  secret(name: string, overrides: Record<string, string | undefined> = {}): object {
    const data = Object.entries(this.values(overrides)).map(([key, value]) => [
      key,
      Buffer.from(value).toString('base64')
    ]);
    return { kind: 'Secret', metadata: { name }, data: Object.fromEntries(data) };
  }

  token(): string {
    return this.kubectl('create', 'token', 'burst').trim();
  }

  /** All tokens made so far stop working, within the API server's ten seconds of memory. */
  revokeTokens(): void {
    this.kubectl('delete', 'serviceaccount', 'burst');
    this.kubectl('create', 'serviceaccount', 'burst');
  }

  setQuota(hard: Record<string, string>): void {
    this.apply({ kind: 'ResourceQuota', metadata: { name: 'rent' }, spec: { hard } });
    this.kubectl('wait', 'resourcequota/rent', '--for=jsonpath={.status.used}');
  }

  /** A volume of the storage class that is named as this namespace. Returns its folder. */
  provideSharedVolume(): string {
    const folder = temporaryFolder({});
    chmodSync(folder, 0o777);
    this.apply({
      kind: 'PersistentVolume',
      metadata: { name: `${this.name}-${randomBytes(3).toString('hex')}` },
      spec: {
        capacity: { storage: '100Gi' },
        accessModes: ['ReadWriteMany'],
        storageClassName: this.name,
        hostPath: { path: folder }
      }
    });
    return folder;
  }

  /** All that runs have left on the cluster, and in the exchange apart from its cached inputs. */
  async leftovers(): Promise<string[]> {
    const objects = this.names('jobs,pods,services,secrets,configmaps,persistentvolumeclaims');
    return [
      ...objects.filter(name => name !== 'kube-root-ca.crt'),
      ...(await this.exchange.list('attempts/'))
    ];
  }

  get(kinds: string) {
    return JSON.parse(this.kubectl('get', kinds, '--output', 'json')).items;
  }
}
