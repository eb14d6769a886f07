"""Where results are saved. A file replaces an earlier one of its kind, and no other."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.support.outputs import Output

OUTPUT = Output("output", inputs_are="read", marked_bytes=2**20, is_edited=True)
TABLE_MARK = "model_checksum"
TIERS_MARK = "Made by affect_sensing"
"""It is in a comment, which Praat and ELAN drop. So a file that they saved is never replaced."""


def prepare_table(target: Path, inputs: Sequence[Path], *, overwrite: bool) -> None:
    """A table has no place for a seal, so replacing one always takes ``overwrite``."""
    if target.is_dir():
        raise AffectError(f"{target} is a folder. All rows go into one file, so give its name")
    OUTPUT.prepare({target: TABLE_MARK.encode()}, inputs, overwrite=overwrite)


def tier_targets(
    place: Path, suffix: str, recordings: Sequence[Path], inputs: Sequence[Path], *, overwrite: bool
) -> list[Path]:
    """A TextGrid or EAF file for each recording. Each is tried now."""
    targets = one_each(place, recordings, [suffix], OUTPUT.option)
    OUTPUT.prepare(dict.fromkeys(targets, TIERS_MARK.encode()), inputs, overwrite=overwrite)
    return targets


def one_each(
    place: Path, recordings: Sequence[Path], suffixes: Collection[str], option: str
) -> list[Path]:
    """``place`` itself for one recording, or in that folder their names with the first suffix."""
    if place.suffix.lower() in map(str.lower, suffixes) and not place.is_dir():
        if len(recordings) > 1:
            raise AffectError(
                f"{len(recordings):,} recordings get a file each: give --{option} a folder"
            )
        return [place]
    if not place.is_dir() and (place.suffix or place.exists()):
        raise AffectError(
            f"{place}: --{option} takes a folder, or a name that ends in {', '.join(suffixes)}"
        )
    # The recordings' own folders are mirrored, as they may hold files of the same name.
    paths = [Path(os.path.normpath(path.absolute())) for path in recordings]
    top, suffix = os.path.commonpath([path.parent for path in paths]), next(iter(suffixes))
    short = [path.parent / f"{path.name if path.is_dir() else path.stem}{suffix}" for path in paths]
    full = [path.parent / f"{path.name}{suffix}" for path in paths]
    return [place / name.relative_to(top) for name in (full, short)[len({*short}) == len({*paths})]]
