"""Draws a recording's waveform and estimates."""

import textwrap
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from affect_sensing.analysis.plots.figures import (
    DERIVED,
    DERIVED_KEY,
    GREY,
    INK,
    RATED,
    WASH,
    WIDTH,
    add_legend,
    is_narrow,
    new_figure,
    save_figure,
    set_value_axis,
)
from affect_sensing.analysis.plots.outline import COLUMNS, Numbers, Outline
from affect_sensing.analysis.plots.speakers import draw_speakers, speaker_keys, speaker_rows
from affect_sensing.errors import AffectError
from affect_sensing.support.display import POLES
from affect_sensing.support.escaping import shortened

MOST_DOTS = 200
"""More estimates are drawn as this many averages over equal times."""
TURN_NUMBERS_AN_INCH = 3
LONGEST_TITLE = 80
MARGINS, PANEL = 1.3, 0.86
"""Inches."""
ROW_HEIGHT = 0.42
"""Of a speaker's row, in panels."""
UNITS = ((3 * 3600, 3600, "hours"), (300, 60, "minutes"), (0, 1, "seconds"))
RATINGS = "#0d7a43"
CONFIDENCE = LinearSegmentedColormap.from_list("confidence", ["white", "#9aa5b1", "black"])


def save_plot(
    outline: Outline,
    title: str,
    target: Path,
    origin: str = "",
    ratings: Mapping[str, Numbers] | None = None,
) -> None:
    """``ratings`` has, by dimension, rows of a start and an end in seconds and a value."""
    save_figure(lambda: draw(outline, title, ratings), outline.options, target, origin)


def draw(outline: Outline, title: str, ratings: Mapping[str, Numbers] | None = None) -> Figure:
    """The waveform and its turns, the speakers, and a panel for each dimension."""
    options, rows, ratings = outline.options, speaker_rows(outline), ratings or {}
    if options.start and options.start >= outline.duration:
        raise AffectError(f"the plot's range starts after the end, at {outline.duration:.1f} s")
    heights = [ROW_HEIGHT * max(1, len(rows)) if p == "speakers" else 1 for p in options.panels]
    figure = new_figure(options, WIDTH, MARGINS + PANEL * sum(heights))
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    column = grid.subplots(sharex=True, squeeze=False)[:, 0]
    if not options.width:  # A figure for a paper has a caption.
        title = shortened(title, LONGEST_TITLE)
        figure.suptitle(title, size="large", weight="bold", parse_math=False)
    start, end = outline.shown
    unit, unit_name = next((u, name) for least, u, name in UNITS if end - start >= least)
    column[-1].set_xlim(start / unit, (end or 1) / unit)
    for axes, name in zip(column, options.panels, strict=True):
        if name == "audio":
            _draw_waveform(axes, outline, unit)
        elif name == "speakers":
            draw_speakers(axes, outline, rows, unit, figure.get_figwidth())
        else:
            _draw_dimension(axes, outline, name, unit, ratings.get(name))
    label = f"{unit_name} into the recording"
    if options.dimensions and _is_averaged(outline):
        label += f" (each dot is the mean of {(end - start) / MOST_DOTS:.1f} s)"
    column[-1].set_xlabel(textwrap.fill(label, round(15 * figure.get_figwidth())))
    add_legend(figure, _keys(outline, ratings))
    return figure


def _is_averaged(outline: Outline) -> bool:
    return len(outline.trace("valence", shown=True)) > MOST_DOTS


def _draw_waveform(axes: Axes, outline: Outline, unit: int) -> None:
    first, last = outline.shown
    times = (first + (np.arange(COLUMNS) + 0.5) * outline.column_seconds) / unit
    axes.fill_between(times, outline.lows, outline.highs, color="#44505d", linewidth=0.3)
    peak = float(np.nan_to_num(np.abs([outline.lows, outline.highs])).max())
    height = 1.1 * max(peak, 0.01)  # A noise floor should not look loud.
    axes.set(ylim=(-height, height), yticks=())
    _name(axes, outline, "audio")
    turns = outline.turns
    turn_ids = np.flatnonzero((turns[:, 1] > first) & (turns[:, 0] < last))
    turns = np.clip(turns[turn_ids], first, last) / unit
    _shade(axes, turns)
    room = TURN_NUMBERS_AN_INCH * (outline.options.width or WIDTH)
    if len(turns) <= room and not is_narrow(outline.options):
        for turn_id, bounds in zip(turn_ids, turns, strict=True):
            text = f"turn {turn_id}" if len(turns) <= room / 3.5 else str(turn_id)
            axes.text(bounds.mean(), 1.1 * height, text, color=GREY, size="small", ha="center")
    bars = [(start, end - start) for start, end in turns]
    # The edge keeps a turn visible that is narrower than a pixel.
    axes.broken_barh(bars, (0.92 * height, 0.08 * height), color=RATED, linewidth=0.4, snap=False)


def _draw_dimension(
    axes: Axes, outline: Outline, name: str, unit: int, ratings: Numbers | None
) -> None:
    trace, derived = outline.trace(name, shown=True), name in outline.derived
    _name(axes, outline, name, derived)
    if not _is_averaged(outline):
        _shade(axes, outline.turns / unit)
    if np.isnan(trace[:, 2]).all():
        note = "no speech" if np.isnan(trace[:, 4]).all() else "not learned by this model"
        axes.text(0.5, 0.6, note, color=GREY, ha="center", transform=axes.transAxes)
    else:
        is_averaged = _is_averaged(outline)
        line, dots = _averaged(trace, *outline.shown) if is_averaged else _by_turn(outline, name)
        inches = outline.options.width or WIDTH
        _draw_trace(axes, line / [unit, 1, 1, 1], dots / [unit, 1, 1, 1], derived, inches)
    if ratings is not None:
        _draw_ratings(axes, ratings / [unit, unit, 1])
    set_value_axis(axes, outline.options.fit)


