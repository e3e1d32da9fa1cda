"""Fetches wheels with pip, from the indexes and folders of its settings."""

from __future__ import annotations

import functools
import re
import shutil
import tempfile
from pathlib import Path

from .choosing import Package, public_version
from .survey import has_route, pip_settings, run_pip
from .wheels import name_of


def requirement_for(package: Package) -> str:
    versions = package.get("versions")
    return str(package["name"]) + (
        f"=={public_version(package['version'])}" if versions is None else versions
    )


class Index:
    def __init__(self, variables: dict[str, str], scratch: Path) -> None:
        """`variables` are laid over pip's own settings here."""
        self._variables = variables
        self._scratch = scratch
        self.complaints: dict[str, str] = {}
        """pip's last words about each package that it could not give."""

    @functools.cached_property
    def settings(self) -> dict[str, str] | None:
        return pip_settings(self._variables)

    @functools.cached_property
    def has_route(self) -> bool:
        return self.settings is not None and has_route(self.settings)

    def fetch(self, packages: list[Package], command: list[str]) -> dict[str, Path]:
        """Those that `command`, pip's `wheel` or `download`, can give. Not what they depend on."""

        def attempt(some: list[Package]) -> dict[str, Path]:
            wheels, said = self.run([*command, "--no-deps", *map(requirement_for, some)])
            if len(some) == 1 and said:
                self.complaints[some[0]["name"]] = said
            return {name_of(wheel): wheel for wheel in wheels}

        found = attempt(packages) if packages else {}
        # pip gives up on all of them for one.
        for package in packages if len(packages) > 1 else ():
            found.update({} if package["name"] in found else attempt([package]))
        return found

    def run(self, arguments: list[str]) -> tuple[list[Path], str]:
        """Return the wheels, and pip's last error."""
        if not self.has_route and not (self.settings or {}).get("find-links"):
            return [], ""
        self._scratch.mkdir(parents=True, exist_ok=True)
        folder = tempfile.mkdtemp(dir=self._scratch)
        into = "--wheel-dir" if arguments[0] == "wheel" else "--dest"
        # pip's settings under [install] would not hold for these commands.
        named = ("index-url", "extra-index-url", "find-links", "trusted-host")
        settings = self.settings or {}
        variables = {
            f"PIP_{n.upper().replace('-', '_')}": settings[n] for n in named if n in settings
        }
        variables.update(self._variables, **({} if self.has_route else {"PIP_NO_INDEX": "1"}))
        said = run_pip([*arguments, into, folder, "--retries", "2"], variables)
        errors = re.findall(r"^(?:ERROR|error): (.*?)\.?\r?$", said, re.MULTILINE)
        return sorted(Path(folder).glob("*.whl")), errors[-1] if errors else ""

    def clear(self) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
