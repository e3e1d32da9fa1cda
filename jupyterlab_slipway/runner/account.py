"""What libraries expect of a user, and a user id that the image does not know lacks."""

from __future__ import annotations

import os
import sys

_NAMING_VARIABLES = ("LOGNAME", "USER", "LNAME", "USERNAME")
_USER_BASE_BESIDE_HOME = "/slipway/scratch/user"


def provide_account(scratch: str) -> None:
    os.makedirs(scratch, exist_ok=True)
    own_home = os.path.expanduser("~")
    if not any(map(os.environ.get, _NAMING_VARIABLES)) and not _is_known():
        os.environ["USER"] = os.environ["LOGNAME"] = "slipway"
    if not os.access(own_home, os.W_OK):
        os.environ["HOME"] = os.path.abspath(os.path.join(scratch, "home"))
        os.makedirs(os.environ["HOME"], exist_ok=True)
        _move_user_packages()
    if os.environ.get("PYTHONUSERBASE") == _USER_BASE_BESIDE_HOME:
        _use_moved_user_packages(own_home)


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
    _add_user_packages(former if former in sys.path else None)


def _use_moved_user_packages(home: str) -> None:
    """The server's home is mounted, and its packages are another image's. The image's own count."""
    import site

    if site.ENABLE_USER_SITE:
        former = site.getusersitepackages().replace(_USER_BASE_BESIDE_HOME, f"{home}/.local", 1)
        is_images = os.path.isdir(former) and os.stat(former).st_dev == os.stat("/").st_dev
        _add_user_packages(former if is_images else None)


def _add_user_packages(former: str | None) -> None:
    import site

    folder = site.getusersitepackages()
    os.makedirs(folder, exist_ok=True)
    if former:
        # So that new processes still find what the image has there.
        with open(os.path.join(folder, "image.pth"), "w") as file:
            print(former, file=file)
    installed = (at for at, path in enumerate(sys.path) if path.endswith("-packages"))
    at = next(installed, len(sys.path))
    sys.path[at:at] = [path for path in (folder, former) if path and path not in sys.path]
    programs = os.path.join(site.getuserbase(), "bin")
    os.environ["PATH"] = os.pathsep.join([os.environ.get("PATH", os.defpath), programs])
