"""The zipapp's entry point. Each role imports only what it needs, to start quickly."""

import sys


def main() -> int:
    role, *arguments = sys.argv[1:]
    if role == "step":
        from .supervisor import supervise

        return supervise(*arguments)
    if role == "cells":
        from .executor import execute

        return execute(*arguments)
    if role == "porter":
        from .porter import serve

        return serve(*arguments)
    raise SystemExit(f"unknown role {role!r}")
