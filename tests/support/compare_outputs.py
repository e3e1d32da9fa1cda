"""Compare a notebook that Slipway executed with two runs of it under nbclient.

    python compare_outputs.py NOTEBOOK EXECUTED

Prints JSON: how many cells were compared, and those that differ. A cell is compared where
nbclient's own two runs agree, once addresses and timings are masked.
"""

import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

MASKS = [
    r"0x[0-9a-f]{6,}",
    r"/\S*ipykernel_\d+/\d+\.py|<ipython-input-[^>]*>",
    r"[\d.]+ (ns|[μµu]s|ms|s)\b",
    r"(sk-[a-z-]*id-|#?T_)[0-9a-f]+",
]


def masked(value):
    text = json.dumps(value, sort_keys=True, ensure_ascii=False)
    for mask in MASKS:
        text = re.sub(mask, "*", text)
    return text


def comparable(cell):
    """A kernel buffers stdout and stderr apart, so only their order among other outputs counts."""
    outputs, streams = [], {}
    for output in [*cell.get("outputs", []), None]:
        if output and output.output_type == "stream":
            streams[output.name] = streams.get(output.name, "") + output.text
            continue
        outputs.append(streams)
        streams = {}
        if output:
            outputs.append({key: value for key, value in output.items() if key != "traceback"})
    return masked([cell.get("execution_count"), outputs])


def reference(path):
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(path.parent, Path(folder, "copy"))
        notebook = nbformat.read(path, as_version=4)
        NotebookClient(notebook, resources={"metadata": {"path": copy}}).execute()
    return [comparable(cell) for cell in notebook.cells if cell.cell_type == "code"]


def main(source, executed):
    ours = nbformat.read(executed, as_version=4)
    nbformat.validate(ours)
    got = [comparable(cell) for cell in ours.cells if cell.cell_type == "code"]
    first, second = reference(Path(source).resolve()), reference(Path(source).resolve())
    steady = [index for index, expected in enumerate(first) if expected == second[index]]
    different = [
        {"cell": index, "expected": first[index][:1500], "got": got[index][:1500]}
        for index in steady
        if got[index] != first[index]
    ]
    print(json.dumps({"cells": len(first), "compared": len(steady), "different": different}))


if __name__ == "__main__":
    main(*sys.argv[1:])
