/** Work for the platform's controllers, as somebody without Slipway would write it. */

const SLEEP = ['python', '-c', 'import time; time.sleep(3600)'];

function container(name: string, image: string, cpu: number) {
  return { name, image, command: SLEEP, resources: { requests: { cpu: String(cpu) } } };
}

function pod(name: string, image: string, cpu: number) {
  return { terminationGracePeriodSeconds: 1, containers: [container(name, image, cpu)] };
}

export function notebookServer(name: string, image: string, cpu: number) {
  return {
    apiVersion: 'kubeflow.org/v1',
    kind: 'Notebook',
    metadata: { name },
    spec: { template: { spec: pod(name, image, cpu) } }
  };
}

/** Two trials at once, each of which runs this Python. */
export function experiment(name: string, image: string, cpu: number, source = SLEEP[2]) {
  // Katib joins a command into a shell line, unless it is one already.
  const main = {
    ...container('main', image, cpu),
    command: ['sh', '-c', `python -c '${source}' \${trialParameters.rate}`]
  };
  return {
    apiVersion: 'kubeflow.org/v1beta1',
    kind: 'Experiment',
    metadata: { name },
    spec: {
      objective: { type: 'minimize', objectiveMetricName: 'loss' },
      algorithm: { algorithmName: 'random' },
      parallelTrialCount: 2,
      maxTrialCount: 2,
      maxFailedTrialCount: 1,
      parameters: [
        { name: 'rate', parameterType: 'double', feasibleSpace: { min: '0.1', max: '0.9' } }
      ],
      trialTemplate: {
        primaryContainerName: 'main',
        trialParameters: [{ name: 'rate', reference: 'rate' }],
        trialSpec: {
          apiVersion: 'batch/v1',
          kind: 'Job',
          spec: {
            backoffLimit: 0,
            template: {
              metadata: { annotations: { 'sidecar.istio.io/inject': 'false' } },
              spec: { ...pod('main', image, cpu), containers: [main], restartPolicy: 'Never' }
            }
          }
        }
      }
    }
  };
}

export function trainJob(name: string, image: string, cpu: number, command = SLEEP) {
  const { resources } = container('node', image, cpu);
  return {
    apiVersion: 'trainer.kubeflow.org/v1alpha1',
    kind: 'TrainJob',
    metadata: { name },
    spec: {
      runtimeRef: { name: 'torch-distributed' },
      trainer: { image, command, numNodes: 2, resourcesPerNode: resources }
    }
  };
}

/** Of three nodes. */
export function trainingRuntime(name: string, image: string, cpu: number) {
  const metadata = { labels: { 'trainer.kubeflow.org/trainjob-ancestor-step': 'trainer' } };
  const template = { metadata, spec: { template: { spec: pod('node', image, cpu) } } };
  return {
    apiVersion: 'trainer.kubeflow.org/v1alpha1',
    kind: 'TrainingRuntime',
    metadata: { name },
    spec: {
      mlPolicy: { numNodes: 3 },
      template: { spec: { replicatedJobs: [{ name: 'node', template }] } }
    }
  };
}

/** A plain Deployment, so that it needs no Knative. */
export function servedModel(name: string, image: string, cpu: number) {
  const { containers, ...rest } = pod('kserve-container', image, cpu);
  const size = { cpu: String(cpu), memory: '100Mi' };
  return {
    apiVersion: 'serving.kserve.io/v1beta1',
    kind: 'InferenceService',
    metadata: { name, annotations: { 'serving.kserve.io/deploymentMode': 'RawDeployment' } },
    spec: {
      predictor: {
        ...rest,
        containers: [{ ...containers[0], resources: { requests: size, limits: size } }]
      }
    }
  };
}

export function sleepingPipeline(image: string, cpu: number) {
  const resources = { resourceCpuRequest: String(cpu) };
  return {
    schemaVersion: '2.1.0',
    pipelineInfo: { name: 'sleeps' },
    components: { 'comp-sleep': { executorLabel: 'exec-sleep' } },
    deploymentSpec: {
      executors: { 'exec-sleep': { container: { image, command: SLEEP, resources } } }
    },
    root: {
      dag: {
        tasks: { sleep: { taskInfo: { name: 'sleep' }, componentRef: { name: 'comp-sleep' } } }
      }
    }
  };
}
