"""In the kernel's Python: makes the wheels that are to go through the store."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import platform
import re
import shutil
import sys
import time
from pathlib import Path
from typing import Any

from .choosing import Package, Wheels, choose, split_requirement
from .index import Index, requirement_for
from .packing import Installed
from .survey import platform_name
from .wheels import name_of

# A pod gets more than this sooner from an index than from a laptop.
_LARGEST_BESIDE_AN_INDEX = 30e6
_KEPT_SECONDS = 30 * 86_400


def supply() -> int:
    """Answer the request on standard input. src/gateway/packages/supplier.ts describes both."""
    request = json.load(sys.stdin)
    supplier = _Supplier(request)
    try:
        print("\nanswer", json.dumps(supplier.run()))
    finally:
        supplier.index.clear()
    return 0


def describe_index() -> int:
    print("\nanswer", json.dumps(Index({}, Path()).settings or {}))
    return 0


class _Supplier:
    def __init__(self, request: dict[str, Any]) -> None:
        self._wanted = request["packages"]
        self._records: dict[str, dict[str, Any]] = request["records"]
        self._survey: dict[str, Any] | None = request["survey"]
        self._image: dict[str, str] = request["image"]
        self._is_own_image: bool = request["isOwnImage"]
        self._folder = Path(request["folder"])
        self._folder.mkdir(parents=True, exist_ok=True)
        self._platforms: dict[Path, str | None] = {}
        self._leans_on_index = False
        self.index = Index({}, self._folder / f".{os.urandom(8).hex()}")

    def run(self) -> dict[str, Any]:
        unknown = {"packages": self._image, "python": "3.99", "machine": platform.machine()}
        chosen = choose(self._wanted, self._survey or unknown, self._obtain).wheels
        wheels = [self._describe(name, path) for name, path in chosen.items() if path]
        wheels += [
            {**self._describe(name_of(p), p), "isOffered": True} for p in self._offer(chosen)
        ]
        _remove_unused(self._folder)
        return {"wheels": wheels, "leansOnIndex": self._leans_on_index}

    def _describe(self, name: str, path: Path) -> dict[str, Any]:
        os.utime(path)
        there = self._survey and self._survey["platform"]
        where = self._platforms.get(path, None if path.name.endswith("-any.whl") else there)
        return {"name": name, "path": str(path), "platform": where}

    def _obtain(self, packages: list[Package]) -> Wheels:
        wheels: Wheels = {p["name"]: pack for p in packages if (pack := self._pack(p))}
        rest = [p for p in packages if p["name"] not in wheels and not p.get("isOwn")]
        if not self._survey or self._survey["hasRoute"]:
            self._leans_on_index |= bool(rest)
            return {**wheels, **dict.fromkeys(package["name"] for package in rest)}
        return {**wheels, **self._download(rest)}

    def _pack(self, package: Package) -> Path | None:
        known, survey = self._records.get(package["name"]), self._survey
        if not known:
            return None
        installed = Installed(Path(known["record"]), known["isEditable"])
        is_compiled = installed.platforms is not None
        is_own = package["isOwn"] or self._is_own_image
        if is_own:
            # Nothing else could stand in for it, so whether it loads is left to be seen.
            where = platform_name()
            if survey and _runs_on(installed.platforms or [], survey):
                where = survey["platform"]
        elif is_compiled and not (survey and _runs_on(installed.platforms or [], survey)):
            return None
        else:
            where = survey["platform"] if survey else ""
        may_fetch = not is_own and (not survey or survey["hasRoute"])
        if not installed.files or (may_fetch and installed.size > _LARGEST_BESIDE_AN_INDEX):
            return None
        path = self._shelf(known) / f"{re.sub(r'[^a-z0-9-]', '_', package['name'])}.zip"
        if not path.exists():
            installed.write(path)
        self._platforms[path] = where if is_compiled else None
        return path

    def _download(self, packages: list[Package]) -> Wheels:
        shelves = {p["name"]: self._shelf(requirement_for(p), self._options()) for p in packages}
        absent = [p for p in packages if not any(shelves[p["name"]].glob("*.whl"))]
        found = self.index.fetch(absent, ["download", *self._options()])
        for name, wheel in found.items():
            wheel.replace(shelves[name] / wheel.name)
        return {name: wheel for name, shelf in shelves.items() for wheel in shelf.glob("*.whl")}

    def _offer(self, chosen: Wheels) -> list[Path]:
        """For the notebook's own `%pip` lines, where they ask for what the kernel has not got."""
        asked, survey = (self._wanted["pip"] or {}).get("asks"), self._survey
        self._leans_on_index |= bool(asked and survey and survey["hasRoute"])
        if not asked or not survey or survey["hasRoute"]:
            return []
        offered: dict[str, Path] = {}
        for requirement in asked:
            shelf = self._shelf(requirement, self._options(), "with its dependencies")
            if not any(shelf.glob("*.whl")):
                wheels, _ = self.index.run(["download", *self._options(), requirement])
                # One that is published only as source can be built here, if it is pure Python.
                wheels = wheels or self.index.run(["wheel", requirement])[0]
                for wheel in (w for w in wheels if _runs_on([_tag_of(w)], survey)):
                    wheel.replace(shelf / wheel.name)
            for wheel in shelf.glob("*.whl"):
                name, version = name_of(wheel), wheel.name.split("-")[1]
                is_there = name in chosen or name in survey["packages"]
                is_large = wheel.stat().st_size > _LARGEST_BESIDE_AN_INDEX
                is_asked = split_requirement(requirement)[0] == name
                if survey["packages"].get(name) != version and (
                    is_asked or not (is_there and is_large)
                ):
                    offered[wheel.name] = wheel
        return list(offered.values())

    def _options(self) -> list[str]:
        assert self._survey
        platforms = (f"--platform={name}" for name in _platforms_of(self._survey))
        python = [f"--python-version={self._survey['python']}", "--implementation=cp"]
        return ["--only-binary=:all:", *python, *platforms]

    def _shelf(self, *identity: Any) -> Path:
        shelf = self._folder / hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:24]
        shelf.mkdir(exist_ok=True)
        return shelf


