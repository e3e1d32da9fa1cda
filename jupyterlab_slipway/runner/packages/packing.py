"""Packs what the kernel has installed, so that a pod needs no index and gets the same files."""

from __future__ import annotations

import csv
import json
import os
import re
import shutil
import stat
import sys
import zipfile
from pathlib import Path

_COMPILED = re.compile(r"\.(so(\.\d+)*|dylib|pyd|dll)$")
_DATA = "pack.data"


class Installed:
    def __init__(self, record: Path, is_editable: bool) -> None:
        """`record` is a `.dist-info` or `.egg-info` folder, or a file of `conda-meta`."""
        self._record = record
        self.files: dict[str, Path] = {}
        """By their names in the pack. Empty where they are not known."""
        self.platforms: list[tuple[str, str, str]] | None = None
        """Its wheel's tags. None where it runs anywhere, and empty where it runs only here."""
        if record.suffix == ".json":
            self._read_conda()
        elif is_editable:
            # Its code is in the bundle, and the rest points at this machine's folders.
            self._add_record(skipped=("direct_url.json", "RECORD"))
        elif (record / "RECORD").is_file():
            self._read_wheel()

    @property
    def size(self) -> int:
        return sum(path.lstat().st_size for path in self.files.values())

    def write(self, target: Path) -> None:
        """Equal files give equal bytes, so that the store has them once."""
        draft = target.with_name(f".{os.urandom(8).hex()}")
        keeps_links = self._record.suffix == ".json"
        with zipfile.ZipFile(draft, "w") as archive:
            for name, path in sorted(self.files.items()):
                entry, status = (
                    zipfile.ZipInfo(name),
                    path.stat() if not keeps_links else path.lstat(),
                )
                entry.external_attr = (stat.S_IFMT(status.st_mode) | status.st_mode & 0o755) << 16
                if stat.S_ISLNK(status.st_mode):
                    archive.writestr(entry, os.readlink(path))
                    continue
                entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, status.st_size
                with path.open("rb") as source, archive.open(entry, "w") as packed:
                    shutil.copyfileobj(source, packed, 1 << 20)
        draft.replace(target)

    def _add_record(self, skipped: tuple[str, ...]) -> None:
        for path in self._record.rglob("*"):
            name = path.relative_to(self._record.parent).as_posix()
            self.files.update({name: path} if path.is_file() and path.name not in skipped else {})

    def _read_conda(self) -> None:
        self.platforms = []
        for name in json.loads(self._record.read_bytes())["files"]:
            path = Path(sys.prefix, name)
            if not name.endswith(".pyc") and (path.is_symlink() or path.is_file()):
                self.files[f"{_DATA}/data/{name}"] = path
        self.files[f"{_DATA}/data/conda-meta/{self._record.name}"] = self._record

    def _read_wheel(self) -> None:
        rows = csv.reader((self._record / "RECORD").read_text("utf-8").splitlines())
        for name in (row[0] for row in rows if row):
            path = Path(os.path.normpath(self._record.parent / name))
            # `direct_url.json` may hold a password.
            if path.is_file() and path.suffix != ".pyc" and path.name != "direct_url.json":
                name = re.sub(r"^(\.\./)+(bin|Scripts)/", f"{_DATA}/scripts/", name)
                self.files[re.sub(r"^(\.\./)+", f"{_DATA}/data/", name)] = path
        described = {name: self._record / name for name in ("WHEEL", "INSTALLER")}
        texts = {
            name: path.read_text() if path.is_file() else "" for name, path in described.items()
        }
        tags = re.findall(r"^Tag: *(\S+)-(\S+)-(\S+)", texts["WHEEL"], re.MULTILINE)
        is_pure = all(tag[2] == "any" for tag in tags) and not any(
            map(_COMPILED.search, self.files)
        )
        if not is_pure:
            # conda's builds use the libraries of their own environment.
            self.platforms = [] if texts["INSTALLER"].strip() == "conda" else tags
