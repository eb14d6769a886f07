"""Saves the garbage collector's time while many objects are made that all last."""

import gc
import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType


@contextmanager
def without_collecting() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def import_quickly(name: str) -> ModuleType:
    """Import a large part of the package at the start of a program."""
    with without_collecting():
        return importlib.import_module(name)  # noqa: TID251
