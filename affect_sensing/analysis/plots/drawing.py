"""Draws a recording's waveform and estimates."""

import io
import warnings
from pathlib import Path

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import PercentFormatter

from affect_sensing.analysis.plots.outline import COLUMNS, Numbers, Outline
from affect_sensing.analysis.plots.speakers import draw_speakers, speaker_keys, speaker_rows
from affect_sensing.analysis.plots.targets import MARK, MARK_FIELDS
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.display import POLES
from affect_sensing.support.escaping import printable
from affect_sensing.support.files import replacing

MOST_DOTS = 200
"""More estimates are drawn as this many averages over equal times."""
MOST_NUMBERED_TURNS = 30
LONGEST_TITLE = 80
WIDTH, ABOVE, PANEL, BELOW = 9.5, 0.56, 0.86, 1.15
"""Inches."""
ROW_HEIGHT = 0.42
"""Of a speaker's row, in panels."""
UNITS = ((3 * 3600, 3600, "hours"), (300, 60, "minutes"), (0, 1, "seconds"))
INK, GREY, WASH = "#1d2733", "#66727f", "#edf1f5"
RATED, DERIVED = "#1f5fa8", "#b3611a"
CONFIDENCE = LinearSegmentedColormap.from_list("confidence", ["white", "#9aa5b1", "black"])
STYLE = {
    "axes.edgecolor": "#aab3bd",
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.dpi": 120,
    "font.size": 9,
    "svg.hashsalt": "affect-sensing",
    "text.color": INK,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "ytick.labelsize": 8,
}


