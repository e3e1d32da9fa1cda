import { execFileSync } from 'node:child_process';
import { parseAllDocuments } from 'yaml';
import { IMAGES, type Profile } from './cluster';
import { notebook } from './notebooks';
import type { Project } from './project';

/** A runtime of the namespace, shaped like Trainer's stock one but with a job of another name. */
const RUNTIME = {
  apiVersion: 'trainer.kubeflow.org/v1alpha1',
  kind: 'TrainingRuntime',
  metadata: { name: 'team-torch', labels: { 'trainer.kubeflow.org/framework': 'torch' } },
  spec: {
    mlPolicy: { numNodes: 1, torch: {} },
    template: {
      spec: {
        replicatedJobs: [
          {
            name: 'main',
            template: {
              metadata: { labels: { 'trainer.kubeflow.org/trainjob-ancestor-step': 'trainer' } },
              spec: { template: { spec: { containers: [{ name: 'node', image: IMAGES.plain }] } } }
            }
          }
        ]
      }
    }
  }
};

/** A project whose notebook uses every setting that reaches a pod. */
export function withEverySetting(profile: Profile): Project {
  profile.createClaim('data');
  profile.apply(
    RUNTIME,
    { kind: 'Secret', metadata: { name: 'hub' }, stringData: { HF_TOKEN: 'x' } },
    {
      apiVersion: 'kubeflow.org/v1alpha1',
      kind: 'PodDefault',
      metadata: { name: 'proxy' },
      spec: { selector: { matchLabels: { 'use-proxy': 'true' } } }
    }
  );
  const matchExpressions = [{ key: 'zone', operator: 'NotIn', values: ['no'] }];
  const compute = {
    image: IMAGES.plain,
    cpu: '100m',
    memory: '300Mi',
    gpus: 2,
    scratch: '2Gi',
    env: [{ name: 'NOTE', value: 'costs $(HOME): on' }],
    secrets: [{ name: 'hub' }],
    pullSecrets: ['hub'],
    podDefaults: ['proxy'],
    volumes: [{ claim: 'data', path: '/data' }],
    nodeSelector: [{ name: 'pool', value: 'yes' }],
    tolerations: [{ key: 'spot', operator: 'Exists' }],
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: {
          nodeSelectorTerms: [{ matchExpressions }]
        }
      }
    }
  };
  const code = 'import torch.distributed';
  return profile.project({ 'n.ipynb': notebook([code], { slipway: { version: 1, compute } }) });
}

/** The job that `compile` prints, as the API server would store it. An unknown field is an error. */
export async function admitted(profile: Profile, project: Project, ...options: string[]) {
  const text = await project.output(
    'compile',
    'n.ipynb',
    '--to',
    'manifests',
    '--nodes',
    '2',
    ...options
  );
  const [job] = parseAllDocuments(text, { version: '1.1' });
  const strictly = [
    'create',
    '--dry-run=server',
    '--validate=strict',
    '--output=json',
    '--filename=-'
  ];
  const answer = execFileSync('kubectl', ['--kubeconfig', profile.kubeconfig(), ...strictly], {
    input: job.toString(),
    encoding: 'utf8'
  });
  return JSON.parse(answer);
}
