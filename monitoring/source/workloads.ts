import {
  containerCpu,
  containerMemory,
  containerRequests,
  MEMORY_SERIES
} from '../../src/core/prometheus/containers';
import { gpuMemory, gpuUtilisation, perDevice } from '../../src/core/prometheus/gpus';
import { type IDashboard, NAMESPACE, RANGE } from './dashboard';
import { trainingJobs } from './training-jobs';

const pods = { namespace: NAMESPACE };
const IN = `namespace${NAMESPACE}`;

const total = (query: string) => `sum by (namespace) (${query})`;

/** Use, requests and the tightest quota of a resource. */
function against(resource: 'cpu' | 'memory', used: string): Record<string, string> {
  return {
    '{{namespace}} used': total(used),
    '{{namespace}} requested': total(containerRequests(NAMESPACE, resource)),
    '{{namespace}} quota': `min by (namespace) (kube_resourcequota{${IN}, type="hard", resource=~"(requests.)?${resource}"})`
  };
}

const quota = (type: string) =>
  `max by (namespace, resourcequota, resource) (kube_resourcequota{${IN}, type="${type}"})`;
const jobs = (series: string) => total(`max by (namespace, job_name) (${series})`);

export const WORKLOADS: IDashboard = {
  uid: 'slipway-workloads',
  title: 'Kubeflow: workloads and use per namespace',
  namespacesOf: `${MEMORY_SERIES}{container!=""}`,
  panels: [
    {
      title: 'CPU',
      description: 'Cores. Use is from cAdvisor, requests and quota from kube-state-metrics.',
      queries: against('cpu', containerCpu(pods, RANGE))
    },
    {
      title: 'Memory',
      description: 'The working set from cAdvisor, requests and quota from kube-state-metrics.',
      unit: 'bytes',
      queries: against('memory', containerMemory(pods, RANGE))
    },
    {
      title: 'Share of quota taken',
      description: 'As kubectl describe quota has it.',
      unit: 'percentunit',
      queries: {
        '{{namespace}} {{resource}}': `max by (namespace, resource) (${quota('used')} / (${quota('hard')} > 0))`
      }
    },
    {
      title: 'GPUs',
      description:
        'Whole NVIDIA GPUs. MIG slices and other makes are under "Share of quota taken".',
      queries: {
        '{{namespace}} requested': total(containerRequests(NAMESPACE, 'nvidia_com_gpu')),
        '{{namespace}} quota': `min by (namespace) (kube_resourcequota{${IN}, type="hard", resource="requests.nvidia.com/gpu"})`
      }
    },
    {
      title: 'GPU utilisation',
      description: 'The mean of the GPUs and MIG slices that pods hold, from DCGM.',
      unit: 'percentunit',
      queries: { '{{namespace}}': `avg by (namespace) (${perDevice(gpuUtilisation(pods))})` }
    },
    {
      title: 'GPU memory',
      description: 'In use, from DCGM.',
      unit: 'bytes',
      queries: { '{{namespace}}': total(perDevice(gpuMemory(pods))) }
    },
    {
      title: 'Pods',
      description: 'By phase, from kube-state-metrics.',
      queries: {
        '{{namespace}} {{phase}}': `count by (namespace, phase) (max by (namespace, pod, phase) (kube_pod_status_phase{${IN}} == 1))`
      }
    },
    {
      title: 'Jobs',
      description: 'The batch Jobs that still exist, from kube-state-metrics.',
      queries: {
        '{{namespace}} running': jobs(`kube_job_status_active{${IN}} > bool 0`),
        '{{namespace}} completed': jobs(`kube_job_complete{${IN}, condition="true"}`),
        '{{namespace}} failed': jobs(`kube_job_failed{${IN}, condition="true"}`)
      }
    },
    {
      title: 'Training jobs',
      description: 'Since the Training Operator started.',
      queries: trainingJobs('job_namespace', NAMESPACE)
    }
  ]
};
