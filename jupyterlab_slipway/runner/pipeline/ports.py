"""Gives a step's result to Pipelines, as the artifacts and numbers that its task declares."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Any

from ..store import StoreError
from .progress import Progress, Record

_MOUNTS = {"minio": "/minio", "s3": "/s3", "gs": "/gcs"}
_MODEL_FILE = re.compile(r"\.(pt|pth|ckpt|keras|h5|onnx|safetensors|joblib|pb|ubj|cbm)$")


def local_path(artifact: Record) -> Path:
    """Where the launcher has put an input, or looks for an output."""
    scheme, _, rest = artifact["uri"].partition("://")
    return Path(artifact.get("customPath") or f"{_MOUNTS.get(scheme, '/' + scheme)}/{rest}")


def artifact_named(side: Record, name: str) -> Record | None:
    found: list[Record] = side.get("artifacts", {}).get(name, {}).get("artifacts", [])
    return found[0] if found else None


def input_paths(ports: list[Record], given: Record) -> dict[str, str]:
    inputs = [port for port in ports if port["holds"] == "input"]
    artifacts = {port["of"]: artifact_named(given["inputs"], port["name"]) for port in inputs}
    return {name: str(local_path(artifact)) for name, artifact in artifacts.items() if artifact}


def publish(
    progress: Progress, position: int, ports: list[Record], outputs: Record, *, is_strict: bool
) -> None:
    """With `is_strict`, other components depend on the ports, so a missing value is an error."""
    result = progress.success(position) or {}
    metrics = result.get("metrics", {})
    report: Record = {"artifacts": {}, "parameterValues": {}}
    for port in ports:
        holds, name = port["holds"], port["name"]
        if holds == "metric":
            if port["of"] not in metrics:
                raise StoreError(f"the step ended with no number {port['of']}; assign it one")
            report["parameterValues"][name] = metrics[port["of"]]
        elif holds != "input" and (artifact := artifact_named(outputs, name)):
            metadata: dict[str, Any] = metrics
            if holds != "metrics":
                facts = _fill(progress, port, _contents(port, ports, result), local_path(artifact))
                if is_strict and port["of"] and not facts:
                    raise StoreError(f"the step ended without its output {port['of']}; see its log")
                metadata = {"slipway_run": progress.run["id"], **facts}
            report["artifacts"][name] = {"artifacts": [{"metadata": metadata}]}
    path = Path(outputs["outputFile"])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(report))


def _contents(port: Record, ports: list[Record], result: Record) -> dict[str, Any]:
    """Blobs by their paths inside the artifact. The empty path is the artifact itself."""
    holds, of = port["holds"], port["of"]
    files = {file["name"]: file for file in result.get("files", ())}
    variables = {output["name"]: output for output in result.get("outputs", ())}
    if holds == "variable":
        return {"": variables[of]} if of in variables else {}
    if holds == "file":
        return {n[len(of) + 1 :]: file for n, file in files.items() if _is_under(n, of)}
    taken = {(other["holds"], other["of"]) for other in ports}
    rest = {
        name: file
        for name, file in files.items()
        if not any(kind == "file" and _is_under(name, top) for kind, top in taken)
    }
    models = {name: file for name, file in rest.items() if _MODEL_FILE.search(name)}
    if holds == "files":
        others = rest.keys() - (models if ("models", "") in taken else ())
        return {name: rest[name] for name in sorted(others)}
    if holds == "models":
        models.update((f"{n}.pkl", v) for n, v in variables.items() if ("variable", n) not in taken)
        return {"": next(iter(models.values()))} if len(models) == 1 else models
    return {}


def _is_under(name: str, top: str) -> bool:
    return name == top or name.startswith(f"{top}/")


def _fill(progress: Progress, port: Record, contents: dict[str, Any], top: Path) -> dict[str, Any]:
    """Return what there is to say about the artifact; nothing if it is empty."""
    if port["holds"] == "notebook":
        from .notebook import executed_notebook

        top.parent.mkdir(parents=True, exist_ok=True)
        top.write_text(json.dumps(executed_notebook(progress), indent=1) + "\n")
        return {"format": "ipynb"}
    for name, blob in contents.items():
        # A file beside or above the notebook's folder must stay inside the artifact.
        parts = ["__" if part == ".." else part for part in name.split("/") if part]
        progress.store.download(blob, top.joinpath(*parts))
    if "" not in contents:
        return {"files": len(contents)} if contents else {}
    blob = contents[""]
    kind = {"format": "pickle", "python_type": blob["type"]} if "type" in blob else {}
    return {"source_name": blob["name"], "sha256": blob["sha256"], **kind}
