"""`jupyter slipway`: hands the process over to the gateway's command line."""

import os
import sys

from .launch import NodeMissingError, gateway_command, gateway_environment

_REFUSED = 2


def main() -> None:
    try:
        command = gateway_command()
    except NodeMissingError as error:
        print(error, file=sys.stderr)
        sys.exit(_REFUSED)
    command += sys.argv[1:]
    if sys.platform == "win32":
        sys.exit(run_as_child(command))
    os.execve(command[0], command, gateway_environment())


def run_as_child(command: list[str]) -> int:
    """On Windows, exec would give the prompt back at once and lose the exit status."""
    import signal
    import subprocess

    # The console gives Ctrl-C to the child too, which decides what it means.
    signal.signal(signal.SIGINT, lambda *_: None)
    return subprocess.call(command, env=gateway_environment())
