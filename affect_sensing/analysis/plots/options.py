"""What a user can choose about a figure."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from affect_sensing.corpora.tables.columns import meaning
from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import DIMENSIONS

PANELS = ("audio", "speakers", *DIMENSIONS)
INCHES = {"in": 1.0, "cm": 1 / 2.54, "mm": 1 / 25.4}
SMALLEST, LARGEST = 1.0, 30.0
"""Inches."""
NUMBER = r"\d{1,9}(?:\.\d+)?"
SIZE = re.compile(rf"({NUMBER})(?:(in|cm|mm)?[x\N{{MULTIPLICATION SIGN}}]({NUMBER}))?(in|cm|mm)")
CLOCK = rf"(?:\d{{1,4}}:){{0,2}}{NUMBER}"
RANGE = re.compile(rf"({CLOCK})?(?:\.\.|-)({CLOCK})?")


@dataclass(frozen=True)
class PlotOptions:
    panels: Sequence[str] = PANELS
    start: float = 0.0
    end: float = math.inf
    """Seconds into the recording."""
    width: float | None = None
    height: float | None = None
    """Inches."""
    fit: bool = False

    @property
    def dimensions(self) -> list[str]:
        return [name for name in self.panels if name in DIMENSIONS]


@dataclass(frozen=True)
class PlotJob:
    """A figure, and where it goes."""

    target: Path
    options: PlotOptions
    ratings: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    """By dimension, rows of a start and an end in seconds and a value."""


def parse_plot_options(
    dimensions: str | Sequence[str] | None = None,
    time_range: str | Sequence[float] | None = None,
    size: str | None = None,
    fit: bool = False,
) -> PlotOptions:
    """From the values of ``--plot-dimensions``, ``--plot-range`` and ``--plot-size``."""
    start, end = _range(time_range) if time_range else (0.0, math.inf)
    width, height = _size(size) if size else (None, None)
    return PlotOptions(
        _panels(dimensions) if dimensions else PANELS, start, end, width, height, fit
    )


def _panels(names: str | Sequence[str]) -> list[str]:
    text = names if isinstance(names, str) else ",".join(names)
    panels = []
    for word in re.findall(r"[^\s,]+", text.lower()) or [text]:
        if (name := word if word in PANELS else meaning(word) or "") not in PANELS:
            raise AffectError(unknown("dimension", word, PANELS))
        panels.append(name)
    return list(dict.fromkeys(panels))


def _range(given: str | Sequence[float]) -> tuple[float, float]:
    if isinstance(given, str):
        match = RANGE.fullmatch(given.replace(" ", ""))
        ends = [_seconds(match[1], 0.0), _seconds(match[2], math.inf)] if match else []
    else:
        ends = [float(each) for each in given]
    if len(ends) != 2 or not 0 <= ends[0] < ends[1]:
        raise AffectError(
            f"the plot's range should be a start and a later end, such as 10..40 or 1:30..2:00, "
            f"not {given!r:.60}"
        )
    return ends[0], ends[1]


def _seconds(clock: str | None, otherwise: float) -> float:
    if not clock:
        return otherwise
    return sum(float(part) * 60.0**place for place, part in enumerate(clock.split(":")[::-1]))


def _size(given: str) -> tuple[float, float | None]:
    if match := SIZE.fullmatch(str(given).lower().replace(" ", "").replace(",", ".")):
        width = float(match[1]) * INCHES[match[2] or match[4]]
        height = float(match[3]) * INCHES[match[4]] if match[3] else None
        if all(SMALLEST <= side <= LARGEST for side in (width, height) if side is not None):
            return width, height
    raise AffectError(
        "the plot's size should be a width, or a width and a height, in cm, mm or in, such as "
        f"8.5cm or 7x4in, and from {SMALLEST:g} to {LARGEST:g} inches, not {given!r:.60}"
    )
