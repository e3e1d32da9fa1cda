"""Masks the events of the cells' process, before the journal or the pod's log gets them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .masks import Masks


class Censor:
    def __init__(self, masks: Masks, listener: Callable[[dict[str, Any]], None]) -> None:
        self._masks = masks
        self._listener = listener
        self._held: dict[str, str] = {}
        """By stream, the text that may be the first half of a credential."""

    def hear(self, event: dict[str, Any]) -> None:
        if event["type"] != "stream":
            self.flush()
            self._listener(self._masks.shown_in(event))
            return
        name = event["name"]
        text, self._held[name] = self._masks.split_unfinished(
            self._held.get(name, "") + event["text"]
        )
        if text:
            self._listener({**event, "text": text})

    def flush(self) -> None:
        held, self._held = self._held, {}
        for name, text in held.items():
            if text:
                self._listener({"type": "stream", "name": name, "text": self._masks.shown(text)})
