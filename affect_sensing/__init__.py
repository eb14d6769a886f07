"""How a person sounds while they talk, on five dimensions, with confidence.

>>> import affect_sensing
>>> turns = affect_sensing.Analyzer().analyze_file("samples/conversation.flac", per="turn")
>>> len(turns)
4
>>> -1 <= turns[0].valence.value <= 1
True
"""

import os

# Unless this is set first, onnxruntime keeps a device id and reports its use to Microsoft.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

# Importing typing for this name would be most of the cost of importing the package.
TYPE_CHECKING = False

__all__ = ["DIMENSIONS", "AffectError", "Analyzer", "Dimension", "Stream", "Stretch"]

if TYPE_CHECKING:
    from affect_sensing.analysis.analyzer import Analyzer, Stream
    from affect_sensing.analysis.stretches import Stretch
    from affect_sensing.errors import AffectError
    from affect_sensing.stream import DIMENSIONS, Dimension
else:
    # Each name loads on first use: the nodes and the command must set their signal handlers first.
    _HOMES = {
        "DIMENSIONS": "stream",
        "AffectError": "errors",
        "Analyzer": "analysis.analyzer",
        "Dimension": "stream",
        "Stream": "analysis.analyzer",
        "Stretch": "analysis.stretches",
    }

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
        from affect_sensing.support.imports import import_quickly

        return getattr(import_quickly(f"{__name__}.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
