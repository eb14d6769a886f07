"""RECOLA, as its makers publish it and as AVEC 2016 does."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from affect_sensing.corpora.clips import OWN_SPLITS, Clip
from affect_sensing.corpora.normalisation import normalise_traces
from affect_sensing.corpora.readers.files import (
    audio_by_stem,
    check_trace,
    read_numbers,
    tell_left_out,
)
from affect_sensing.corpora.tables.recordings import files_under
from affect_sensing.corpora.traces import Delay, Trace, Traces
from affect_sensing.errors import AffectError

RATINGS_FOLDERS = ("emotional_behaviour", "ratings_individual")
FOLDERS = {"arousal": "activation", "valence": "valence"}


class Recola:
    """RECOLA: French speakers at a shared task, with traces of activation and valence."""

    credit = "RECOLA: Ringeval et al. 2013. Under its own licence agreement"

    def __init__(self, *, normalise: bool = False, delay: Delay = 0.0) -> None:
        self._normalise, self._delay = normalise, delay

    def recognises(self, path: Path) -> bool:
        return any(_ratings_files(path))

    def read(self, path: Path) -> list[Clip]:
        audio = audio_by_stem(path)
        found: dict[str, dict[str, dict[str, Trace]]] = defaultdict(dict)
        for file in _ratings_files(path):
            found[file.stem][FOLDERS[file.parent.name]] = self._read_traces(file)
        subjects = [subject for subject in found if subject in audio]
        traces: list[Traces] = [found[subject] for subject in subjects]
        if self._normalise:
            traces = normalise_traces(traces)
        clips = [
            Clip(audio[name], name, {}, session=name, split=_split(name), traces=rated).part(
                0, None
            )
            for name, rated in zip(subjects, traces, strict=True)
        ]
        clips = [clip for clip in clips if clip.labels]
        tell_left_out(path, {"subjects without audio or ratings": len(found) - len(clips)})
        return clips

    def _read_traces(self, file: Path) -> dict[str, Trace]:
        with file.open(encoding="utf-8-sig", errors="replace") as lines:
            raters = [name.strip() for name in lines.readline().strip("; \n").split(";")][1:]
        if not raters or len(set(raters)) < len(raters):
            raise AffectError(f"{file}: the first line should be like time;FM1;FM2;FM3;FF1;FF2;FF3")
        numbers = read_numbers(file, delimiter=";", skiprows=1, usecols=range(len(raters) + 1))
        check_trace(file, numbers, -1, 1)
        return {
            rater: Trace.from_samples(numbers[:, 0], numbers[:, column], self._delay)
            for column, rater in enumerate(raters, start=1)
            if len(numbers)
        }


def _ratings_files(root: Path) -> Iterator[Path]:
    for file in files_under(root):
        is_placed = file.parent.name in FOLDERS and file.parent.parent.name in RATINGS_FOLDERS
        if is_placed and file.suffix.lower() == ".csv":
            yield file


def _split(subject: str) -> str:
    """AVEC's names, such as dev_3, give it."""
    prefix = subject.partition("_")[0]
    return prefix if prefix in OWN_SPLITS else ""
