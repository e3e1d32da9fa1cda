/** Kubeflow gives it to every profile's namespace. */
export const KATIB_LABEL = 'katib.kubeflow.org/metrics-collector-injection';

/** A DARTS experiment as its users write them. Its trial only names the first operation that it is offered. */
export function architectureSearch(name: string, image: string) {
  const command = [
    'sh',
    '-c',
    `sleep 5; echo Best-Genotype=Genotype_$(echo "\${trialParameters.space}" | cut -d "'" -f 2)`
  ];
  const sizes = {
    name: 'filter_size',
    parameterType: 'categorical',
    feasibleSpace: { list: ['3'] }
  };
  const env = ['settings', 'layers'].map(one => ({
    name: one,
    value: `\${trialParameters.${one}}`
  }));
  const pod = { restartPolicy: 'Never', containers: [{ name: 'search', image, command, env }] };
  return {
    apiVersion: 'kubeflow.org/v1beta1',
    kind: 'Experiment',
    metadata: { name },
    spec: {
      maxTrialCount: 1,
      parallelTrialCount: 1,
      objective: { type: 'maximize', objectiveMetricName: 'Best-Genotype' },
      metricsCollectorSpec: {
        collector: { kind: 'StdOut' },
        source: { filter: { metricsFormat: [String.raw`([\w-]+)=(Genotype.*)`] } }
      },
      algorithm: {
        algorithmName: 'darts',
        algorithmSettings: [{ name: 'num_epochs', value: '1' }]
      },
      nasConfig: {
        graphConfig: { numLayers: 3 },
        operations: [
          { operationType: 'separable_convolution', parameters: [sizes] },
          { operationType: 'skip_connection' }
        ]
      },
      trialTemplate: {
        retain: true,
        primaryContainerName: 'search',
        trialParameters: [
          { name: 'settings', reference: 'algorithm-settings' },
          { name: 'space', reference: 'search-space' },
          { name: 'layers', reference: 'num-layers' }
        ],
        trialSpec: { apiVersion: 'batch/v1', kind: 'Job', spec: { template: { spec: pod } } }
      }
    }
  };
}
