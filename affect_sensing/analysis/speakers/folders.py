"""Finds each recording's own speaker file in a folder."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from affect_sensing.analysis.namesakes import namesakes_of
from affect_sensing.analysis.speakers import SUFFIXES
from affect_sensing.analysis.speakers.formats import read_speaker_file
from affect_sensing.analysis.speakers.marks import MarkedSpeakers, speakers_of
from affect_sensing.errors import AffectError
from affect_sensing.support.files import files_under


def read_speakers(
    place: Path, recordings: Sequence[Path], note: Callable[[str], None]
) -> list[MarkedSpeakers]:
    """Each recording's marks, from one file or from a folder with a file for each."""
    if not place.is_dir():
        file = read_speaker_file(place)
        if file.note:
            note(f"{place}: {file.note}")
        return speakers_of(file, recordings)
    found, notes = [], set()
    for recording, path in zip(recordings, _files_for(place, recordings), strict=True):
        try:
            if not path:
                raise AffectError(f"{place} has no RTTM, TextGrid or EAF file of its name")
            file = read_speaker_file(path)
            found += speakers_of(file, [recording])
            notes.add(file.note)
        except AffectError as error:
            found.append(MarkedSpeakers(place, fault=str(error)))
    for text in sorted(notes - {""}):
        note(f"{place}: {text}")
    return found


def _files_for(folder: Path, recordings: Sequence[Path]) -> list[Path | None]:
    files = [path for path in files_under(folder) if path.suffix.lower() in SUFFIXES]
    found, counts = namesakes_of(recordings, files), Counter(p.with_suffix("") for p in files)
    if not any(found):
        example = f"{recordings[0].absolute().stem}.eaf"
        raise AffectError(
            f"{folder} has no RTTM, TextGrid or EAF file with a recording's name, such as {example}"
        )
    for stem in (path.with_suffix("") for path in found if path):
        if counts[stem] > 1:  # One of them may have been corrected, and the other not.
            names = " and ".join(str(path) for path in files if path.with_suffix("") == stem)
            raise AffectError(f"{names} are for the same recording. Keep only one in {folder}")
    return found
