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
    if role == "layered":
        from .executor import execute_again

        return execute_again(*arguments)
    if role in ("supply", "index"):
        from .packages.supplying import describe_index, supply

        return supply() if role == "supply" else describe_index()
    if role == "pipeline":
        from .pipeline.standby import run_task_with_standby

        return run_task_with_standby(*arguments)
    if role == "scheduled":
        from .pipeline.task import run_scheduled

        return run_scheduled(*arguments)
    if role == "trial":
        from .trial.trial import run_trial

        return run_trial(*arguments)
    if role == "porter":
        from .porter import serve

        return serve(*arguments)
    if role == "tunnel":
        from . import tunnel

        return tunnel.serve(*arguments)
    raise SystemExit(f"unknown role {role!r}")
