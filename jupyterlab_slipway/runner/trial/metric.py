"""Finds one metric's values in a step's output, by the name that src/core/curves gives it.

Katib wants them from inside the pod, whose image need not have Node. Of a progress bar only the
full ones count: a running mean after one batch would else be the trial's best value.
"""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

_BREAK = re.compile(r"(\r?\n)|[\r\x08]+|\x1b\[\d{0,4}[AFG]")
_CODE = re.compile(r"\x1b\[[0-9;?]{0,40}[A-Za-z]")
_WORD = re.compile(r"\w[\w@./-]*(?: ?\((?:[a-z]{1,12}|%)\))?", re.I)
_NUMBER = r"[-+]?(?:(?:\d{1,3}(?:,\d{3}){1,5}(?!\d)|\d{1,40})(?:\.\d{0,40})?|\.\d{1,40})"
_VALUE = re.compile(
    r"""(?:["']?[ \t]{0,20}[:=][ \t]{0,20}|[ \t]{1,20}(?:is )?)"""
    r"""(?:[a-z][\w.]{0,30}\(|<tf\.Tensor: shape=\(\), dtype=\w{1,10}, numpy=)?(?:["']|\[ {0,8})?"""
    rf"({_NUMBER}(?:e[-+]?\d{{1,3}})?)(?:(?: ?/ {{0,8}}| of )(\d{{1,15}}))?"
    r"( ?%| ?\([\d.]{1,8}%\))?(?!\w|[.:/-]\d)",
    re.I,
)
_PLACE = re.compile(
    r"(?: \([^()]{1,30}\))? (?:at|after|for|on) (?:epoch|step|iteration|batch) \d{1,15} ?(?=[:=])",
    re.I,
)
_KERAS_BAR = re.compile(r" {0,12}\d{1,12}/(?:\d{1,12}|Unknown) (?:━|\[[=>.]|- |\d{1,9}m?s )")
_KERAS_EPOCH = re.compile(r"Epoch \d+/\d+$")
_COMPLAINT = re.compile(r"[a-z](?:Error|Exception|Warning): ")
_TABLE_CELL = re.compile(r"<t[hd](?: [^<>]{0,200})?>([^<]{0,200})<")
_SPLITS = re.compile(r"train(ing)?|trn|val(id(ation|ating)?)?|eval(uation)?|test(ing)?|dev")
_SPLIT_KEY = re.compile(r"phase|split|mode|stage", re.I)
_FILLERS = re.compile(r"an?|and|at|by|for|from|in|is|o[fn]|the|to|was|with|after|info|debug")
_LONGEST_LINE = 8000
_LONGEST_HEADING = 30
_MOST_LIKE_NAMES = 10


