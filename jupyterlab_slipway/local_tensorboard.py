"""Runs TensorBoard for the gateway, in any Python, until its standard input closes."""

import importlib.util
import json
import os
import shutil
import sys
from urllib.parse import urlsplit

NOT_INSTALLED = 3


def main() -> None:
    if importlib.util.find_spec("tensorboard") is None:
        sys.exit(NOT_INSTALLED)
    task = json.loads(sys.stdin.buffer.readline())
    board = importlib.import_module("tensorboard.program").TensorBoard()
    # The fast loader is another process, with a port of its own that anyone could read.
    options = ["--host=127.0.0.1", "--port=0", "--load_fast=false"]
    board.configure([None, *options, f"--logdir={task['logs']}", f"--path_prefix={task['prefix']}"])
    print(f"slipway: port {urlsplit(board.launch()).port}", flush=True)
    sys.stdin.buffer.read()
    if task["isCopy"]:
        shutil.rmtree(task["logs"], ignore_errors=True)
    os._exit(0)


if __name__ == "__main__":
    # The modules beside this file must not stand in for those that TensorBoard imports.
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    main()
