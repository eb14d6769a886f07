"""What all figures share: their look, their size, their legend, and how they are saved."""

import io
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from affect_sensing.analysis.plots.options import PlotOptions
from affect_sensing.analysis.plots.targets import MARK, MARK_FIELDS, SEALED_SUFFIX
from affect_sensing.errors import AffectError
from affect_sensing.support.files import replacing
from affect_sensing.support.outputs import SEAL, sealed

WIDTH = 9.5
NARROW = 5.0
"""Inches. A narrower figure is for one column of a paper."""
SCREEN_DPI, PRINT_DPI = 120, 300
INK, GREY, WASH = "#1d2733", "#66727f", "#edf1f5"
RATED, DERIVED = "#1f5fa8", "#b3611a"
DERIVED_KEY = "* derived: no listener rated it"
ORIGIN_FIELDS = {".png": "Description", ".svg": "Description", ".pdf": "Subject"}
STYLE = {
    "axes.edgecolor": "#aab3bd",
    "axes.labelcolor": INK,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": "medium",
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "pdf.fonttype": 42,  # TrueType. Publishers refuse the default, Type 3.
    "svg.fonttype": "none",
    "svg.hashsalt": "affect-sensing",
    "text.color": INK,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "ytick.labelsize": "small",
}


def save_figure(
    draw: Callable[[], Figure], options: PlotOptions, target: Path, origin: str = ""
) -> None:
    """Write the picture whole, or leave ``target`` as it was. Its suffix gives the format.

    ``origin`` says which model and version made the estimates.
    """
    suffix, picture = target.suffix.lower(), io.BytesIO()
    font = {"font.size": 7.5 if is_narrow(options) else 9}
    metadata = {MARK_FIELDS[suffix]: MARK, ORIGIN_FIELDS[suffix]: origin}
    with matplotlib.style.context(STYLE | font, after_reset=True), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        warnings.filterwarnings("error", "constrained_layout not applied")
        try:
            draw().savefig(picture, format=suffix[1:], metadata=metadata)
        except UserWarning:
            raise AffectError(
                "the plot does not fit its size. Make it larger, or choose fewer dimensions"
            ) from None
    content = picture.getvalue()
    if suffix == SEALED_SUFFIX:
        content = sealed(content.decode().replace("<svg", f"<!-- {SEAL} -->\n<svg", 1)).encode()
    try:
        with replacing(target) as scratch:
            scratch.write_bytes(content)
    except OSError as error:
        raise AffectError(f"cannot write the plot {target}: {error.strerror}") from None


def is_narrow(options: PlotOptions) -> bool:
    return (options.width or WIDTH) < NARROW


def new_figure(options: PlotOptions, width: float, height: float) -> Figure:
    """Of so many inches, unless the user chose a size."""
    size = options.width or width, options.height or height
    return Figure(size, PRINT_DPI if options.width else SCREEN_DPI, layout="constrained")


def set_value_axis(axes: Axes, fit: bool) -> None:
    """From -1 to 1, or just around what has been drawn."""
    if fit and axes.has_data():
        axes.margins(y=0.1)
        axes.locator_params("y", nbins=4, steps=[1, 2, 5, 10])
        axes.set_ylim(axes.get_ylim())
    else:
        axes.set(ylim=(-1.08, 1.08), yticks=(-1, 0, 1))
    axes.axhline(0, color="#c5ccd4", linewidth=0.6, zorder=0.5)


def add_legend(figure: Figure, keys: Sequence[Artist]) -> None:
    """Below the panels, in as many columns as fit."""
    renderer = FigureCanvasAgg(figure).get_renderer()  # type: ignore[no-untyped-call]
    for columns in range(len(keys), 0, -1):
        legend = figure.legend(handles=keys, loc="lower center", ncol=columns, fontsize="small")
        box = legend.get_window_extent(renderer)
        if columns == 1 or box.width < 0.98 * figure.bbox.width:
            # An empty label keeps the room. Ubuntu's matplotlib has no legends "outside".
            figure.supxlabel(" ", size=72 * box.y1 / figure.dpi)
            return
        legend.remove()