class MetricReader:
    def __init__(self, metric: str, report: Callable[[float], None]) -> None:
        self._metric = metric
        self._wanted = _plain(metric)
        self._report = report
        self._has_reported = False
        self._pending = {"stdout": "", "stderr": ""}
        self._heading: str | None = None
        self._epoch_is_open: bool | None = None
        self._drawn: float | None = None
        self._full_bar: float | None = None
        self._rows: dict[str, int] = {}
        self._like: dict[str, list[float]] = {}
        """The values under longer names, such as `test accuracy` for `accuracy`."""

    def add(self, event: dict[str, Any]) -> None:
        kind = event["type"]
        if kind == "stream":
            self._add_text(event["name"], event["text"])
        elif kind == "cell":
            self._flush()
        elif kind in ("display", "update") and event.get("displayId"):
            self._add_table(event["displayId"], str(event["data"].get("text/html", "")))

    def report(self, value: float) -> None:
        if math.isfinite(value):
            self._has_reported = True
            self._report(value)

    def finish(self) -> bool:
        """Say whether there was a value. Failing the very name, the only one like it counts."""
        self._flush()
        if not self._has_reported and self._drawn is not None:
            self.report(self._drawn)
        if not self._has_reported and len(self._like) == 1:
            for value in next(iter(self._like.values())):
                self.report(value)
        return self._has_reported

    def explain_absence(self) -> str:
        fix = f"tune one of {', '.join(self._like)}" if self._like else "print it as name=number"
        return f"the notebook printed no number for {self._metric}; {fix}"

    def _flush(self) -> None:
        for stream in [name for name, text in self._pending.items() if text]:
            self._add_text(stream, "\n")

    def _add_text(self, stream: str, text: str) -> None:
        whole = self._pending[stream] + text
        held = "\r" if whole.endswith("\r") else ""  # a line feed may follow
        *parts, rest = _BREAK.split(whole.removesuffix("\r"))
        self._pending[stream] = rest[:_LONGEST_LINE] + held
        for line, feed in zip(parts[::2], parts[1::2]):
            self._read(_CODE.sub("", line[:_LONGEST_LINE]), is_final=bool(feed))

    def _read(self, line: str, *, is_final: bool) -> None:
        if not (line or is_final):
            return
        split, self._heading = self._heading, None
        if len(line) <= _LONGEST_HEADING and line.rstrip().endswith(":"):
            self._heading = next(filter(_SPLITS.fullmatch, line.lower().strip(": ").split()), None)
        if _KERAS_EPOCH.match(line):
            self._epoch_is_open = True
        elif _KERAS_BAR.match(line):
            if self._epoch_is_open is False:
                return  # that of `evaluate`, which uses the names of training
            self._epoch_is_open = self._epoch_is_open and not is_final
        if self._wanted.rpartition(" ")[2] not in line.lower() or _COMPLAINT.search(line):
            return
        is_full_bar = "100%|" in line
        for name, value in _pairs(_PLACE.sub("", line), split):
            if _plain(name) == self._wanted:
                if not (is_final or is_full_bar):
                    self._drawn = value
                elif not is_full_bar or value != self._full_bar:
                    self._full_bar = value if is_full_bar else None
                    self.report(value)
            elif is_final and _plain(name).endswith(f" {self._wanted}"):
                self._keep_like(name, value)

    def _keep_like(self, name: str, value: float) -> None:
        if name in self._like or len(self._like) < _MOST_LIKE_NAMES:
            self._like.setdefault(name, []).append(value)

    def _add_table(self, table: str, html: str) -> None:
        """Hugging Face's Trainer and fastai redraw theirs whole as it grows."""
        header, *rows = [*html.split("<tr")[1:], ""]
        names = [_plain(name) for name in _TABLE_CELL.findall(header)]
        if self._wanted in names[1:]:
            for number in range(self._rows.get(table, 0), len(rows)):
                cells = _TABLE_CELL.findall(rows[number])[names.index(self._wanted) :]
                if cells and (found := _VALUE.fullmatch(f"={cells[0].strip()}")):
                    self._rows[table] = number + 1
                    self.report(_number(found))


def _plain(name: str) -> str:
    return " ".join(name.lower().replace("_", " ").split())


def _pairs(line: str, split: str | None) -> Iterator[tuple[str, float]]:
    """A name is up to three words, after the split that the line has last named."""
    phrase: list[str] = []
    end = 0
    while found := _WORD.search(line, end):
        word, gap, end = found[0], line[end : found.start()], found.end()
        is_text = re.fullmatch(r"""["']? ?(?:= ?["']?|: ?["'])""", gap)
        if _SPLITS.fullmatch(word.lower()) and (
            not is_text or (phrase and _SPLIT_KEY.fullmatch(phrase[-1]))
        ):
            split = word.lower()
        is_name = not (is_text or word[0].isdigit() or _FILLERS.fullmatch(word.lower()))
        phrase = [*(phrase[-2:] if gap == " " else []), word] if is_name else []
        if phrase and (value := _VALUE.match(line, end)):
            name = " ".join(phrase)
            has_own = any(map(_SPLITS.fullmatch, re.split(r"[\s_/.@()%-]+", name.lower())))
            yield (f"{split} {name}" if split and not has_own else name), _number(value)
            phrase, end = [], value.end()


def _number(found: re.Match[str]) -> float:
    value, total = float(found[1].replace(",", "")), float(found[2] or 0)
    return value * (100 if found[3] else 1) / total if total else value
