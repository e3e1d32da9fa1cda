/** Kubeflow gives it to every profile's namespace. */
export const KATIB_LABEL = 'katib.kubeflow.org/metrics-collector-injection';

const SEARCHES = {
  darts: {
    metric: 'Best-Genotype',
    given: ['search-space', 'algorithm-settings', 'num-layers'],
    result: `Genotype_$(echo "$GIVEN_0" | cut -d "'" -f 2)`
  },
  enas: { metric: 'Validation-Accuracy', given: ['architecture', 'nn_config'], result: '0.5' }
};

/** An experiment as users of Katib write them. Its one trial trains nothing. */
export function architectureSearch(algorithm: keyof typeof SEARCHES, image: string) {
  const { metric, given, result } = SEARCHES[algorithm];
  const container = {
    name: 'search',
    image,
    command: ['sh', '-c', `sleep 5; echo ${metric}=${result}`],
    env: given.map((_, at) => ({ name: `GIVEN_${at}`, value: `\${trialParameters.p${at}}` }))
  };
  const feasibleSpace = { list: ['3', '5'] };
  const parameters = [{ name: 'filter_size', parameterType: 'categorical', feasibleSpace }];
  const template = { spec: { restartPolicy: 'Never', containers: [container] } };
  return {
    apiVersion: 'kubeflow.org/v1beta1',
    kind: 'Experiment',
    metadata: { name: algorithm },
    spec: {
      maxTrialCount: 1,
      parallelTrialCount: 1,
      objective: { type: 'maximize', objectiveMetricName: metric },
      metricsCollectorSpec: {
        collector: { kind: 'StdOut' },
        source: { filter: { metricsFormat: [String.raw`([\w-]+)=(\S+)`] } }
      },
      algorithm: { algorithmName: algorithm },
      nasConfig: {
        graphConfig: { numLayers: 3, inputSizes: [32, 32, 3], outputSizes: [10] },
        operations: [{ operationType: 'convolution', parameters }]
      },
      trialTemplate: {
        retain: true,
        primaryContainerName: container.name,
        trialParameters: given.map((reference, at) => ({ name: `p${at}`, reference })),
        trialSpec: { apiVersion: 'batch/v1', kind: 'Job', spec: { template } }
      }
    }
  };
}
