"""The page's plots, as SVG data addresses.

No user's text is drawn, so none can be taken for mathtext or lack a glyph.
"""

import base64
import io
import math
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from affect_sensing.evaluation.report.findings import DimensionFindings
from affect_sensing.model.confidence import TOLERANCE

MOST_DOTS = 800
"""More clips are drawn as a density, whose size does not grow with their count."""
DENSITY_CELLS = 50
INK, BLUE, GREY, WASH = "#1d2733", "#1f5fa8", "#8693a1", "#edf1f5"
PLACE = (0.17, 0.13, 0.79, 0.85)
STYLE = {
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.figsize": (4.0, 3.8),
    "font.size": 9.5,
    "svg.hashsalt": "affect-sensing",  # Equal scores give an equal page.
    "xtick.color": "#55626f",
    "ytick.color": "#55626f",
}


def scatter(findings: DimensionFindings) -> str:
    """Estimates against labels."""
    means, values = findings.means[findings.heard], findings.values[findings.heard]
    ends = np.array([-1.05, 1.05])
    with _square(*ends) as axes:
        axes.fill_between(ends, ends - TOLERANCE, ends + TOLERANCE, color=WASH, lw=0, zorder=-1)
        if len(means) <= MOST_DOTS:
            axes.plot(means, values, "o", color=BLUE, alpha=0.5, markersize=4, markeredgewidth=0)
        else:
            counts, _, _ = np.histogram2d(values, means, DENSITY_CELLS, [ends, ends])
            image = axes.imshow(
                np.ma.masked_equal(counts, 0),
                LinearSegmentedColormap.from_list("density", ["#c3d9f1", BLUE, "#0a1f3a"]),
                PowerNorm(0.5, 1, max(10, counts.max())),
                extent=(ends[0], ends[1], ends[0], ends[1]),
                interpolation="none",
                origin="lower",
            )
            axes.figure.colorbar(image, shrink=0.6, label=f"{findings.unit.capitalize()}s")
            for side in (-TOLERANCE, TOLERANCE):
                axes.plot(ends, ends + side, color=GREY, linewidth=0.6)
        ticks = np.linspace(-1, 1, 5)
        label = "Listeners' mean" if findings.kind == "rated" else "Derived label"
        axes.set(xlabel=label, ylabel="Estimate", xticks=ticks, yticks=ticks)
        return _address(axes)


def calibration(findings: DimensionFindings) -> str:
    """The share of hits against the confidence that the model claimed."""
    bins = findings.calibration()
    with _square(-0.025, 1.025) as axes:
        for confidence, hit_rate in bins:
            if not math.isnan(hit_rate.low):
                axes.vlines(confidence, hit_rate.low, hit_rate.high, BLUE, alpha=0.35)
        axes.plot([x for x, _ in bins], [y.value for _, y in bins], "o-", color=BLUE)
        axes.text(0.03, 0.9, "too modest", color=GREY, style="italic")
        axes.text(0.97, 0.06, "too confident", color=GREY, style="italic", ha="right")
        axes.set(xlabel="Confidence", ylabel=f"Estimates within {TOLERANCE} of the label")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(PercentFormatter(1))
        return _address(axes)


@contextmanager
def _square(low: float, high: float) -> Iterator[Axes]:
    """Axes with the diagonal of a perfect model, whatever the user's own matplotlibrc says."""
    with matplotlib.style.context(STYLE, after_reset=True):
        axes = Figure().add_axes(PLACE)
        axes.set(xlim=(low, high), ylim=(low, high), aspect="equal")
        axes.plot([low, high], [low, high], "--", color=GREY, linewidth=1)
        yield axes


def _address(axes: Axes) -> str:
    figure, drawing = axes.figure, io.BytesIO()
    assert isinstance(figure, Figure)
    figure.savefig(drawing, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()
