"""What this Python has installed. src/contract/packages.ts describes the answer as `Inventory`."""

from __future__ import annotations

import contextlib
import csv
import functools
import importlib.util
import json
import os
import re
import shutil
import site
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_MODULE_FILE = re.compile(r"(\w+)(?:\.py|(?:\.[\w-]+)?\.(?:so|pyd))")
_REQUIREMENT = re.compile(r"\s*([\w.-]+)\s*(?:\[([^\]]*)\])?([^;]*)(?:;(.*))?")
_EXTRA = re.compile(r"""extra\s*==\s*["']([^"']+)""")
_HEADER = re.compile(r"^(Name|Version|Requires-Python|Requires-Dist): *(.*?)\r?$", re.MULTILINE)
_IN_A_POD = {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}


def inventory() -> dict[str, Any]:
    # The first is this zipapp, and a `.pth` file may add what is no folder.
    folders = list(dict.fromkeys(map(os.path.abspath, filter(os.path.isdir, sys.path[1:]))))
    found: dict[str, _Package] = {}
    for record in (path for folder in folders for path in sorted(Path(folder).glob("*-info"))):
        with contextlib.suppress(OSError, ValueError, LookupError):  # a broken install
            package = _Package(record)
            found.setdefault(package.name, package)
    conda = Path(sys.prefix, "conda-meta")
    default = shutil.which("python3")
    return {
        "python": "{}.{}".format(*sys.version_info),
        "prefix": sys.prefix,
        "isDefault": os.path.dirname(default or "") == os.path.dirname(sys.executable),
        "watched": [*folders, site.getusersitepackages(), str(conda)],
        "importPaths": [folder for folder in folders if not _is_pythons_own(folder)],
        "standard": _standard_modules(),
        "packages": [package.describe(found) for package in found.values()],
        "conda": [_describe_conda(record) for record in sorted(conda.glob("*-*-*.json"))],
    }


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


