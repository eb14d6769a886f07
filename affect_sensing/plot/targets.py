"""Where plots go. One replaces an earlier plot, and no other file."""

import os
import tempfile
from collections.abc import Sequence
from pathlib import Path

from affect_sensing.errors import AffectError

# For each format, the field of its metadata that names the program.
MARK_FIELDS = {".png": "Software", ".svg": "Creator", ".pdf": "Creator"}
MARK = "affect-sensing analyze --plot"
MAX_PLOT_BYTES = 2**24


def plot_targets(place: Path, recordings: Sequence[Path]) -> list[Path]:
    """A file for each recording. Each is tried now, so that a fault shows before the work."""
    place = place.expanduser()
    try:
        targets = _names(place, recordings)
        inputs = {os.path.realpath(path) for path in recordings}
        for target in targets:
            _check_replaceable(target, inputs)
        for folder in dict.fromkeys(target.parent for target in targets):
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        reason = "not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise AffectError(f"cannot write a plot to {place}: {reason}") from None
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


def _check_replaceable(target: Path, inputs: set[str]) -> None:
    if not target.exists():
        return
    if os.path.realpath(target) in inputs:
        reason = "is being analysed"
    elif not (target.is_file() and _is_plot_or_empty(target)):
        reason = "is not an earlier plot"
    elif not os.access(target, os.W_OK):
        reason = "is read-only"
    else:
        return
    raise AffectError(f"the plot would replace {target}, which {reason}. Choose another --plot")


def _is_plot_or_empty(path: Path) -> bool:
    size = path.stat().st_size
    return not size or (size < MAX_PLOT_BYTES and MARK.encode() in path.read_bytes())
