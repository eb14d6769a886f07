"""Where plots go. One replaces an earlier plot, and no other file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from affect_sensing.analysis.targets import one_each
from affect_sensing.support.outputs import Output

# For each format, the field of its metadata that names the program.
MARK_FIELDS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
MARK = "affect-sensing analyze --plot"
SEALED_SUFFIX = ".svg"  # A drawing program keeps the mark of such a file that it saves.
PLOT = Output("plot", inputs_are="analysed", marked_bytes=2**24)  # A PDF has its mark at the end.


def plot_targets(
    place: Path, recordings: Sequence[Path], inputs: Sequence[Path] = (), *, overwrite: bool = False
) -> list[Path]:
    """A file for each recording. Each is tried now, so that a fault shows before the work."""
    targets = one_each(place, recordings, MARK_FIELDS, PLOT.option)
    kind = replace(PLOT, is_edited=targets[0].suffix.lower() == SEALED_SUFFIX)
    kind.prepare(dict.fromkeys(targets, MARK.encode()), inputs or recordings, overwrite=overwrite)
    return targets
