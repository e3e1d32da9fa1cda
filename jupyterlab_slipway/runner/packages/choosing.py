"""Decides which of the kernel's packages replace the image's. Pod and kernel decide alike."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple, Optional

from .survey import normal_name
from .wheels import requirements_of

Package = dict[str, Any]
"""A `WantedPackage` of src/contract/packages.ts, or only a `name` and its `versions`."""
Wheels = dict[str, Optional[Path]]
"""By the packages' names. None stands for one that a pod will fetch."""


class Choice(NamedTuple):
    wheels: Wheels
    kept: list[Package]
    """Those that cannot be had, and of which the image has another version."""
    lacking: list[Package]
    """Those that cannot be had at all."""


def choose(
    wanted: dict[str, Any],
    machine: dict[str, Any],
    obtain: Callable[[list[Package]], Wheels],
) -> Choice:
    """`machine` has the image's `packages`, its `python` and its `machine`, as a survey has."""
    packages = {package["name"]: package for package in wanted["wanted"]}
    image: dict[str, str] = machine["packages"]
    had: Wheels = {}
    asked: set[str] = set()

    def ask(candidates: Iterable[Package]) -> None:
        new = [package for package in candidates if package["name"] not in asked]
        asked.update(package["name"] for package in new)
        possible = [p for p in new if _version(p.get("python")) <= _version(machine["python"])]
        had.update(obtain(possible) if possible else {})

    def is_settled(package: Package) -> bool:
        return package["name"] in had or _is_in(image, package)

    while True:
        reached: dict[str, Package] = {}
        level = [packages[name] for name in wanted["roots"]]
        while level:
            reached.update((package["name"], package) for package in level)
            ask(package for package in level if not _is_in(image, package))
            # One that stays as the image has it keeps the image's dependencies too.
            below = {name for package in filter(is_settled, level) for name in package["needs"]}
            level = [packages[name] for name in sorted(below - {*reached})]
        # Such as pydantic without its pydantic-core: the image's pair works, and a mixed one not.
        halved = [
            name
            for name, package in reached.items()
            if name in had and name in image and not package["isOwn"]
            if not all(is_settled(packages[pinned]) for pinned in package["pins"])
        ]
        if not halved:
            break
        for name in halved:
            del had[name]

    wheels = {name: had[name] for name in reached if name in had}
    unsettled = [package for package in reached.values() if not is_settled(package)]
    # What a `%pip` line adds is fetched here, where it is kept for the next run. And a wheel for
    # Linux may need more than the kernel's did, as PyTorch needs NVIDIA's libraries.
    lines = [split_requirement(text) for text in (wanted["pip"] or {}).get("asks", ())]
    known = {*packages, *image, *wanted["spared"]}
    fresh, needs = list(wheels.values()), lines
    while further := {
        name: {"name": name, "versions": versions}
        for name, versions in [*needs, *_requirements(fresh, machine)]
        if name not in known and name not in asked
    }:
        ask(further.values())
        fresh, needs = [had[name] for name in further if name in had], []
        wheels.update((name, had[name]) for name in further if name in had)
        unsettled += [p for name, p in further.items() if name not in {*had, *dict(lines)}]
    return Choice(
        wheels,
        [package for package in unsettled if package["name"] in image],
        [package for package in unsettled if package["name"] not in image],
    )


def split_requirement(text: str) -> tuple[str, str]:
    """Its name, and all that follows that."""
    name = re.split(r"[^\w.-]", text)[0]
    return normal_name(name), text[len(name) :]


def _requirements(wheels: list[Path | None], machine: dict[str, Any]) -> list[tuple[str, str]]:
    fetched = (wheel for wheel in wheels if wheel and wheel.suffix == ".whl")
    return [need for wheel in fetched for need in requirements_of(wheel, machine)]


def public_version(version: str) -> str:
    """Without the build's label, as in 2.5.0+cpu."""
    return version.partition("+")[0]


def _is_in(image: dict[str, str], package: Package) -> bool:
    there = image.get(package["name"])
    if there is None or package["isOwn"]:
        return False
    # Another image was chosen for its build, such as the one for GPUs.
    alike = str if package.get("isExact") else public_version
    return bool(alike(there) == alike(package["version"]))


def _version(text: str | None) -> list[int]:
    return [int(part) for part in text.split(".")] if text else []
