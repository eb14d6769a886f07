"""Where plots go. One replaces an earlier plot, and no other file."""

from collections.abc import Sequence
from pathlib import Path

from affect_sensing.analysis.targets import one_each
from affect_sensing.support.outputs import Output

# For each format, the field of its metadata that names the program.
MARK_FIELDS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
MARK = "affect-sensing analyze --plot"
PLOT = Output("plot", inputs_are="analysed", marked_bytes=2**24)  # A PDF has its mark at the end.


def plot_targets(
    place: Path, recordings: Sequence[Path], inputs: Sequence[Path] = ()
) -> list[Path]:
    """A file for each recording. Each is tried now, so that a fault shows before the work."""
    targets = one_each(place, recordings, MARK_FIELDS, PLOT.option)
    PLOT.prepare(dict.fromkeys(targets, MARK.encode()), inputs or recordings)
    return targets