def _remove_unused(top: Path) -> None:
    for path in top.glob("*/*"):
        with contextlib.suppress(OSError):  # another submit may have moved it
            if path.stat().st_mtime >= time.time() - _KEPT_SECONDS:
                continue
            if path.is_dir():
                shutil.rmtree(path)  # the downloads of a supplier that was killed
            else:
                path.unlink()


def _platforms_of(survey: dict[str, Any]) -> list[str]:
    """The platform tags of the wheels that run there, the best first."""
    if survey["glibc"]:
        minors = range(int(survey["glibc"].split(".")[1]), 4, -1)
        kinds = [*(f"manylinux_2_{minor}" for minor in minors), "manylinux2014"]
        kinds += ["manylinux2010", "manylinux1"]
    else:
        kinds = ["musllinux_1_2", "musllinux_1_1"]
    return [f"{kind}_{survey['machine']}" for kind in (*kinds, "linux")]


def _tag_of(wheel: Path) -> tuple[str, str, str]:
    python, abi, system = wheel.stem.split("-")[-3:]
    return python, abi, system


def _runs_on(tags: list[tuple[str, str, str]], survey: dict[str, Any]) -> bool:
    minor = int(survey["python"].split(".")[1])
    up_to = {f"cp3{earlier}" for earlier in range(minor + 1)}
    pythons = {"none": {"py3", f"py3{minor}", f"cp3{minor}"}, "abi3": up_to, f"cp3{minor}": up_to}
    systems = {"any", *_platforms_of(survey)}
    return any(
        pythons.get(abi, set()) & {*python.split(".")} and systems & {*system.split(".")}
        for python, abi, system in tags
    )
