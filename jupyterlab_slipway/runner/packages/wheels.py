"""Reads and unpacks wheels, and the packs of installed files that are laid out like them."""

from __future__ import annotations

import configparser
import contextlib
import importlib
import os
import re
import shutil
import stat
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .survey import normal_name

_SCRIPT = """\
#!{python}
import sys
from {module} import {top}
sys.exit({call}())
"""


def site_folder(prefix: Path) -> Path:
    return prefix / "lib" / "python{}.{}".format(*sys.version_info) / "site-packages"


def name_of(wheel: Path) -> str:
    return normal_name(wheel.name.split("-")[0])


def unpack(wheel: Path, prefix: Path) -> None:
    """As pip would install it there. An image need not have pip."""
    site, programs = site_folder(prefix), prefix / "bin"
    schemes = {"scripts": programs, "data": prefix, "headers": prefix / "include"}
    with zipfile.ZipFile(wheel) as archive:
        for entry in (entry for entry in archive.infolist() if not entry.is_dir()):
            special = re.fullmatch(r"[^/]+\.data/(\w+)/(.+)", entry.filename)
            top = schemes.get(special[1], site) if special else site
            path = top / (special[2] if special else entry.filename)
            if not Path(os.path.realpath(path.parent)).is_relative_to(prefix):
                raise OSError(f"the wheel {wheel.name} names {entry.filename}, outside its folder")
            _extract(archive, entry, path, is_program=top == programs)
        for name, target in _entry_points(archive):
            module, _, call = (part.strip() for part in target.partition("[")[0].partition(":"))
            parts = {"module": module, "call": call, "top": call.split(".")[0]}
            programs.mkdir(exist_ok=True)
            script = programs / os.path.basename(name)
            script.write_text(_SCRIPT.format(python=sys.executable, **parts))
            script.chmod(0o755)


def _extract(
    archive: zipfile.ZipFile, entry: zipfile.ZipInfo, path: Path, is_program: bool
) -> None:
    mode = entry.external_attr >> 16
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    if stat.S_ISLNK(mode):
        path.symlink_to(archive.read(entry).decode())
        return
    with archive.open(entry) as source, path.open("wb") as target:
        if is_program:
            first = source.readline(1024)
            is_python = re.match(rb"#!.*python", first)
            target.write(f"#!{sys.executable}\n".encode() if is_python else first)
        shutil.copyfileobj(source, target, 1 << 20)
    if is_program or mode & 0o100:
        path.chmod(0o755)


def _record_text(archive: zipfile.ZipFile, name: str) -> str:
    pattern = re.compile(rf"[^/]+\.(dist|egg)-info/{re.escape(name)}")
    found = next(filter(pattern.fullmatch, archive.namelist()), None)
    return archive.read(found).decode(errors="replace") if found else ""


def _entry_points(archive: zipfile.ZipFile) -> list[tuple[str, str]]:
    parser = configparser.ConfigParser(delimiters="=", interpolation=None, strict=False)
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    with contextlib.suppress(configparser.Error):
        parser.read_string(_record_text(archive, "entry_points.txt"))
        return parser.items("console_scripts")
    return []


def requirements_of(wheel: Path, machine: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The names and versions that it needs on that machine."""
    try:
        parse = importlib.import_module("pip._vendor.packaging.requirements").Requirement
    except ImportError:
        return  # and without pip, nothing more could be fetched
    environment = {
        **{"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix", "extra": ""},
        "platform_machine": machine["machine"],
        "python_version": machine["python"],
        "python_full_version": f"{machine['python']}.99",
    }
    with zipfile.ZipFile(wheel) as archive:
        headers = _record_text(archive, "METADATA").replace("\r", "").partition("\n\n")[0]
    for line in re.findall(r"^Requires-Dist: *(.*)", headers, re.MULTILINE):
        with contextlib.suppress(ValueError):
            needed = parse(line)
            if not needed.marker or needed.marker.evaluate(environment):
                yield normal_name(needed.name), str(needed.specifier)
