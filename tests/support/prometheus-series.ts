import type { IStoredSeries } from './filled-prometheus';

export const MIB = 2 ** 20;
export const MINUTE = 60_000;
/** A name that would end a selector, if it were not escaped. */
export const AWKWARD = 'a"} or vector(7) or up{x="\\';
export const CROWD = 5000;

type Labels = Record<string, string>;

/** Series as exporters and scrapes label them. Times are minutes from `now`. */
export function madeUpSeries(now: number): IStoredSeries[] {
  const series = (
    name: string,
    labels: Labels,
    value: number | ((minute: number) => number),
    [from, to] = [-60, 10]
  ): IStoredSeries => ({
    labels: { __name__: name, ...labels },
    samples: Array.from({ length: (to - from) * 2 + 1 }, (_, at) => {
      const minute = from + at / 2;
      return [now + minute * MINUTE, typeof value === 'number' ? value : value(minute - from)];
    })
  });
  const container = (labels: Labels, cores: number, mib: number, span?: [number, number]) => {
    const all = { job: 'kubelet', container: 'main', id: `/${labels.pod}`, ...labels };
    return [
      series('container_cpu_usage_seconds_total', all, minute => minute * 60 * cores, span),
      series('container_memory_working_set_bytes', all, mib * MIB, span)
    ];
  };
  const gpu = (labels: Labels, percent: number, mib: number, span?: [number, number]) => {
    const all = { job: 'dcgm', instance: 'node-1', modelName: 'A100', ...labels };
    return [
      series('DCGM_FI_DEV_GPU_UTIL', all, labels.GPU_I_ID ? 0 : percent, span),
      series('DCGM_FI_PROF_GR_ENGINE_ACTIVE', all, labels.GPU_I_ID ? percent / 100 : 0.99, span),
      series('DCGM_FI_DEV_FB_USED', all, mib, span),
      series('DCGM_FI_DEV_FB_FREE', all, 9900 - mib, span),
      series('DCGM_FI_DEV_FB_RESERVED', all, 100, span)
    ];
  };
  const exporter = { namespace: 'gpu-operator', pod: 'dcgm-exporter-x' };
  const exported = (pod: string) => ({
    ...exporter,
    exported_namespace: 'team',
    exported_pod: pod
  });
  const slice = { ...exported('sliced'), UUID: 'GPU-e', GPU_I_PROFILE: '1g.10gb' };
  const train = { namespace: 'team', pod: 'train' };
  const ended = { namespace: 'team', pod: 'ended' };
  const quota = { namespace: 'team', resourcequota: 'q' };
  const katib = { namespace: 'kubeflow', pod: 'katib-controller-5d8f7b9c4-x2k9p' };
  const argo = { namespace: 'kubeflow', pod: 'workflow-controller-6b7c8d9f5-q4w7z' };
  const api = { namespace: 'kubeflow', pod: 'ml-pipeline-7c9d8b6f4-m5n2v' };
  const pytorch = { job_namespace: 'team', framework: 'pytorch' };
  const requests = 'kube_pod_container_resource_requests';

  return [
    // The pod's own cgroup, its sandbox and a second scrape add nothing.
    ...container(train, 2, 1000),
    ...container({ ...train, job: 'cadvisor' }, 2, 1000),
    ...container({ ...train, container: 'sidecar', id: '/sidecar' }, 0.5, 24),
    ...container({ ...train, container: '', id: '/pod' }, 2.5, 1024),
    ...container({ ...train, container: 'POD', id: '/pause' }, 0.1, 1),
    ...container({ namespace: AWKWARD, pod: 'p' }, 3, 1),
    ...container({ namespace: 'gappy', pod: 'early' }, 1, 100, [-60, -40]),
    ...container({ namespace: 'gappy', pod: 'broken' }, NaN, NaN, [-30, -20]),
    ...container({ namespace: 'gappy', pod: 'late' }, 1, 100, [-10, 10]),
    // One after another, each for ten minutes.
    ...[0, 1, 2, 3, 4].flatMap(at =>
      container({ namespace: 'turns', pod: `p${at}` }, 1, 100, [-60 + 12 * at, -50 + 12 * at])
    ),
    ...Array.from({ length: CROWD }, (_, at) =>
      series(
        'container_memory_working_set_bytes',
        { namespace: 'crowd', pod: `a-pod-with-a-name-as-long-as-usual.${at}`, container: 'main' },
        at,
        [-1, 4]
      )
    ),
    ...gpu({ namespace: 'crowd', pod: 'small', UUID: 'GPU-s' }, 0, 1),

    series('up', { ...exporter, job: 'dcgm', instance: 'node-1' }, 1),
    ...gpu({ ...exporter, UUID: 'GPU-free' }, 0, 7),
    ...gpu({ ...train, UUID: 'GPU-a' }, 10, 1),
    ...gpu({ ...exported('train'), UUID: 'GPU-a', job: 'again' }, 10, 1),
    ...gpu({ ...exported('renamed'), UUID: 'GPU-b' }, 20, 2),
    // The same GPU, as the exporter's pod before this one reported it.
    ...gpu({ ...exported('renamed'), pod: 'dcgm-exporter-w', UUID: 'GPU-b' }, 20, 2, [-60, -5]),
    ...gpu({ ...exported('sharing'), UUID: 'GPU-b' }, 20, 2),
    ...gpu({ ...exporter, pod_namespace: 'team', pod_name: 'legacy', uuid: 'GPU-c' }, 30, 4),
    ...gpu({ ...exporter, pod_namespace: 'team', pod_name: 'legacy', uuid: 'GPU-d' }, 40, 8),
    ...gpu({ ...slice, GPU_I_ID: '1' }, 50, 16),
    ...gpu({ ...slice, GPU_I_ID: '2' }, 60, 32),
    ...gpu({ ...exporter, exported_namespace: 'team', pod: 'mixed', UUID: 'GPU-f' }, 70, 64),

    series(requests, { ...train, container: 'main', resource: 'cpu' }, 4),
    series(requests, { ...train, container: 'main', resource: 'memory' }, 2048 * MIB),
    series(requests, { ...train, container: 'main', resource: 'nvidia_com_gpu' }, 1),
    series(requests, { ...ended, container: 'main', resource: 'cpu' }, 9),
    series('kube_pod_status_phase', { ...train, phase: 'Running' }, 1),
    series('kube_pod_status_phase', { ...ended, phase: 'Running' }, 0),
    series('kube_pod_status_phase', { ...ended, phase: 'Succeeded' }, 1),
    series('kube_resourcequota', { ...quota, resource: 'requests.cpu', type: 'hard' }, 16),
    series('kube_resourcequota', { ...quota, resource: 'requests.cpu', type: 'used' }, 4),
    series('kube_resourcequota', { ...quota, resource: 'memory', type: 'hard' }, 4096 * MIB),
    series(
      'kube_resourcequota',
      { ...quota, resource: 'requests.nvidia.com/gpu', type: 'hard' },
      8
    ),
    series('kube_job_status_active', { namespace: 'team', job_name: 'a' }, 4),
    series('kube_job_complete', { namespace: 'team', job_name: 'b', condition: 'true' }, 1),
    series('kube_job_failed', { namespace: 'team', job_name: 'c', condition: 'true' }, 1),
    series('kube_job_failed', { namespace: 'team', job_name: 'd', condition: 'false' }, 1),

    ...container(katib, 0.25, 50),
    ...container({ namespace: 'kubeflow', pod: 'ml-pipeline-ui-8f6d5c7b9-h3j6k' }, 1, 1),
    series('up', katib, 1),
    series('up', argo, 0),
    series('kube_deployment_status_replicas_available', { ...api, deployment: 'ml-pipeline' }, 2),
    series('kube_pod_container_status_restarts_total', katib, minute => (minute < 30 ? 1 : 4)),
    series(
      'controller_runtime_reconcile_errors_total',
      { ...katib, controller: 'trial' },
      m => m * 2
    ),
    series('workqueue_depth', { ...katib, name: 'trial' }, 5),
    series('argo_workflows_queue_depth_count', { ...argo, queue_name: 'workflow_queue' }, 6),
    series('argo_workflows_gauge', { ...argo, phase: 'Running' }, 7),
    series('run_server_create_requests', api, minute => (minute < 30 ? 0 : 8)),
    series('training_operator_jobs_created_total', pytorch, 9),
    series('training_operator_jobs_successful_total', pytorch, 6),
    series('training_operator_jobs_failed_total', pytorch, 2),
    series('notebook_running', { namespace: 'kubeflow', exported_namespace: 'team' }, 2),
    series('notebook_running', { namespace: 'kubeflow', exported_namespace: 'other' }, 1),
    series('notebook_create_failed_total', { namespace: 'team' }, 1),
    series('katib_trials_current', { namespace: 'team', status: 'Running' }, 4),
    series('kueue_pending_workloads', { cluster_queue: 'gpus', status: 'active' }, 1),
    series('kueue_pending_workloads', { cluster_queue: 'gpus', status: 'inadmissible' }, 2),
    series('kueue_admitted_active_workloads', { cluster_queue: 'gpus' }, 5)
  ];
}
