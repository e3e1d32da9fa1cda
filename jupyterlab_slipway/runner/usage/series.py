"""Figures over time, in a space that does not grow with it."""

from __future__ import annotations

from typing import NamedTuple

RECENT_SPANS = 90
OLDER_SPANS = 240


class _Span(NamedTuple):
    length: int
    known: dict[str, tuple[float, int]]
    """For each figure, its integral and the time for which it was known."""

    def mean(self, name: str) -> float | None:
        """None for a span that is mostly a gap."""
        area, covered = self.known.get(name, (0, 0))
        return area / covered if 2 * covered >= self.length else None


class Series:
    """The latest spans stay as they were sampled. Older ones are joined as their number grows."""

    def __init__(self) -> None:
        self._older: list[_Span] = []
        self._recent: list[_Span] = []
        self._older_length = 0

    def add(self, length: int, figures: dict[str, float | None]) -> None:
        known = {name: (v * length, length) for name, v in figures.items() if v is not None}
        self._recent.append(_Span(length, known))
        if len(self._recent) > RECENT_SPANS:
            self._retire(self._recent.pop(0))
        while len(self._older) > OLDER_SPANS:
            spans, self._older = self._older, []
            self._older_length = 2 * (self._older_length or min(span.length for span in spans))
            for span in spans:
                self._retire(span)

    def lengths(self) -> list[int]:
        return [span.length for span in self._older + self._recent]

    def column(self, name: str, digits: int | None = None) -> list[float | None]:
        means = (span.mean(name) for span in self._older + self._recent)
        return [None if mean is None else round(mean, digits) for mean in means]

    def _retire(self, span: _Span) -> None:
        if self._older and self._older[-1].length + span.length <= self._older_length:
            self._older[-1] = _joined(self._older[-1], span)
        else:
            self._older.append(span)


def _joined(first: _Span, second: _Span) -> _Span:
    known = dict(first.known)
    for name, (area, covered) in second.known.items():
        area_before, covered_before = known.get(name, (0, 0))
        known[name] = area_before + area, covered_before + covered
    return _Span(first.length + second.length, known)
