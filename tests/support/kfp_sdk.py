"""Holds pipeline files to the real Kubeflow Pipelines packages. Tests and benchmarks run it.

parse FILE...       parse each strictly, and print its two documents as a line of JSON
compile SCRIPT OUT  compile the function `pipeline` of a script, and do the same with the result
"""

import json
import runpy
import sys

import yaml
from google.protobuf.json_format import ParseDict
from kfp import compiler, components
from kfp.kubernetes.kubernetes_executor_config_pb2 import KubernetesExecutorConfig
from kfp.pipeline_spec.pipeline_spec_pb2 import PipelineDeploymentConfig, PipelineSpec, PlatformSpec


def parse(file):
    """ParseDict refuses unknown fields, but the outer schemas leave executors free-form."""
    with open(file, encoding="utf-8") as stream:
        pipeline, *rest = yaml.safe_load_all(stream)
    ParseDict(pipeline, PipelineSpec())
    ParseDict(pipeline["deploymentSpec"], PipelineDeploymentConfig())
    pods = {}
    for platform in rest:
        ParseDict(platform, PlatformSpec())
        pods = platform["platforms"]["kubernetes"]["deploymentSpec"]["executors"]
    for pod in pods.values():
        ParseDict(pod, KubernetesExecutorConfig())
    components.load_component_from_file(file)
    print(json.dumps({"pipeline": pipeline, "pods": pods}))


if __name__ == "__main__":
    action, *files = sys.argv[1:]
    if action == "compile":
        compiler.Compiler().compile(runpy.run_path(files.pop(0))["pipeline"], files[0])
    for each in files:
        parse(each)