def save_plot(outline: Outline, title: str, target: Path) -> None:
    """Write the picture whole, or leave ``target`` as it was. Its suffix gives the format."""
    suffix, picture = target.suffix.lower(), io.BytesIO()
    with matplotlib.style.context(STYLE, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = draw(outline, title)
        figure.savefig(picture, format=suffix[1:], metadata={MARK_FIELDS[suffix]: MARK})
    try:
        with replacing(target) as scratch:
            scratch.write_bytes(picture.getvalue())
    except OSError as error:
        raise AffectError(f"cannot write the plot {target}: {error.strerror}") from None


def draw(outline: Outline, title: str) -> Figure:
    """The waveform and its turns, the speakers, and a panel for each dimension."""
    rows = speaker_rows(outline)
    heights = [1, ROW_HEIGHT * max(1, len(rows)), *[1] * len(DIMENSIONS)]
    inches = ABOVE + BELOW + PANEL * sum(heights)
    figure = Figure((WIDTH, inches))
    margins = {"left": 0.14, "right": 0.89, "top": 1 - ABOVE / inches, "bottom": BELOW / inches}
    layout = margins | {"hspace": 0.24, "height_ratios": heights}
    waveform, speakers, *panels = figure.subplots(len(heights), sharex=True, gridspec_kw=layout)
    unit, unit_name = next((u, name) for least, u, name in UNITS if outline.duration >= least)
    turns = outline.turns
    title = printable(title)
    title = title if len(title) <= LONGEST_TITLE else f"{title[: LONGEST_TITLE - 1]}…"
    figure.text(margins["left"], 1 - 0.25 / inches, title, size=11, weight="bold", parse_math=False)
    _draw_waveform(waveform, outline, unit)
    draw_speakers(speakers, outline, rows, unit)
    is_averaged = len(outline.trace(DIMENSIONS[0])) > MOST_DOTS
    for axes, name in zip(panels, DIMENSIONS, strict=True):
        trace, derived = outline.trace(name), name in outline.derived
        _label(axes, name, derived)
        if not is_averaged:
            _shade(axes, turns / unit)
        if not len(trace) or np.isnan(trace[:, 2]).all():
            note = "no speech" if np.isnan(trace[:, 4]).all() else "not learned by this model"
            axes.text(0.5, 0.6, note, color=GREY, ha="center", transform=axes.transAxes)
            continue
        line, dots = _averaged(trace, outline.duration) if is_averaged else _by_turn(trace, turns)
        _draw_trace(axes, line / [unit, 1, 1, 1], dots / [unit, 1, 1, 1], derived)
    label = f"{unit_name} into the recording"
    if is_averaged:
        label += f" (each dot is the mean of {outline.duration / MOST_DOTS:.1f} s)"
    panels[-1].set(xlabel=label, xlim=(0, (outline.duration or 1) / unit))
    _explain(figure, outline)
    return figure


def _draw_waveform(axes: Axes, outline: Outline, unit: int) -> None:
    times = (np.arange(COLUMNS) + 0.5) * outline.column_seconds / unit
    axes.fill_between(times, outline.lows, outline.highs, color="#44505d", linewidth=0.3)
    peak = float(np.nan_to_num(np.abs([outline.lows, outline.highs])).max())
    height = 1.1 * max(peak, 0.01)  # A noise floor should not look loud.
    axes.set_ylim(-height, height)
    _name(axes, "audio")
    turns = outline.turns / unit
    _shade(axes, turns)
    for turn_id, bounds in enumerate(turns if len(turns) <= MOST_NUMBERED_TURNS else ()):
        text = f"turn {turn_id}" if len(turns) <= 8 else str(turn_id)
        axes.text(bounds.mean(), 1.1 * height, text, color=GREY, size=8, ha="center")
    bars = [(start, end - start) for start, end in turns]
    # The edge keeps a turn visible that is narrower than a pixel.
    axes.broken_barh(bars, (0.92 * height, 0.08 * height), color=RATED, linewidth=0.4, snap=False)


def _shade(axes: Axes, turns: Numbers) -> None:
    spans = [(start, end - start) for start, end in turns]
    place = axes.get_xaxis_transform()
    axes.broken_barh(spans, (0, 1), transform=place, color=WASH, linewidth=0, zorder=0)


def _name(axes: Axes, text: str, colour: str = INK) -> None:
    axes.text(-0.058, 0.5, text, color=colour, ha="right", va="center", transform=axes.transAxes)


def _label(axes: Axes, name: str, derived: bool) -> None:
    _name(axes, name + "*" * derived, DERIVED if derived else INK)
    axes.set(ylim=(-1.08, 1.08), yticks=(-1, 0, 1))
    axes.axhline(0, color="#c5ccd4", linewidth=0.6, zorder=0.5)
    for height, pole in zip((0.1, 0.9), POLES[name], strict=True):
        axes.text(1.01, height, pole, color=GREY, size=8, va="center", transform=axes.transAxes)


def _by_turn(trace: Numbers, turns: Numbers) -> tuple[Numbers, Numbers]:
    """The line and its dots, as rows of time, value, spread and confidence."""
    pieces = []
    for turn_id, (start, _) in enumerate(turns):
        own = trace[trace[:, 0] == turn_id, 1:]
        # A turn's first estimate describes it from its start. NaN breaks the line.
        pieces += [np.array([[start, *own[0, 1:]]]), own, np.full((1, 4), np.nan)]
    return np.concatenate(pieces), trace[:, 1:]


def _averaged(trace: Numbers, duration: float) -> tuple[Numbers, Numbers]:
    """The same, with one dot for each equal part of the time that has speech."""
    trace = trace[~np.isnan(trace[:, 2])]
    parts = np.minimum(trace[:, 1] / duration * MOST_DOTS, MOST_DOTS - 1).astype(int)
    sums = [np.bincount(parts, column, MOST_DOTS) for column in trace[:, 1:].T]
    with np.errstate(invalid="ignore"):
        means = np.column_stack(sums) / np.bincount(parts, minlength=MOST_DOTS)[:, None]
    # The line crosses each part, so that a part without neighbours has a band too.
    line = np.repeat(means, 2, axis=0)
    means[:, 0] = (np.arange(MOST_DOTS) + 0.5) * duration / MOST_DOTS
    line[:, 0] = (means[:, :1] + np.array([-0.3, 0.3]) * duration / MOST_DOTS).ravel()
    return line, means


def _draw_trace(axes: Axes, line: Numbers, dots: Numbers, derived: bool) -> None:
    colour = DERIVED if derived else RATED
    times, values, spreads, _ = line.T
    axes.fill_between(times, values - spreads, values + spreads, color=colour, alpha=0.2, lw=0.6)
    axes.plot(times, values, "--" if derived else "-", color=colour, linewidth=1.3)
    size = float(np.interp(len(dots), (30, MOST_DOTS), (26, 9)))
    times, values, _, confidences = dots.T
    fills = CONFIDENCE(confidences)
    axes.scatter(times, values, size, fills, edgecolors=colour, linewidths=size / 40, zorder=3)


def _explain(figure: Figure, outline: Outline) -> None:
    inch = 1 / figure.get_figheight()
    keys = [
        Line2D([], [], color=RATED, label="value"),
        Patch(color=RATED, alpha=0.2, linewidth=0, label="± spread of listeners"),
    ]
    if outline.derived:
        keys.append(Line2D([], [], color=DERIVED, ls="--", label="* derived: no listener rated it"))
    for handles, height in ((speaker_keys(outline), 0.5), (keys, 0.23)):
        if handles:
            figure.legend(
                handles=handles,
                loc="center left",
                bbox_to_anchor=(0.07, height * inch),
                ncol=len(handles),
                columnspacing=1.2,
                frameon=False,
            )
    scale = figure.add_axes((0.79, 0.24 * inch, 0.1, 0.1 * inch))
    figure.colorbar(
        ScalarMappable(Normalize(0, 1), CONFIDENCE),
        scale,
        orientation="horizontal",
        ticks=(0, 0.5, 1),
        format=PercentFormatter(1),
    )
    scale.tick_params(labelsize=7, length=2, pad=1)
    figure.text(0.775, 0.23 * inch, "dots: confidence", ha="right", va="center")
