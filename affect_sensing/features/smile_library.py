"""Finds the optional opensmile package."""

import importlib.util
from functools import cache
from pathlib import Path
from types import ModuleType

from affect_sensing.errors import AffectError
from affect_sensing.support.packages import describe_missing


def require_opensmile() -> Path:
    """The package's folder."""
    spec = importlib.util.find_spec("opensmile")
    if spec is None or spec.origin is None:
        raise AffectError(describe_missing("this extractor", "opensmile"))
    return Path(spec.origin).parent


@cache
def engine_bindings() -> ModuleType:
    """``opensmile.core.lib`` without the package around it, whose pandas takes 130 MB."""
    path = require_opensmile() / "core" / "lib.py"
    spec = importlib.util.spec_from_file_location("opensmile_engine", path)
    if spec is None or spec.loader is None:
        raise ImportError(path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
