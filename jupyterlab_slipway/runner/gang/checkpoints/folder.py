"""Watches the checkpoint folder, to find the moments between saves."""

from __future__ import annotations

import contextlib
import os
import re
import stat
import time
from pathlib import Path
from typing import NamedTuple

from ...descendants import descendants
from .wholeness import is_whole

_QUIET_SECONDS = 1.0
_SECONDS_TO_CALL_IT_RAPID = 2
_SECONDS_TO_CALL_IT_A_LOG = 60
_LOG = re.compile(r"tfevents|\.(log|csv|jsonl|out|lock|wandb)$")


class Entry(NamedTuple):
    size: int
    modified_ns: int
    inode: int
    link: str | None


class Folder:
    """Times are seconds since 1970, which nodes can compare."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries, _ = self._scan()
        self.looked_at = time.time()
        self.changes = 0
        """Counts the looks that found a change. Logs, which never rest, do not count."""
        self.save_began_at = 0.0
        self.changed_at = 0.0
        self.last_gap = float("inf")
        """Between the last two changes."""
        self.open: set[str] = set()
        """Files that are being written."""
        self._open_since: dict[str, float] = {}
        self._last_open_at: dict[str, float] = {}
        self._any_open_at = 0.0
        self._logs: set[str] = set()
        self._busy_since = 0.0
        self._longest_gap = 0.0
        self._stems: set[str] = set()
        self._repeats = False
        self._has_long_writes = False

    def look(self) -> None:
        # Saves may have come and gone since, so only this much of a pause is known.
        pause = self.looked_at - self.changed_at
        before, self.looked_at = self.entries, time.time()
        self.entries, times = self._scan()
        changed = [name for name in self.differences(before) if not self.is_log(name)]
        if changed:
            self._note_change(changed, [times.get(name, self.looked_at) for name in changed], pause)
        if changed or self.open:
            self._note_open(self._open_for_writing())

    def differences(self, other: dict[str, Entry]) -> list[str]:
        now = self.entries
        return [name for name in {*now, *other} if now.get(name) != other.get(name)]

    def is_log(self, name: str) -> bool:
        return name in self._logs or bool(_LOG.search(name))

    @property
    def is_settled(self) -> bool:
        # A writer's death closes its files too, and is heard of only a moment later.
        pause = self.looked_at - max(self.changed_at, self._any_open_at)
        return not self.open and pause >= self._needed_pause

    def is_cut_short(self, name: str, stopped_at: float) -> bool:
        was_open = self._last_open_at.get(name, 0) > stopped_at - _QUIET_SECONDS / 2
        verdict = is_whole(self.path / name)
        return verdict is False or (verdict is None and was_open)

    @property
    def _needed_pause(self) -> float:
        """Code that saves several times a second gets by with a pause like its longest."""
        is_long = self.changed_at - self._busy_since > _SECONDS_TO_CALL_IT_RAPID
        is_rapid = is_long and self._repeats and not self._has_long_writes
        return self._longest_gap / 2 if is_rapid else _QUIET_SECONDS

    def _note_change(self, names: list[str], times: list[float], pause: float) -> None:
        first = min(max(min(times), self.changed_at), self.looked_at)
        self.last_gap = first - self.changed_at
        if pause >= _QUIET_SECONDS and not self.open:
            self._busy_since = first
            self._longest_gap, self._stems = 0.0, set()
            self._repeats = self._has_long_writes = False
        else:
            self._longest_gap = max(self._longest_gap, min(pause, _QUIET_SECONDS))
        stems = {re.sub(r"\d+", "", name) for name in names}
        self._repeats = self._repeats or not stems.isdisjoint(self._stems)
        self._stems |= stems
        self.changed_at = min(max(*times, first), self.looked_at)
        self.changes += 1
        if self.last_gap >= self._needed_pause and not self.open:
            self.save_began_at = first

    def _note_open(self, names: set[str]) -> None:
        now = self.looked_at
        self._open_since = {name: self._open_since.get(name, now) for name in names}
        for name, since in self._open_since.items():
            self._last_open_at[name] = self._any_open_at = now
            self._has_long_writes = self._has_long_writes or now - since > _QUIET_SECONDS / 4
            # A save that takes this long is large, and keeps growing.
            is_idle = now - self.changed_at > _QUIET_SECONDS or self.entries[name].size < 1 << 20
            if now - since > _SECONDS_TO_CALL_IT_A_LOG and is_idle:
                self._logs.add(name)
        self.open = {name for name in names if not self.is_log(name)}

    def _open_for_writing(self) -> set[str]:
        top, found = f"{os.path.realpath(self.path)}/", set()
        for pid in descendants():
            with contextlib.suppress(OSError):
                for link in Path(f"/proc/{pid}/fd").iterdir():
                    with contextlib.suppress(OSError):
                        target = os.readlink(link)
                        if target.startswith(top) and link.lstat().st_mode & stat.S_IWUSR:
                            found.add(target.removeprefix(top))
        return {name for name in found if name in self.entries and not self.is_log(name)}

    def _scan(self) -> tuple[dict[str, Entry], dict[str, float]]:
        entries, times = {}, {}
        for folder, subfolders, names in os.walk(self.path):
            for path in (os.path.join(folder, name) for name in (*subfolders, *names)):
                with contextlib.suppress(OSError):
                    status, name = os.lstat(path), path[len(str(self.path)) + 1 :]
                    link = os.readlink(path) if stat.S_ISLNK(status.st_mode) else None
                    if link or stat.S_ISREG(status.st_mode):
                        entries[name] = Entry(
                            status.st_size, status.st_mtime_ns, status.st_ino, link
                        )
                        times[name] = status.st_ctime
        return entries, times
