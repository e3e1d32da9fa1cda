"""What a machine offers to packages: its Python, what is installed, and a way to an index.

The gateway also runs this file's text alone in a pod, so it imports nothing of the runner.
"""

from __future__ import annotations

import contextlib
import json
import os
import re
import sys
from typing import Any

_RECORD = re.compile(r"([\w.]+)-(\d[^-]*)(?:-.*)?\.(?:dist|egg)-info")
_SECTIONS = ("global", "install", ":env:")
_SECONDS_FOR_AN_INDEX = 5


def installed_packages() -> dict[str, str]:
    """From the names of their records: importlib.metadata would open and parse each one."""
    found: dict[str, str] = {}
    for folder in sys.path:
        with contextlib.suppress(OSError, TypeError, ValueError):
            for match in filter(None, map(_RECORD.fullmatch, sorted(os.listdir(folder or ".")))):
                found.setdefault(normal_name(match[1]), match[2])
    return dict(sorted(found.items()))


def normal_name(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def platform_name() -> str:
    """Compiled packages that run on one such platform are taken to run on all of its name."""
    import platform

    return f"{sys.implementation.cache_tag}-{sys.platform}-{platform.machine().lower()}"


def run_pip(arguments: list[str], variables: dict[str, str]) -> str:
    """Return what it printed. A training's node reaps all processes, so no status is known."""
    import subprocess

    done = subprocess.run(
        [sys.executable, "-m", "pip", *arguments],
        env={**os.environ, "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1", **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return done.stdout.decode(errors="replace")


def pip_settings(variables: dict[str, str]) -> dict[str, str] | None:
    """As they hold for `pip install`. None where this Python has no pip."""
    import ast
    import importlib.util

    if not importlib.util.find_spec("pip"):
        return None
    listing = run_pip(["config", "list"], {**variables, "PIP_QUIET": "0"})
    entries = re.findall(r"""^([\w:]+)\.([\w-]+)=(["'].*["'])\r?$""", listing, re.MULTILINE)
    return {
        name: ast.literal_eval(value).strip()
        for wanted in _SECTIONS
        for section, name, value in entries
        if section == wanted
    }


def has_route(settings: dict[str, str]) -> bool:
    """Whether an index of these pip settings answers. pip itself takes minutes to give up."""
    import queue
    import threading

    if settings.get("no-index", "0").lower() not in ("0", "false", "no", "off"):
        return False
    first = settings.get("index-url") or "https://pypi.org/simple"
    urls = [first, *settings.get("extra-index-url", "").split()]
    answers: queue.Queue[bool] = queue.Queue()

    def ask(url: str) -> None:
        answers.put(_answers(url, settings))

    # In threads, because nothing bounds the look-up of a name.
    for url in urls:
        threading.Thread(target=ask, args=[url], daemon=True).start()
    try:
        return any(answers.get(timeout=_SECONDS_FOR_AN_INDEX) for _ in urls)
    except queue.Empty:
        return False


def _answers(url: str, settings: dict[str, str]) -> bool:
    import ssl
    import urllib.error
    import urllib.request

    if url.startswith("file:") or os.path.isabs(url):
        return os.path.isdir(urllib.request.url2pathname(re.sub("^file:(//)?", "", url)))
    proxy = settings.get("proxy")
    proxies = urllib.request.ProxyHandler({"http": proxy, "https": proxy} if proxy else None)
    try:
        bare = re.sub(r"(?<=://)[^/]*@", "", url).rstrip("/")
        urllib.request.build_opener(proxies).open(
            f"{bare}/pip/", None, _SECONDS_FOR_AN_INDEX
        ).close()
    except urllib.error.HTTPError as refusal:
        can_sign_in = "@" in url or os.path.exists(os.path.expanduser("~/.netrc"))
        return refusal.code == 404 or (refusal.code in (401, 403) and can_sign_in)
    except Exception as error:
        # It is there, and pip has certificates of its own.
        return isinstance(getattr(error, "reason", None), ssl.SSLCertVerificationError)
    return True


def survey() -> dict[str, Any]:
    """src/contract/packages.ts describes it as `Survey`."""
    import platform

    settings = pip_settings({})
    library, version = platform.libc_ver()
    return {
        "platform": platform_name(),
        "python": "{}.{}".format(*sys.version_info),
        "machine": platform.machine(),
        "glibc": version if library == "glibc" else None,
        "packages": installed_packages(),
        "hasRoute": settings is not None and has_route(settings),
    }


def _report() -> None:
    """In the pod's status too: an account may lack the right to read logs. That holds 4 kB."""
    import base64
    import zlib

    answer = f"survey {base64.b64encode(zlib.compress(json.dumps(survey()).encode(), 9)).decode()}"
    print(f"\n{answer}")
    with contextlib.suppress(OSError), open("/dev/termination-log", "w") as file:
        file.write(answer if len(answer) < 4096 else "")


if __name__ == "__main__":
    _report()
