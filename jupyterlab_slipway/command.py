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
    os.execve(command[0], [*command, *sys.argv[1:]], gateway_environment())
