"""Chooses what a round begins with, and puts that into a node's folder."""

from __future__ import annotations

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ... import layout
from ...store import BLOCK_BYTES, Hashing, Store, StoreError, transfer_each
from .snapshots import Files, Snapshots, content_keys


def choose_base(
    store: Store, attempt: layout.Replica, snapshots: Snapshots, retry: int, resumes: str | None
) -> None:
    """Write a round's base, and drop all of earlier rounds that it does not name."""
    # An attempt that is no retry has other inputs than those before it.
    own = range(int(attempt.attempt) - retry, int(attempt.attempt) + 1)
    last = Snapshots.last_of(store, attempt.run, attempt.step, own)
    files = last.outcome() if last else _take_over(store, snapshots, resumes, attempt.step)
    snapshots.write_base(files)
    needed = content_keys(files)
    keys = store.keys(layout.checkpoints(attempt.run, attempt.step))
    drop(store, [k for k in keys if k not in needed and not k.startswith(snapshots.folder)])


def drop(store: Store, keys: list[str]) -> None:
    """Records go first, so that none is left that names what is gone."""
    for is_record in (True, False):
        transfer_each(store.delete, [key for key in keys if key.endswith(".json") == is_record])


def _take_over(store: Store, snapshots: Snapshots, run: str | None, step: str) -> Files:
    """The content is copied, since the run that is resumed may be deleted."""

    def copy(entry: dict[str, Any]) -> None:
        with store.open(entry["key"]) as source:
            content = snapshots.write_content(source, entry["size"])
        _verify(entry, content["sha256"])
        entry.update(content)

    while run and store.exists(layout.run(run)):
        if last := Snapshots.last_of(store, run, step, None):
            files = last.outcome()
            transfer_each(copy, [entry for entry in files.values() if entry and "key" in entry])
            return files
        run = store.read_json(layout.run(run)).get("resumes")
    return {}


def _verify(entry: dict[str, Any], sha256: str) -> None:
    """Earlier releases recorded no hash."""
    if entry.get("sha256", sha256) != sha256:
        raise StoreError(
            f"the checkpoint {entry['key']} is damaged; run the step afresh, without resuming"
        )


def put_back(store: Store, files: Files, folder: Path, scratch: Path) -> None:
    def place(name: str) -> Path:
        path = folder / name
        is_plain = not {"", ".", ".."} & set(name.split("/"))
        if not is_plain or not Path(os.path.realpath(path.parent)).is_relative_to(folder.resolve()):
            raise StoreError(f"a checkpoint names {name}, which is outside its folder")
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        if files[name]:
            path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def fetch(name: str) -> Path:
        entry: Any = files[name]
        draft = Path(drafts, os.urandom(12).hex())
        with store.open(entry["key"]) as source, draft.open("wb") as target:
            hashing = Hashing(source)
            shutil.copyfileobj(store.revealed(hashing), target, BLOCK_BYTES)
            if target.tell() != entry["size"]:
                raise StoreError(f"the checkpoint {name} came incomplete from the store")
        _verify(entry, hashing.digest.hexdigest())
        os.utime(draft, ns=(entry["modified"],) * 2)  # code may look for the newest
        return draft

    # An evaluator may be looking, so they appear whole, and in the order in which they were saved.
    times = {name: e["modified"] for name, e in files.items() if e and "key" in e}
    names = sorted(times, key=times.__getitem__)
    with tempfile.TemporaryDirectory(dir=scratch) as drafts:
        fetched = transfer_each(fetch, names)
        for name in (name for name, entry in files.items() if not entry):
            if os.path.lexists(folder / name):
                _remove_empty_parents(place(name), folder)
        for name, draft in zip(names, fetched):
            shutil.move(draft, place(name))
    # Last, so that nothing is written through one.
    for name, entry in files.items():
        if entry and "link" in entry:
            place(name).symlink_to(entry["link"])


def _remove_empty_parents(path: Path, top: Path) -> None:
    while (path := path.parent) != top and not any(path.iterdir()):
        path.rmdir()
