"""Where plots go. One replaces an earlier plot, and no other file."""

import os
from collections.abc import Sequence
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.support.outputs import Output

# For each format, the field of its metadata that names the program.
MARK_FIELDS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
MARK = "affect-sensing analyze --plot"
PLOT = Output("plot", inputs_are="analysed", marked_bytes=2**24)  # A PDF has its mark at the end.


def plot_targets(place: Path, recordings: Sequence[Path]) -> list[Path]:
    """A file for each recording. Each is tried now, so that a fault shows before the work."""
    targets = _names(place.expanduser(), recordings)
    PLOT.prepare(dict.fromkeys(targets, MARK.encode()), recordings)
    return targets


def _names(place: Path, recordings: Sequence[Path]) -> list[Path]:
    if place.suffix.lower() in MARK_FIELDS and not place.is_dir():
        if len(recordings) > 1:
            raise AffectError(
                f"{len(recordings):,} recordings get a plot each: give --plot a folder"
            )
        return [place]
    if not place.is_dir() and (place.suffix or place.exists()):
        raise AffectError(
            f"{place}: --plot takes a folder, or a name that ends in {', '.join(MARK_FIELDS)}"
        )
    # The recordings' own folders are mirrored, as they may hold files of the same name.
    paths = [Path(os.path.normpath(path.absolute())) for path in recordings]
    top = os.path.commonpath([path.parent for path in paths])
    short = [path.parent / f"{path.name if path.is_dir() else path.stem}.png" for path in paths]
    full = [path.parent / f"{path.name}.png" for path in paths]
    return [place / name.relative_to(top) for name in (full, short)[len({*short}) == len({*paths})]]
