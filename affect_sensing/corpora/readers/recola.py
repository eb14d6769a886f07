"""RECOLA, as its makers publish it and as AVEC 2016 does."""

from collections import defaultdict
from pathlib import Path

from affect_sensing.corpora.clips import OWN_SPLITS, Clip
from affect_sensing.corpora.readers.files import CorpusFolder, TraceReader
from affect_sensing.corpora.scales import UNIT_SCALE
from affect_sensing.corpora.tables.recordings import only_one
from affect_sensing.corpora.traces import Trace
from affect_sensing.errors import AffectError
from affect_sensing.support.files import files_under
from affect_sensing.support.text_files import decode

RATINGS_FOLDERS = ("emotional_behaviour", "ratings_individual")
FOLDERS = {"arousal": "activation", "valence": "valence"}


class Recola(TraceReader):
    """RECOLA: French speakers at a shared task, with traces of activation and valence."""

    credit = "RECOLA: Ringeval et al. 2013. Under its own licence agreement"

    def recognises(self, path: Path) -> bool:
        return any(map(_is_trace, files_under(path)))

    def read(self, path: Path) -> list[Clip]:
        folder = CorpusFolder(path)
        files = [file for file in folder.files if {*file.parts} & {*RATINGS_FOLDERS}]
        others = [file for file in files if not _is_trace(file)]
        folder.tell_unread(others, "the name is not arousal/*.csv or valence/*.csv")
        unheard, read_from = [], dict[tuple[str, str], Path]()
        found: dict[Path, dict[str, dict[str, Trace]]] = defaultdict(dict)
        for file in filter(_is_trace, files):
            dimension = FOLDERS[file.parent.name]
            earlier = read_from.setdefault((file.stem, dimension), file)
            only_one(file.name, [earlier, file], copies=True)
            if recording := folder.audio.find_best(file.stem):
                found[recording][dimension] = self._read_traces(file)
            else:
                unheard.append(file)
        folder.tell_unread(unheard, "no recording has the same name")
        clips = [
            Clip(file, file.stem, {}, session=file.stem, split=_split(file.stem), traces=traces)
            for file, traces in found.items()
        ]
        clips = [whole for clip in self._normalised(clips) if (whole := clip.part(0, None)).labels]
        folder.left_out["subjects without ratings"] = len(found) - len(clips)
        folder.tell_left_out()
        return clips

    def _read_traces(self, file: Path) -> dict[str, Trace]:
        header, *lines = decode(file)[0].splitlines() or [""]
        raters = [name.strip() for name in header.strip("; ").split(";")][1:]
        if not raters or len(set(raters)) < len(raters):
            raise AffectError(f"{file}: the first line should be like time;FM1;FM2;FM3;FF1;FF2;FF3")
        traces = self._parse(file, lines, UNIT_SCALE, delimiter=";", usecols=range(len(raters) + 1))
        return dict(zip(raters, traces, strict=False))  # A file without rows gives no traces.


def _is_trace(file: Path) -> bool:
    is_placed = file.parent.name in FOLDERS and file.parent.parent.name in RATINGS_FOLDERS
    return is_placed and file.suffix.lower() == ".csv"


def _split(subject: str) -> str:
    """The split that one of AVEC's names, such as dev_3, starts with."""
    prefix = subject.partition("_")[0]
    return prefix if prefix in OWN_SPLITS else ""