def _shade(axes: Axes, turns: Numbers) -> None:
    spans = [(start, end - start) for start, end in turns]
    place, limits = axes.get_xaxis_transform(), axes.dataLim.frozen()
    axes.broken_barh(spans, (0, 1), transform=place, color=WASH, linewidth=0, zorder=0)
    axes.dataLim.set(limits)  # An axis that fits the data should not fit these.


def _name(axes: Axes, outline: Outline, name: str, derived: bool = False) -> None:
    """The panel's name, and what its ends mean. A narrow figure has no room at its sides."""
    text, colour, poles = name + "*" * derived, DERIVED if derived else INK, POLES.get(name, ())
    if is_narrow(outline.options):
        text += f": {' to '.join(poles)}" * bool(poles)
        axes.set_title(text, color=colour, loc="left", pad=2)
        return
    axes.set_ylabel(text, color=colour, rotation=0, ha="right", va="center")
    for height, pole in zip((0.1, 0.9), poles, strict=False):
        axes.text(
            1.01, height, pole, color=GREY, size="small", va="center", transform=axes.transAxes
        )


def _by_turn(outline: Outline, name: str) -> tuple[Numbers, Numbers]:
    """The line and its dots, as rows of time, value, spread and confidence."""
    trace, dots, starts = outline.trace(name), outline.trace(name, shown=True), outline.turns[:, 0]
    first, last = outline.shown
    pieces = []
    for turn_id in np.unique(dots[:, 0]).astype(int):
        own = trace[trace[:, 0] == turn_id, 1:]
        # A turn's first estimate describes it from its start. NaN breaks the line.
        line = np.vstack([[starts[turn_id], *own[0, 1:]], own])
        after, before = np.searchsorted(line[:, 0], (first, last))
        pieces += [line[max(0, after - 1) : before + 1], np.full((1, 4), np.nan)]
    return np.concatenate(pieces), dots[:, 1:]


def _averaged(trace: Numbers, start: float, end: float) -> tuple[Numbers, Numbers]:
    """The same, with one dot for each equal part of the time that has speech."""
    trace, seconds = trace[~np.isnan(trace[:, 2])], (end - start) / MOST_DOTS
    parts = np.minimum((trace[:, 1] - start) / seconds, MOST_DOTS - 1).astype(int)
    sums = [np.bincount(parts, column, MOST_DOTS) for column in trace[:, 1:].T]
    with np.errstate(invalid="ignore"):
        means = np.column_stack(sums) / np.bincount(parts, minlength=MOST_DOTS)[:, None]
    # The line crosses each part, so that a part without neighbours has a band too.
    line = np.repeat(means, 2, axis=0)
    means[:, 0] = start + (np.arange(MOST_DOTS) + 0.5) * seconds
    line[:, 0] = (means[:, :1] + np.array([-0.3, 0.3]) * seconds).ravel()
    return line, means


def _draw_trace(axes: Axes, line: Numbers, dots: Numbers, derived: bool, inches: float) -> None:
    colour = DERIVED if derived else RATED
    times, values, spreads, _ = line.T
    axes.fill_between(times, values - spreads, values + spreads, color=colour, alpha=0.2, lw=0.6)
    axes.plot(times, values, "--" if derived else "-", color=colour, linewidth=1.3)
    size = float(np.interp(len(dots) / inches, (3, 20, 60), (26, 9, 2)))
    times, values, _, confidences = dots.T
    fills = CONFIDENCE(confidences)
    axes.scatter(times, values, size, fills, edgecolors=colour, linewidths=size / 40, zorder=3)


def _draw_ratings(axes: Axes, ratings: Numbers) -> None:
    """A level line for each rated stretch. Those that touch are joined."""
    starts, ends, values = ratings.T
    points = np.column_stack([starts, values, ends, values]).reshape(-1, 2)
    gaps = np.flatnonzero(~np.isclose(starts[1:], ends[:-1], rtol=0, atol=1e-6))
    points = np.insert(points, 2 * gaps + 2, np.nan, axis=0)
    axes.plot(*points.T, color=RATINGS, linewidth=1.8, solid_capstyle="butt", zorder=2.5)


def _keys(outline: Outline, ratings: Mapping[str, Numbers]) -> list[Artist]:
    dimensions = {*outline.options.dimensions}
    keys: list[Artist] = [*speaker_keys(outline)] if "speakers" in outline.options.panels else []
    if dimensions:
        keys += [
            Line2D([], [], color=RATED, label="estimate"),
            Patch(color=RATED, alpha=0.2, linewidth=0, label="± expected spread of listeners"),
        ]
        dot = partial(Line2D, [], [], color=RATED, linestyle="", marker="o", markersize=4.5)
        keys += [
            dot(markerfacecolor=CONFIDENCE(share), label=f"confidence {share:.0%}")
            for share in (0.1, 0.9)
        ]
    if dimensions & outline.derived:
        keys.append(Line2D([], [], color=DERIVED, linestyle="--", label=DERIVED_KEY))
    if dimensions & {*ratings}:
        keys.append(Line2D([], [], color=RATINGS, linewidth=1.8, label="ratings"))
    return keys
