import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { parse } from 'yaml';
import { S3Store } from '../../src/gateway/stores/s3';
import { Namespace } from './namespace';
import { type Files, temporaryFolder } from './notebooks';
import { Project } from './project';

/** What testbed/kubeflow.sh provides. */
export const IMAGES = {
  plain: 'testbed.invalid/python:1',
  oldest: 'testbed.invalid/python:3.9',
  notebook: process.env.SLIPWAY_TEST_NOTEBOOK_IMAGE ?? 'testbed.invalid/notebook:1',
  training: 'testbed.invalid/training:1'
};
const { SLIPWAY_TEST_ADMIN_KUBECONFIG, KUBECONFIG = `${homedir()}/.kube/config` } = process.env;
const ADMIN = SLIPWAY_TEST_ADMIN_KUBECONFIG ?? KUBECONFIG;
const admin = parse(readFileSync(ADMIN, 'utf8')).clusters[0].cluster;
export const API_SERVER: string = admin.server;
export const NODE_ADDRESS = new URL(API_SERVER).hostname;
/** What testbed/prometheus.sh starts. It scrapes the kubelet's cAdvisor. */
export const PROMETHEUS_URL = `http://${NODE_ADDRESS}:9090`;
export const S3 = {
  AWS_ENDPOINT_URL: `http://${NODE_ADDRESS}:9000`,
  AWS_ACCESS_KEY_ID: 'testbed',
  AWS_SECRET_ACCESS_KEY: 'testbed-secret'
};

/** Takes away the store that `Profile.project` gives. */
export const NO_STORE = {
  SLIPWAY_STORE: '',
  AWS_ENDPOINT_URL: '',
  AWS_ACCESS_KEY_ID: '',
  AWS_SECRET_ACCESS_KEY: ''
};

export function testbedStore(uri: string): S3Store {
  const keys = { accessKey: S3.AWS_ACCESS_KEY_ID, secretKey: S3.AWS_SECRET_ACCESS_KEY };
  return new S3Store({
    ...keys,
    uri,
    endpoint: S3.AWS_ENDPOINT_URL,
    region: 'us-east-1',
    keysFrom: ''
  });
}

/** A namespace as Kubeflow makes it. The product acts as its default-editor; only set-up is done as admin. */
export class Profile extends Namespace {
  static async create(): Promise<Profile> {
    const profile = new Profile('team', ADMIN);
    const subjects = [{ kind: 'ServiceAccount', name: 'default-editor', namespace: profile.name }];
    profile.apply(
      {
        kind: 'Namespace',
        metadata: {
          name: profile.name,
          labels: { 'pod-security.kubernetes.io/enforce': 'baseline' }
        }
      },
      { kind: 'ServiceAccount', metadata: { name: 'default-editor' } },
      {
        apiVersion: 'rbac.authorization.k8s.io/v1',
        kind: 'RoleBinding',
        metadata: { name: 'default-editor' },
        roleRef: {
          apiGroup: 'rbac.authorization.k8s.io',
          kind: 'ClusterRole',
          name: 'kubeflow-edit'
        },
        subjects
      }
    );
    await profile.untilReady();
    return profile;
  }

  get(kind: string, name?: string) {
    return JSON.parse(this.kubectl('get', kind, ...(name ? [name] : []), '--output', 'json'));
  }

  /** All that a run could leave in the namespace. */
  leftovers(): string[] {
    return this.names('jobs,pytorchjobs,tfjobs,trainjobs,pods,services,secrets,configmaps').filter(
      name => name !== 'kube-root-ca.crt'
    );
  }

  setQuota(hard: Record<string, string>): void {
    this.apply({ kind: 'ResourceQuota', metadata: { name: 'kf-resource-quota' }, spec: { hard } });
    this.kubectl('wait', 'resourcequota/kf-resource-quota', '--for=jsonpath={.status.used}');
  }

  token(account = 'default-editor', ...options: string[]): string {
    return this.kubectl('create', 'token', account, ...options).trim();
  }

  kubeconfig({ server = API_SERVER, user = { token: this.token() } as object } = {}): string {
    const config = {
      clusters: [{ name: 'testbed', cluster: { ...admin, server } }],
      users: [{ name: 'user', user }],
      contexts: [
        { name: 'testbed', context: { cluster: 'testbed', user: 'user', namespace: this.name } }
      ],
      'current-context': 'testbed'
    };
    return path.join(temporaryFolder({ config }), 'config');
  }

  /** A user outside the cluster, with a store of their own on S3. */
  project(files: Files, env: NodeJS.ProcessEnv = {}): Project {
    const store = `s3://runs/${this.name}/${randomBytes(3).toString('hex')}`;
    return new Project(files, {
      KUBECONFIG: this.kubeconfig(),
      SLIPWAY_STORE: store,
      ...S3,
      ...env
    });
  }

  /** Nothing on the testbed provisions volumes. Returns the folder that backs this one. */
  provideVolume(claim: string, files: Files = {}): string {
    const folder = temporaryFolder(files);
    this.apply({
      kind: 'PersistentVolume',
      metadata: { name: `${this.name}-${claim}` },
      spec: {
        capacity: { storage: '100Gi' },
        accessModes: ['ReadWriteOnce'],
        hostPath: { path: folder },
        claimRef: { namespace: this.name, name: claim }
      }
    });
    return folder;
  }

  createClaim(name: string, files: Files = {}): string {
    const folder = this.provideVolume(name, files);
    const spec = { accessModes: ['ReadWriteOnce'], resources: { requests: { storage: '1Gi' } } };
    this.apply({ kind: 'PersistentVolumeClaim', metadata: { name }, spec });
    return folder;
  }
}
