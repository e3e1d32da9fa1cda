import { containerCpu, containerMemory, MEMORY_SERIES } from '../../src/core/prometheus/containers';
import type { IPods } from '../../src/core/prometheus/promql';
import { type IDashboard, NAMESPACE, RANGE } from './dashboard';
import { trainingJobs } from './training-jobs';

const DEPLOYMENTS = [
  'ml-pipeline',
  'ml-pipeline-persistenceagent',
  'ml-pipeline-scheduledworkflow',
  'workflow-controller',
  'notebook-controller-deployment',
  'training-operator',
  'kubeflow-trainer-controller-manager',
  'jobset-controller-manager',
  'katib-controller',
  'katib-db-manager',
  'kserve-controller-manager',
  'kueue-controller-manager'
];

const POD = '(${deployments})-[a-z0-9]+-[a-z0-9]{5}';
const pods: IPods = { namespace: NAMESPACE, pod: `=~"${POD}"` };
const OWN = `{namespace${pods.namespace}, pod${pods.pod}}`;

function byDeployment(query: string): string {
  return `sum by (deployment) (label_replace(${query}, "deployment", "$1", "pod", "${POD}"))`;
}

/** These name the user's namespace, which a scrape may rename. */
function overUsers(series: string, by = ''): string {
  const labels = ['namespace', 'exported_namespace', by].filter(Boolean).join(', ');
  return `sum${by && ` by (${by})`} (max by (${labels}) (${series}))`;
}

/** Argo 3.6 renamed these. */
function argo(name: string): string {
  return `${name}_gauge${OWN} or ${name}_count${OWN}`;
}

export const COMPONENTS: IDashboard = {
  uid: 'slipway-components',
  title: 'Kubeflow: components and operators',
  texts: { deployments: DEPLOYMENTS.join('|') },
  namespacesOf: `${MEMORY_SERIES}{pod${pods.pod}}`,
  panels: [
    {
      title: 'Available replicas',
      description: 'From kube-state-metrics. A component that is not installed has no line.',
      queries: {
        '{{deployment}}': `sum by (deployment) (max by (namespace, deployment) (kube_deployment_status_replicas_available{namespace${NAMESPACE}, deployment=~"\${deployments}"}))`
      }
    },
    {
      title: 'Up',
      description: 'Pods whose own metrics Prometheus could scrape.',
      queries: { '{{deployment}}': byDeployment(`max by (namespace, pod) (up${OWN})`) }
    },
    {
      title: 'Restarts in the last hour',
      description: 'From kube-state-metrics.',
      queries: {
        '{{deployment}}': byDeployment(
          `max by (namespace, pod, container) (round(increase(kube_pod_container_status_restarts_total${OWN}[1h])))`
        )
      }
    },
    {
      title: 'CPU',
      description: 'Cores, from cAdvisor.',
      queries: { '{{deployment}}': byDeployment(containerCpu(pods, RANGE)) }
    },
    {
      title: 'Memory',
      description: 'The working set, from cAdvisor.',
      unit: 'bytes',
      queries: { '{{deployment}}': byDeployment(containerMemory(pods, RANGE)) }
    },
    {
      title: 'Reconcile errors per minute',
      description: 'Of the operators that are built on controller-runtime.',
      queries: {
        '{{controller}}': `60 * sum by (controller) (max by (namespace, pod, controller) (rate(controller_runtime_reconcile_errors_total${OWN}[${RANGE}])))`
      }
    },
    {
      title: 'Work queues',
      description: 'Objects that wait for their controller. A line that keeps rising is a backlog.',
      queries: {
        '{{name}}': `max by (name) (workqueue_depth${OWN})`,
        'Argo {{queue_name}}': `max by (queue_name) (${argo('argo_workflows_queue_depth')})`
      }
    },
    {
      title: 'Pipelines',
      description: "Argo's Workflows by phase, and requests to Pipelines for a new run.",
      queries: {
        '{{phase}}{{status}}': `max by (phase, status) (${argo('argo_workflows')})`,
        'runs requested in the last hour': `sum(max by (namespace, pod) (round(increase(run_server_create_requests${OWN}[1h]))))`
      }
    },
    {
      title: 'Training jobs',
      description: 'Of all namespaces, since the Training Operator started.',
      queries: trainingJobs('framework', '=~".+"')
    },
    {
      title: 'Notebooks',
      description: 'Of all namespaces. Failures count since the controller started.',
      queries: {
        running: overUsers('notebook_running'),
        'failed to be created': overUsers('notebook_create_failed_total')
      }
    },
    {
      title: 'Katib trials',
      description: 'Of all namespaces, by status.',
      queries: { '{{status}}': overUsers('katib_trials_current', 'status') }
    },
    {
      title: 'Kueue workloads',
      description: 'By ClusterQueue.',
      queries: {
        '{{cluster_queue}} pending':
          'sum by (cluster_queue) (max by (cluster_queue, status) (kueue_pending_workloads))',
        '{{cluster_queue}} admitted': 'max by (cluster_queue) (kueue_admitted_active_workloads)'
      }
    }
  ]
};
