"""Variables and token files that travel as a Secret, and are kept out of the store."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..store import Store
    from ..task import Task
    from .masks import Masks


def mask_secrets(store: Store, task: Task, settings: dict[str, str]) -> Masks | None:
    """Call it before anything of the step is fetched or written."""
    if secrets := task.step.get("secrets"):
        from .received import masks_of

        store.masks = masks_of(secrets, settings)
    return store.masks


def with_masks(store: Store, values: dict[str, str] | None) -> Store:
    """For the cells' process, which its supervisor tells the values."""
    if values:
        from .masks import Masks

        store.masks = Masks(values)
    return store
