"""Compare Slipway's executions of a notebook with two runs of it under nbclient.

    python compare_outputs.py NOTEBOOK EXECUTED...

Prints JSON for each: how many cells were compared, and those that differ. A cell is compared where
nbclient's own two runs agree, once addresses and times are masked. Where only their images or
HTML differ, as with random points or generated ids, the cell's text is compared.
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
    re.escape(tempfile.gettempdir()) + r"/ipykernel_\d+/\d+\.py|<ipython-input-[^>]*>",
    r"[\d.]+ (ns|[μµu]s|ms|s)\b",
    r"\b[A-Z][a-z]{2} +\d+ \d\d:\d\d\b",
    r"(sk-[a-z-]*id-|#?T_)[0-9a-f]+",
]


def masked(value):
    text = json.dumps(value, sort_keys=True, ensure_ascii=False)
    for mask in MASKS:
        text = re.sub(mask, "*", text)
    return text


def comparable(cell, text_only):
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
            if text_only and "data" in output:
                outputs[-1]["data"] = [sorted(output.data), output.data.get("text/plain")]
    return masked([cell.get("execution_count"), outputs])


def forms(notebook):
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return [(comparable(cell, False), comparable(cell, True)) for cell in cells]


def reference(path):
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(path.parent, Path(folder, "copy"))
        notebook = nbformat.read(path, as_version=4)
        NotebookClient(notebook, resources={"metadata": {"path": copy}}).execute()
    return forms(notebook)


def compare(first, second, executed):
    ours = nbformat.read(executed, as_version=4)
    nbformat.validate(ours)
    result = {"cells": len(first), "compared": 0, "textOnly": 0, "different": []}
    for index, (one, other, got) in enumerate(zip(first, second, forms(ours))):
        form = 0 if one[0] == other[0] else 1
        if one[form] == other[form]:
            result["compared"] += 1
            result["textOnly"] += form
            if got[form] != one[form]:
                difference = {"expected": one[form][:1500], "got": got[form][:1500]}
                result["different"].append({"cell": index, **difference})
    return result


def main(source, *executed):
    first, second = reference(Path(source).resolve()), reference(Path(source).resolve())
    print(json.dumps([compare(first, second, path) for path in executed]))


if __name__ == "__main__":
    main(*sys.argv[1:])
