"""What libraries expect of a user, and a user id that the image does not know lacks."""

from __future__ import annotations

import os
import sys

_NAMING_VARIABLES = ("LOGNAME", "USER", "LNAME", "USERNAME")


def provide_account(scratch: str) -> None:
    os.makedirs(scratch, exist_ok=True)
    if not any(map(os.environ.get, _NAMING_VARIABLES)) and not _is_known():
        os.environ["USER"] = os.environ["LOGNAME"] = "slipway"
    if not os.access(os.path.expanduser("~"), os.W_OK):
        os.environ["HOME"] = os.path.abspath(os.path.join(scratch, "home"))
        os.makedirs(os.environ["HOME"], exist_ok=True)
        _move_user_packages()


def _is_known() -> bool:
    import pwd

    try:
        return bool(pwd.getpwuid(os.getuid()))
    except KeyError:
        return False


def _move_user_packages() -> None:
    """pip installs under the home folder where it may not write to the image's packages."""
    import site

    if not site.ENABLE_USER_SITE or os.environ.get("PYTHONUSERBASE"):
        return
    former = site.getusersitepackages()
    site.USER_BASE = site.USER_SITE = None
    folder = site.getusersitepackages()
    os.makedirs(folder, exist_ok=True)
    if former in sys.path:
        # So that new processes still find what the image has there.
        with open(os.path.join(folder, "image.pth"), "w") as file:
            print(former, file=file)
    installed = (at for at, path in enumerate(sys.path) if path.endswith("-packages"))
    sys.path.insert(next(installed, len(sys.path)), folder)
    programs = os.path.join(site.getuserbase(), "bin")
    os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), programs])
