"""RECOLA, as its makers publish it and as AVEC 2016 does."""

from collections import defaultdict
from pathlib import Path

from affect_sensing.corpora.clips import OWN_SPLITS, Clip
from affect_sensing.corpora.normalisation import normalise_traces
from affect_sensing.corpora.readers.files import parse_trace, read_lines, tell_left_out, tell_unread
from affect_sensing.corpora.tables.recordings import AudioIndex, files_under, only_one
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
        return any(map(_is_trace, files_under(path)))

    def read(self, path: Path) -> list[Clip]:
        files = [file for file in files_under(path) if {*file.parts} & {*RATINGS_FOLDERS}]
        others = [file for file in files if not _is_trace(file)]
        tell_unread(path, others, "the name is not arousal/*.csv or valence/*.csv")
        audio, unheard = AudioIndex.under(path), []
        read_from: dict[tuple[str, str], Path] = {}
        found: dict[Path, dict[str, dict[str, Trace]]] = defaultdict(dict)
        for file in filter(_is_trace, files):
            dimension = FOLDERS[file.parent.name]
            earlier = read_from.setdefault((file.stem, dimension), file)
            only_one(file.name, [earlier, file], copies=True)
            if recording := audio.find_best(file.stem):
                found[recording][dimension] = self._read_traces(file)
            else:
                unheard.append(file)
        tell_unread(path, unheard, "no recording has the same name")
        traces: list[Traces] = list(found.values())
        if self._normalise:
            traces = normalise_traces(traces)
        clips = [
            Clip(file, file.stem, {}, session=file.stem, split=_split(file.stem), traces=rated)
            for file, rated in zip(found, traces, strict=True)
        ]
        clips = [whole for clip in clips if (whole := clip.part(0, None)).labels]
        tell_left_out(path, {"subjects without ratings": len(found) - len(clips)})
        return clips

    def _read_traces(self, file: Path) -> dict[str, Trace]:
        header, *lines = read_lines(file) or [""]
        raters = [name.strip() for name in header.strip("; ").split(";")][1:]
        if not raters or len(set(raters)) < len(raters):
            raise AffectError(f"{file}: the first line should be like time;FM1;FM2;FM3;FF1;FF2;FF3")
        numbers = parse_trace(file, lines, -1, 1, delimiter=";", usecols=range(len(raters) + 1))
        return {
            rater: Trace.from_samples(numbers[:, 0], numbers[:, column], self._delay)
            for column, rater in enumerate(raters, start=1)
            if len(numbers)
        }


def _is_trace(file: Path) -> bool:
    is_placed = file.parent.name in FOLDERS and file.parent.parent.name in RATINGS_FOLDERS
    return is_placed and file.suffix.lower() == ".csv"


def _split(subject: str) -> str:
    """The split that one of AVEC's names, such as dev_3, starts with."""
    prefix = subject.partition("_")[0]
    return prefix if prefix in OWN_SPLITS else ""
