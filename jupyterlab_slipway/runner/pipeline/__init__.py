"""What a pod of Kubeflow Pipelines does around a step, where there is no conductor."""
