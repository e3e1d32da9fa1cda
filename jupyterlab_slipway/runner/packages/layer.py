"""Fills the layer in a pod, before the first cell."""

from __future__ import annotations

import contextlib
import hashlib
import importlib.machinery
import importlib.util
import os
import platform
import shutil
import sys
import zipfile
from pathlib import Path
from typing import Any

from .. import layout
from ..store import BlobRef, Store, StoreError, transfer_each
from .activation import activate
from .choosing import Choice, Package, Wheels, choose
from .index import Index, requirement_for
from .survey import installed_packages, platform_name
from .wheels import site_folder, unpack

_MOST_NAMED = 8


def build_layer(
    wanted: dict[str, Any], folder: Path, store: Store, description: dict[str, Any]
) -> None:
    """`wanted` is a step's `StepPackages`, and `folder` the notebook's own in the workspace."""
    top = Path(description["scratch"], "packages")
    shutil.rmtree(top, ignore_errors=True)
    prefix = top / "layer"
    site_folder(prefix).mkdir(parents=True)
    image = installed_packages()
    source = _Source(wanted, store, top, image)
    machine = {
        "packages": image,
        "python": "{}.{}".format(*sys.version_info),
        "machine": platform.machine(),
    }
    try:
        choice = choose(wanted, machine, source.obtain)
        _judge(choice, wanted, source, image, store)
        transfer_each(lambda wheel: unpack(wheel, prefix), list(choice.wheels.values()))
    except zipfile.BadZipFile as error:
        raise StoreError(f"a wheel is damaged ({error}); clean the store and run again") from error
    for module, name in wanted["links"].items():
        link = site_folder(prefix) / (module + Path(name).suffix)
        link.symlink_to(os.path.normpath(folder / name))
    paths = [os.path.normpath(folder / name) for name in wanted["importPaths"]]
    _require_modules(wanted["modules"], [str(site_folder(prefix)), *paths, description["folder"]])
    if choice.wheels:
        fetched = len(source.fetched & {*choice.wheels})
        how = f"{fetched} fetched from the index" if fetched else "from the store"
        names = _listed([name.removeprefix("conda:") for name in choice.wheels])
        store.note(f"Packages of the kernel ({how}): {names}.")
    if choice.wheels or paths or wanted["pip"]:
        description["environment"].update(source.for_pip(), **activate(top, prefix, paths))
        description["layer"] = {
            "prefix": str(prefix),
            "given": (wanted["pip"] or {}).get("given", {}),
        }
    source.index.clear()


def _judge(
    choice: Choice, wanted: dict[str, Any], source: _Source, image: dict[str, str], store: Store
) -> None:
    def named(packages: list[Package]) -> str:
        return _listed([f"{p['name']} {p.get('version', '')}".strip() for p in packages])

    needed = [package for package in choice.lacking if package["name"] in wanted["required"]]
    if needed:
        raise StoreError(
            f"the image lacks {named(needed)}, which cannot be had ({source.why(needed[0])});"
            " choose an image that has it or has the kernel's Python, or give pip an index"
        )
    if choice.kept:
        versions = [f"{p['name']} {image[p['name']]} for {p['version']}" for p in choice.kept]
        store.note(
            f"Warning: the image's version stands in for the kernel's, which cannot be had"
            f" ({source.why(choice.kept[0])}): {_listed(versions)}."
        )
    if choice.lacking:
        store.note(f"Warning: it goes on without {named(choice.lacking)}, which cannot be had.")


def _require_modules(modules: list[str], folders: list[str]) -> None:
    """The cells are sure to import these, and the kernel has none of them."""
    absent = [
        name
        for name in modules
        if not (
            importlib.util.find_spec(name)
            or importlib.machinery.PathFinder.find_spec(name, folders)
        )
    ]
    if absent:
        raise StoreError(
            f"the notebook imports {_listed(absent)}, which neither the kernel nor the image has;"
            " install it in the kernel, or choose an image that has it"
        )


