"""Packs the Python that runs in other interpreters than the server's."""

from __future__ import annotations

import importlib.util
import marshal
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "jupyterlab_slipway"
BUNDLED = PACKAGE / "bundled"
SCRIPTS = ROOT / "scripts"
# The runner must fit in a ConfigMap, so what no pod waits for goes without bytecode.
ONLY_IN_KERNELS = re.compile(r"_runner/(live/|packages/(packing|supplying))")

# Written for any Python, so that an old one says so instead of failing on newer syntax.
ENTRY = """\
import sys

if sys.version_info < (3, 9):
    sys.exit("slipway: it has Python %d.%d, and 3.9 or later is needed" % sys.version_info[:2])

import zipimport


class Importer(zipimport.zipimporter):
    def get_filename(self, name):  # the inherited one compiles the module just to name it
        file = "/__init__.py" if self.is_package(name) else ".py"
        return "%s/%s%s" % (self.archive, name.replace(".", "/"), file)


import {package}

for folder in {folders}:
    folder = {package}.__path__[0] + folder
    sys.path_importer_cache[folder] = Importer(folder)

from {package}.main import main

sys.exit(main())
"""


def write_zip(path: Path, files: dict[str, bytes], comment: bytes = b"") -> None:
    """Equal content gives equal bytes, since the result is named by its hash."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.comment = comment
        for name in sorted(files):
            entry = zipfile.ZipInfo(name)
            entry.create_system = 3  # as on Unix, wherever it is built
            archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED)


def compiled(name: str, source: bytes) -> bytes:
    """A zipapp has nowhere to keep bytecode. Another version of Python passes over this copy."""
    unchecked_header = importlib.util.MAGIC_NUMBER + b"\x01" + bytes(11)
    return unchecked_header + marshal.dumps(compile(source, name, "exec", dont_inherit=True))


def pack_app(name: str, carried: dict[str, bytes]) -> None:
    package, top = f"slipway_{name}", PACKAGE / name
    sources = {f"{package}/{p.relative_to(top).as_posix()}": p for p in top.rglob("*.py")}
    files = {name: path.read_bytes() for name, path in sources.items()}
    folders = sorted({name.removeprefix(package).rpartition("/")[0] for name in sources})
    in_pods = {name: text for name, text in files.items() if not ONLY_IN_KERNELS.search(name)}
    files.update({f"{name}c": compiled(name, source) for name, source in in_pods.items()})
    files["__main__.py"] = ENTRY.format(package=package, folders=folders).encode()
    write_zip(BUNDLED / f"{name}.pyz", {**carried, **files})


def pinned(pins_file: Path, target: Path) -> dict[str, bytes]:
    """The files of these pure-Python packages, which are kept in `target` between builds."""
    pins = pins_file.read_bytes()
    if target.exists():
        with zipfile.ZipFile(target) as existing:
            if existing.comment == pins:
                return {name: existing.read(name) for name in existing.namelist()}
    with tempfile.TemporaryDirectory() as folder:
        options = ["--quiet", "--no-deps", "--no-compile", "--only-binary", ":all:"]
        install = ["install", *options, "--target", folder, "--requirement", str(pins_file)]
        subprocess.run([sys.executable, "-m", "pip", *install], check=True)
        paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
        files = {p.as_posix(): Path(folder, p).read_bytes() for p in paths if _is_needed(p)}
    target.parent.mkdir(exist_ok=True)
    write_zip(target, files, pins)
    return files


def _is_needed(path: Path) -> bool:
    """Licences and metadata stay; RECORD names the temporary folder."""
    unneeded = path.parts[0] in ("bin", "share") or "tests" in path.parts
    return not unneeded and path.name not in ("RECORD", "direct_url.json")


if __name__ == "__main__":
    BUNDLED.mkdir(exist_ok=True)
    pack_app("runner", pinned(SCRIPTS / "runner-pins.txt", ROOT / ".cache" / "runner-pins.zip"))
    pack_app("analysis", {})
    pinned(SCRIPTS / "ipython-pins.txt", BUNDLED / "ipython.zip")
