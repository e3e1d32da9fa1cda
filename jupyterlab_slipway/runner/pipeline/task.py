"""The roles of a pod that is given a template rather than a recorded run."""

from __future__ import annotations

import json
import re
import sys

from .. import layout
from ..fork import run_step
from ..settings import apply_umask, read_settings
from ..store import STORE_FAILED, Store, StoreError, open_store
from .parameters import ParameterError, chosen_target, run_values
from .performer import Performer
from .ports import input_paths, publish
from .progress import Progress, Record
from .recording import derived_id, is_submitted_as, link, read_template, record_run
from .standby import Standby
from .turn import Turn, TurnFailedError

_RUN_INPUT = "slipway_pipeline_run"


def run_task(
    settings: dict[str, str],
    standby: Standby,
    template_hash: str,
    step_id: str,
    submitted_as: str,
    executor_input: str,
) -> int:
    """One task of Kubeflow Pipelines. `submitted_as` is a run's id, or a hyphen."""
    apply_umask(settings)
    given = json.loads(executor_input)
    try:
        store = open_store(settings)
        template = read_template(store, template_hash)
        plan = store.read_blob_json(template["plan"])
        run_id = _find_run(store, template, plan, submitted_as, given, settings["NAMESPACE"])
        progress = Progress(store, store.read_json(layout.run(run_id)), plan)
        position = [step["id"] for step in plan["steps"]].index(step_id)
        ports = template["ports"][step_id]
        inputs = input_paths(ports, given)
        target = chosen_target(template, given["inputs"]["parameterValues"])
        performer = Performer(
            progress, plan["steps"][position], template["relay"], settings, inputs, standby, target
        )
        is_retry = re.search(r"\([1-9]\d*\)$", settings.get("NODE", "")) is not None
        Turn(progress, position, performer).take(is_automatic_retry=is_retry)
        publish(progress, position, ports, given["outputs"], is_strict=template["isComponent"])
    except (TurnFailedError, ParameterError, StoreError, OSError) as error:
        print(f"slipway: {error}", file=sys.stderr)
        return STORE_FAILED if isinstance(error, (StoreError, OSError)) else 1
    return 0


def _find_run(
    store: Store, template: Record, plan: Record, submitted_as: str, given: Record, namespace: str
) -> str:
    values = given["inputs"]["parameterValues"]
    pipeline_run = values[_RUN_INPUT]
    if submitted_as != "-" and is_submitted_as(store, submitted_as, pipeline_run):
        return submitted_as
    # A pipeline may use a component twice. Each use has its own outputs, which its retries share.
    is_component = template["isComponent"]
    use = json.dumps([given["inputs"], _output_uris(given)], sort_keys=True) if is_component else ""
    run_id = derived_id(template, pipeline_run + use)
    if not store.exists(layout.pipeline(run_id)):
        parameters = run_values(template, plan["parameters"], values)
        fields = {"parameters": parameters, "onPipelines": True, "isPart": is_component}
        record_run(store, template, run_id, namespace, **fields)
        link(store, run_id, pipeline_run, listed=not is_component)
    return run_id


def _output_uris(given: Record) -> list[str]:
    lists = given["outputs"].get("artifacts", {})
    own = (each for name, each in lists.items() if name != "executor-logs")
    return sorted(artifact["uri"] for each in own for artifact in each["artifacts"])


def run_scheduled(template_hash: str, step_id: str) -> int:
    """The only step of a CronJob's job, whose name is the run's id."""
    settings = read_settings()
    apply_umask(settings)
    try:
        store = open_store(settings)
        record_run(store, read_template(store, template_hash), settings["RUN"], None)
    except (StoreError, OSError) as error:
        print(f"slipway: {error}", file=sys.stderr)
        return STORE_FAILED
    return run_step(settings["RUN"], step_id, "1")
