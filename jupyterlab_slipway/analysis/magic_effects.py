"""What a magic or a shell line does, apart from the Python that it runs."""

from __future__ import annotations

import re

from . import calls
from . import vocabulary as known
from .effects import Effects
from .magics import WRITE_FILES, Magic

_EXPANDED = re.compile(r"\{([^{}]*)\}|\$(\w+)")


def mentioned_by(magic: Magic) -> list[str]:
    name, parts, trees = magic
    if name in WRITE_FILES:
        return list(calls.words_in(parts[0]))
    expanded = _EXPANDED.findall(" ".join(parts[:1] if trees else parts))
    words = [word for braced, plain in expanded for word in calls.words_in(braced or plain)]
    if not trees and name in known.HARMLESS_MAGICS:
        words.extend(calls.words_in(parts[0]))
    return words


def bound_by(magic: Magic) -> list[str]:
    name, parts, trees = magic
    if trees:
        return re.findall(r"(?<!\S)\w+", parts[0]) if name == "capture" else []
    if name and name in known.SHELL_MAGICS:
        return re.findall(r"--(?:out|err)[ =](\w+)", parts[0])
    return []


def note_traits(magic: Magic, effects: Effects) -> None:
    name, parts, trees = magic
    if name in WRITE_FILES:
        path = _EXPANDED.sub("*", parts[0].removeprefix("-a").strip(" '\""))
        effects.add("readsFiles", *([path] if parts[0].startswith("-a") else []))
        effects.add("writesFiles", path)
        effects.mark("unrepeatable", "prints")
    elif trees:
        effects.mark("unrepeatable", "prints")
    elif name in known.SHELL_MAGICS:
        calls.note_shell(effects)
        if re.search(r"\b(pip\d?|conda|mamba|uv) ", f"{name} {parts[0]}"):
            effects.mark("configures")
    elif name in known.CONFIGURING_MAGICS:
        effects.mark("configures", *(["unrepeatable"] if name in ("cd", "env") else []))
    elif name in known.HARMLESS_MAGICS:
        effects.mark("unrepeatable")
    else:
        calls.note_shell(effects)
        effects.mark("readsAll", "bindsAny", "configures")