@functools.cache
def _is_pythons_own(folder: str) -> bool:
    tops = (sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib"))
    is_under = folder == sys.prefix or any(Path(folder).is_relative_to(top) for top in tops)
    return is_under or bool(re.search(r"(site|dist)-packages|DLLs$", folder))


def _standard_modules() -> list[str]:
    if names := getattr(sys, "stdlib_module_names", None):
        return sorted(names)
    top = Path(sysconfig.get_path("stdlib"))
    files = [*top.glob("*"), *top.glob("lib-dynload/*")]
    return sorted({*sys.builtin_module_names, *(file.name.split(".")[0] for file in files)})


def _changed_at(path: Path) -> int:
    return path.stat().st_mtime_ns // 1_000_000


def _describe_conda(record: Path) -> dict[str, Any]:
    name, version, _ = record.stem.rsplit("-", 2)
    return {"name": name, "version": version, "record": str(record), "time": _changed_at(record)}


class _Package:
    def __init__(self, record: Path) -> None:
        self._record = record
        # The standard parser would go through each package's whole README.
        text = self._read("METADATA") or self._read("PKG-INFO") or self._read("")
        self._headers = _HEADER.findall(re.split(r"\r?\n\r?\n", text, maxsplit=1)[0])
        self.name = _normal(dict(self._headers)["Name"])
        self._version = dict(self._headers)["Version"]

    def describe(self, installed: dict[str, _Package]) -> dict[str, Any]:
        lines = (line for line in self._read("RECORD").splitlines() if ".pyc," not in line)
        files = [row[0] for row in csv.reader(lines) if row]
        origin = self._origin()
        sources = self._sources(files) if origin and origin["kind"] == "editable" else {}
        least = re.search(r">=\s*(3\.\d+)", dict(self._headers).get("Requires-Python", ""))
        return {
            "name": self.name,
            "version": self._version,
            "record": str(self._record),
            "time": _changed_at(self._record),
            "isConda": self._read("INSTALLER").strip() == "conda",
            "python": least and least[1],
            "modules": list(sources) or _modules_in(files) or self._top_level(),
            "programs": re.findall(
                r"/(?:bin|Scripts)/([\w.-]+?)(?:\.exe)?$", "\n".join(files), re.M
            ),
            "needs": list(self._needs(installed)),
            "origin": origin,
            "sources": sources,
        }

    def _read(self, name: str) -> str:
        with contextlib.suppress(OSError):
            return (self._record / name).read_text("utf-8", "replace")
        return ""

    def _top_level(self) -> list[str]:
        return self._read("top_level.txt").split()

    def _needs(self, installed: dict[str, _Package]) -> Iterator[dict[str, Any]]:
        lines = [value for header, value in self._headers if header == "Requires-Dist"]
        if self._record.suffix == ".egg-info":
            lines = (
                importlib.import_module("importlib.metadata")
                .PathDistribution(self._record)
                .requires
                or []
            )
        for match in filter(None, map(_REQUIREMENT.match, lines)):
            name, extras, versions, marker = match.groups("")
            extra = next(iter(_EXTRA.findall(marker)), "")
            if _normal(name) in installed and _holds_in_a_pod(marker, extra):
                yield {
                    "name": _normal(name),
                    "extras": [_normal(one) for one in extras.split(",") if one.strip()],
                    "under": _normal(extra),
                    "isPinned": "==" in versions and "*" not in versions,
                }

    def _origin(self) -> dict[str, str] | None:
        """For one that came from no index. The address may hold a password, so that is cut."""
        if not _is_pythons_own(str(self._record.parent)) and self._record.suffix == ".egg-info":
            return {"kind": "editable", "url": self._record.parent.as_uri()}
        direct = json.loads(self._read("direct_url.json") or "{}")
        # conda's packages remember the folder in which they were built.
        if "url" not in direct or self._read("INSTALLER").strip() == "conda":
            return None
        is_editable = direct.get("dir_info", {}).get("editable")
        kind = "editable" if is_editable else "git" if "vcs_info" in direct else "path"
        return {"kind": kind, "url": re.sub(r"(?<=://)[^/@]*@", "", direct["url"])}

    def _sources(self, files: list[str]) -> dict[str, str]:
        """Where an editable package's modules are."""
        names = self._top_level() or self._modules_beside_paths(files)
        sources = {}
        for name in names or [self.name.replace("-", "_")]:
            with contextlib.suppress(Exception):
                spec: Any = importlib.util.find_spec(name)
                places = [*(spec.submodule_search_locations or ()), spec.origin]
                outside = (p for p in places if os.path.exists(p) and not _is_pythons_own(p))
                sources[name] = os.path.abspath(next(outside))
        return sources

    def _modules_beside_paths(self, files: list[str]) -> list[str]:
        lines = (
            line for f in files if f.endswith(".pth") for line in self._read(f"../{f}").split("\n")
        )
        folders = [Path(line.strip()) for line in lines if os.path.isdir(line.strip())]
        names = [file.parent.name for top in folders for file in top.glob("*/__init__.py")]
        own = self.name.replace("-", "_")
        return [own] if own in names else [name for name in names if name not in ("tests", "docs")]


@functools.cache
def _holds_in_a_pod(marker: str, extra: str) -> bool:
    if not _EXTRA.sub("", marker).strip(" \"'()"):
        return True
    try:
        markers = importlib.import_module("packaging.markers")  # ipykernel depends on it
        return bool(markers.Marker(marker).evaluate({**_IN_A_POD, "extra": extra}))
    except (ImportError, ValueError):
        return True


def _modules_in(files: list[str]) -> list[str]:
    """The highest modules and packages. Under a namespace such as `google` they have dots."""
    packages = {
        file.removesuffix("/__init__.py") for file in files if file.endswith("/__init__.py")
    }
    found = set()
    whole = tuple(f"{package}/" for package in packages if "/" not in package)
    for file in (file for file in files if file.count("/") == 1 or not file.startswith(whole)):
        *folders, base = file.split("/")
        module = _MODULE_FILE.fullmatch(base)
        if module and all(folder.isidentifier() for folder in folders):
            depths = range(1, len(folders) + 1)
            depth = next((n for n in depths if "/".join(folders[:n]) in packages), None)
            found.add(".".join(folders[:depth] if depth else [*folders, module[1]]))
    return sorted(found)
