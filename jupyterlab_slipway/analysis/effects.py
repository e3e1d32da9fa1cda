"""What a piece of code does when it runs: a cell's own statements, or a function's body."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container
from typing import Any


class Effects:
    """Sets of names or texts, by the fields of `Effects` in src/contract/flow.ts."""

    def __init__(self) -> None:
        self._fields: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def add(self, field: str, *items: str) -> None:
        found = self._fields[field]
        for item in items:
            found[item] = None

    def get(self, field: str) -> list[str]:
        return list(self._fields.get(field, ()))

    def mark(self, *traits: str) -> None:
        self.add("traits", *traits)

    def merge(self, other: Effects) -> None:
        for field, items in other._fields.items():
            self.add(field, *items)

    def without(self, bound: Container[str]) -> Effects:
        """Forget the reads of names that are bound already."""
        for field in ("reads", "mentions"):
            self._fields[field] = {name: None for name in self._fields[field] if name not in bound}
        return self

    def to_json(self) -> dict[str, Any]:
        return {field: list(items) for field, items in self._fields.items() if items}
