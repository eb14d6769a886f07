"""Imports a large part of the package at the start of a program."""

import gc
import importlib
from types import ModuleType


def import_quickly(name: str) -> ModuleType:
    """Import a module without searching for garbage meanwhile, as what is imported lasts."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return importlib.import_module(name)  # noqa: TID251
    finally:
        if was_enabled:
            gc.enable()
