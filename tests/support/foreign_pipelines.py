"""Prints the IR of a pipeline that is written with the kfp SDK, as anyone else's would be.

Usage: foreign_pipelines.py study|shell IMAGE
"""

import sys
import tempfile

from kfp import compiler, dsl

IMAGE = sys.argv[2]
TRAIN = """
import json, os, sys
model, size, rate, task = sys.argv[1:]
result = json.loads(task)["outputs"]["outputFile"]
for path in (model, size, result):
    os.makedirs(os.path.dirname(path), exist_ok=True)
open(model, "w").write("weights")
open(size, "w").write("7")
def about(**metadata):
    return dict(artifacts=[dict(metadata=metadata)])
metrics = about(accuracy=0.9, rate=float(rate))
artifacts = dict(metrics=metrics, model=about(layers=[2, 3], kind="é"))
json.dump(dict(artifacts=artifacts), open(result, "w"))
print("trained at", rate)
"""


@dsl.container_component
def train(
    rate: float,
    model: dsl.Output[dsl.Model],
    metrics: dsl.Output[dsl.Metrics],
    size: dsl.OutputPath(int),
):
    arguments = [model.path, size, rate, dsl.PIPELINE_TASK_EXECUTOR_INPUT_PLACEHOLDER]
    return dsl.ContainerSpec(IMAGE, ["python", "-c", TRAIN], arguments)


@dsl.container_component
def score(model: dsl.Input[dsl.Model], fold: str):
    return dsl.ContainerSpec(IMAGE, ["sh", "-c", 'echo "$1"; cat "$0"'], [model.path, fold])


@dsl.container_component
def run(script: str):
    return dsl.ContainerSpec(IMAGE, ["sh", "-c"], [script])


@dsl.pipeline
def study(rate: float = 0.1, folds: list = ["a"], deploy: bool = False):  # noqa: B006
    trained = train(rate=rate).set_display_name("Train it").set_caching_options(False)
    with dsl.ParallelFor(folds) as fold:
        score(model=trained.outputs["model"], fold=fold).set_caching_options(False)
    with dsl.If(deploy == True):  # noqa: E712
        run(script="echo deployed")


@dsl.pipeline
def shell(script: str):
    first = run(script=script).set_caching_options(False)
    run(script="true").after(first).set_caching_options(False)


with tempfile.NamedTemporaryFile("r", suffix=".yaml") as file:
    compiler.Compiler().compile({"study": study, "shell": shell}[sys.argv[1]], file.name)
    print(file.read())
