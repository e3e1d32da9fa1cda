"""Pipelines as anyone would write them with the SDK. `fit.yaml` is a step that Slipway exported.

Usage: lineage_pipelines.py make|take IMAGE
"""

import sys
import tempfile

from kfp import compiler, components, dsl

IMAGE = sys.argv[2]
START = """
import json, os, sys
def write(path, text):
    os.makedirs(os.path.dirname(path), exist_ok=True)
    open(path, "w").write(text)
"""
SOURCE = """
data, rows, salt = sys.argv[1:]
write(data, "x;y\\n1,5;3\\n2,5;5\\n")
write(rows, "2")
"""
SCORE = """
report, task = sys.argv[1:3]
write(report + "/notes.txt", "fine")
write(report + "/more/table.csv", "a,b\\n1,2\\n")
points = [dict(confidenceThreshold=t, recall=r, falsePositiveRate=f) for t, r, f in
          [(1, 0, 0), (0.5, 0.8, 0.1), (0, 1, 1)]]
about = lambda **metadata: dict(artifacts=[dict(metadata=metadata)])
made = dict(scores=about(accuracy=0.9), curve=about(confidenceMetrics=points))
write(json.loads(task)["outputs"]["outputFile"], json.dumps(dict(artifacts=made)))
"""


@dsl.container_component
def source(salt: str, data: dsl.Output[dsl.Dataset], rows: dsl.OutputPath(int)):
    return dsl.ContainerSpec(IMAGE, ["python3", "-c", START + SOURCE], [data.path, rows, salt])


@dsl.container_component
def score(
    model: dsl.Input[dsl.Model],
    rows: int,
    report: dsl.Output[dsl.Artifact],
    scores: dsl.Output[dsl.Metrics],
    curve: dsl.Output[dsl.ClassificationMetrics],
):
    arguments = [report.path, dsl.PIPELINE_TASK_EXECUTOR_INPUT_PLACEHOLDER, model.path, rows]
    return dsl.ContainerSpec(IMAGE, ["python3", "-c", START + SCORE], arguments)


@dsl.container_component
def copy(given: dsl.Input[dsl.Dataset], copied: dsl.Output[dsl.Dataset]):
    script = 'mkdir -p "$(dirname "$1")" && cp "$0" "$1"'
    return dsl.ContainerSpec(IMAGE, ["sh", "-c", script], [given.path, copied.path])


def make(salt: str):
    made = source(salt=salt).outputs
    fitted = components.load_component_from_file("fit.yaml")(data_csv=made["data"])
    score(model=fitted.outputs["model"], rows=made["rows"]).set_caching_options(False)


def take(uri: str):
    fresh = dsl.importer(uri, dsl.Dataset, reimport=True)
    copy(given=fresh.output).set_caching_options(False)


with tempfile.NamedTemporaryFile("r", suffix=".yaml") as file:
    compiler.Compiler().compile(dsl.pipeline(globals()[sys.argv[1]]), file.name)
    print(file.read())