def _listed(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


class _Source:
    """What was sent with the plan, then what an earlier run fetched, then the index."""

    def __init__(
        self, wanted: dict[str, Any], store: Store, top: Path, image: dict[str, str]
    ) -> None:
        self.fetched: set[str] = set()
        self._wanted = wanted
        self._store = store
        self._top = top
        self._image = image
        self._variables: dict[str, str] = dict(wanted.get("index", {}))
        if certificate := wanted.get("certificate"):
            self._variables["PIP_CERT"] = str(self._download(certificate, top / "index.pem"))
        self._downloads = top / "downloads"
        self.index = Index(self._variables, self._downloads)
        here = (None, platform_name())
        self._sent = [wheel for wheel in wanted.get("wheels", ()) if wheel["platform"] in here]

    def obtain(self, packages: list[Package]) -> Wheels:
        found = dict(zip((p["name"] for p in packages), transfer_each(self._stored, packages)))
        wheels: Wheels = {name: wheel for name, wheel in found.items() if wheel}
        # An index's package of the same name as the user's own would be somebody else's.
        rest = [p for p in packages if p["name"] not in wheels and not p.get("isOwn")]
        # Where the image has another version, no compiler is worth waiting for.
        for is_there, option in ((True, "--only-binary=:all:"), (False, "--prefer-binary")):
            some = [package for package in rest if (package["name"] in self._image) == is_there]
            if some and self.index.has_route:
                self._store.note(f"Fetching {_listed(list(map(requirement_for, some)))}.")
            fetched = self.index.fetch(some, ["wheel", option])
            for package in (package for package in some if package["name"] in fetched):
                wheels[package["name"]] = wheel = fetched[package["name"]]
                self.fetched.add(package["name"])
                self._keep(package, wheel)
        return wheels

    def why(self, package: Package) -> str:
        if (
            package.get("python")
            and tuple(map(int, package["python"].split("."))) > sys.version_info
        ):
            return f"{package['name']} needs Python {package['python']}"
        if not package.get("isOwn") and self.index.has_route:
            return self.index.complaints.get(package["name"], "what it depends on cannot be had")
        index = "" if package.get("isOwn") else ", and the pod reaches no index"
        return f"no wheel for {platform_name()} could be sent{index}"

    def for_pip(self) -> dict[str, str]:
        """The variables that let the notebook's own `%pip` lines work."""
        if not self._wanted["pip"]:
            return self._variables
        variables = {**self._variables, "PIP_BREAK_SYSTEM_PACKAGES": "1"}
        variables.update(PIP_DISABLE_PIP_VERSION_CHECK="1", PIP_ROOT_USER_ACTION="ignore")
        if not self.index.has_route:
            offered = self._top / "offered"
            offered.mkdir()
            for wheel in (wheel for wheel in self._sent if wheel.get("isOffered")):
                self._download(wheel, offered / os.path.basename(wheel["file"]))
            own = (self.index.settings or {}).get("find-links", "").split()
            links = [str(offered), *filter(os.path.isdir, own)]
            # An index that a line names itself may still be in reach.
            limit = (
                {"PIP_RETRIES": "0"} if self._wanted["pip"]["namesIndex"] else {"PIP_NO_INDEX": "1"}
            )
            variables.update(limit, PIP_FIND_LINKS=" ".join(links))
        return variables

    def _stored(self, package: Package) -> Path | None:
        for wheel in self._sent:
            if wheel["name"] == package["name"] and not wheel.get("isOffered"):
                return self._download(wheel, self._downloads / os.path.basename(wheel["file"]))
        key = self._key(package)
        if package.get("isOwn") or not (self._store.keeps_cache and self._store.exists(key)):
            return None
        path = self._downloads / os.path.basename(key)
        self._downloads.mkdir(exist_ok=True)
        with self._store.open(key) as source, path.open("wb") as target:
            shutil.copyfileobj(source, target, 1 << 20)
        return path

    def _keep(self, package: Package, wheel: Path) -> None:
        if self._store.keeps_cache:
            with contextlib.suppress(StoreError), wheel.open("rb") as source:
                self._store.write(self._key(package), source, wheel.stat().st_size)

    def _key(self, package: Package) -> str:
        index = self._wanted.get("index")
        made_of = [requirement_for(package), platform_name(), platform.libc_ver(), index]
        digest = hashlib.sha256(repr(made_of).encode()).hexdigest()[:32]
        return layout.cache(f"wheels/{package['name']}.{digest}.whl")

    def _download(self, blob: dict[str, Any], path: Path) -> Path:
        self._store.download(BlobRef(sha256=blob["sha256"], size=blob["size"]), path)
        return path
