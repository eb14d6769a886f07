"""Draws groups of speakers side by side."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from affect_sensing.analysis.groups import LEVEL, Group, interval
from affect_sensing.analysis.plots.figures import (
    DERIVED,
    DERIVED_KEY,
    GREY,
    INK,
    RATED,
    WIDTH,
    add_legend,
    is_narrow,
    new_figure,
    save_figure,
    set_value_axis,
)
from affect_sensing.analysis.plots.options import PlotOptions
from affect_sensing.errors import AffectError
from affect_sensing.support.display import POLES
from affect_sensing.support.escaping import shortened

MOST_GROUPS = 60
LONGEST_NAME = 30
AXIS, GROUP, NARROWEST_GROUP, PANEL, LEGEND = 0.6, 0.8, 0.45, 2.3, 0.5
"""Inches."""
LETTERS_AN_INCH, NARROW_LETTERS_AN_INCH = 15, 19


def save_comparison(
    groups: Sequence[Group], options: PlotOptions, target: Path, origin: str = ""
) -> None:
    if not 0 < len(groups) <= MOST_GROUPS:
        raise AffectError(
            f"a plot compares 1 to {MOST_GROUPS} groups, and there are {len(groups):,}"
        )
    save_figure(lambda: draw_comparison(groups, options), options, target, origin)


def draw_comparison(groups: Sequence[Group], options: PlotOptions) -> Figure:
    """A panel for each dimension, with each person's mean, and each group's with its interval."""
    names, inches = options.dimensions, GROUP if not options.width else NARROWEST_GROUP
    width = options.width or min(WIDTH, max(3.5, len(names) * (AXIS + inches * len(groups))))
    rows = math.ceil(len(names) / max(1, int(width / (AXIS + inches * len(groups)) + 1e-6)))
    columns = math.ceil(len(names) / rows)
    figure = new_figure(options, width, LEGEND + PANEL * rows)
    density = NARROW_LETTERS_AN_INCH if is_narrow(options) else LETTERS_AN_INCH
    letters = round(density * (width / columns - AXIS) / len(groups))
    for number, name in enumerate(names, 1):
        axes = figure.add_subplot(rows, columns, number)
        _draw_panel(axes, groups, name, options.fit)
        _name_groups(axes, groups, letters)
    keys: list[Artist] = [
        Line2D([], [], color=RATED, alpha=0.5, marker=".", linestyle="", label="a speaker's mean"),
        Line2D([], [], color=INK, marker="D", ms=4, label=f"mean and {LEVEL:.0%} interval"),
    ]
    if any(group.is_derived(name) for group in groups for name in names):
        keys.append(Patch(color=DERIVED, label=DERIVED_KEY))
    add_legend(figure, keys)
    return figure


def _draw_panel(axes: Axes, groups: Sequence[Group], name: str, fit: bool) -> None:
    derived = any(group.is_derived(name) for group in groups)
    colour = DERIVED if derived else RATED
    axes.set_title(name + "*" * derived, color=DERIVED if derived else INK)
    axes.set_ylabel(" to ".join(POLES[name]), color=GREY, size="small")
    for place, group in enumerate(groups):
        if values := group.values(name):
            # Steps of the golden ratio spread the dots evenly, and alike in every panel.
            across = place - 0.27 + 0.24 * ((0.5 + 0.618 * np.arange(len(values))) % 1)
            axes.scatter(across, values, 10, colour, alpha=0.5, linewidths=0)
            mean, _, _, high = interval(values)
            look = {"fmt": "D", "color": INK, "markersize": 4, "capsize": 2.5, "linewidth": 1.1}
            axes.errorbar(place + 0.14, mean, high - mean, **look)  # type: ignore[arg-type]
    if not axes.has_data():
        axes.text(0.5, 0.6, "not learned", color=GREY, ha="center", transform=axes.transAxes)
    set_value_axis(axes, fit)


def _name_groups(axes: Axes, groups: Sequence[Group], letters: int) -> None:
    """Names that cannot be folded to so many letters are slanted."""
    names = [[shortened(text, LONGEST_NAME) for text in g.cells.values()] for g in groups]
    words = (word for own in names for text in own for word in text.split())
    is_slanted = max(6, *map(len, words)) > letters
    labels = [
        f"{', '.join(own)} (n = {len(group.people):,})"
        if is_slanted
        else "\n".join(
            [*(textwrap.fill(text, letters) for text in own), f"n = {len(group.people):,}"]
        )
        for own, group in zip(names, groups, strict=True)
    ]
    axes.set_xticks(range(len(groups)), labels, color=INK, size="small", parse_math=False)
    for label in axes.get_xticklabels() if is_slanted else ():
        label.set(rotation=45, horizontalalignment="right", rotation_mode="anchor")
    axes.set(xlim=(-0.6, len(groups) - 0.4))
    columns = ", ".join(shortened(name, LONGEST_NAME) for name in groups[0].cells)
    axes.set_xlabel(columns, parse_math=False)
