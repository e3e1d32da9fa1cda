"""The zipapp's entry point. Each role imports only what it needs, to start quickly."""

import sys


def main() -> int:
    role, *arguments = sys.argv[1:]
    if role == "step":
        from .fork import run_step

        return run_step(*arguments)
    if role == "gang":
        from .gang.launcher import launch

        return launch(*arguments)
    if role == "rank":
        from .executor import execute_rank

        return execute_rank(*arguments)
    if role == "porter":
        from .porter import serve

        return serve(*arguments)
    raise SystemExit(f"unknown role {role!r}")
