"""Turns one recording's marks into the stamped ids that the stages take."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.analysis.speakers.formats import Mark, SpeakerFile
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError, counted, some_of
from affect_sensing.stream import Marker, Speaker, to_ns
from affect_sensing.support.names import file_key

# Speech this long after a mark is still its speaker's, as marks are seldom exact.
HOLD_SECONDS = 0.5
# Marks may overlap by so many seconds only because their times were rounded.
ROUNDING = 0.02
# Ids go ahead of the audio by this many seconds, so that none is late.
AHEAD_SECONDS = 2.0


@dataclass(frozen=True)
class MarkedSpeakers:
    """One recording's part of a speaker file. With a ``fault``, it cannot be analysed."""

    path: Path
    marks: Sequence[Mark] = ()
    doubt: str = ""
    fault: str = ""

    def among(
        self, pieces: Iterable[Block | Marker | Speaker], warn: Callable[[str], None]
    ) -> Iterator[Block | Marker | Speaker]:
        """The recording's pieces, with these ids in place of any that it holds."""
        if self.fault:
            raise AffectError(self.fault)
        if self.doubt:
            warn(self.doubt)
        ids, end = deque(self._ids(warn)), 0.0
        for piece in pieces:
            if isinstance(piece, Block):
                end = (end if piece.stamp_ns is None else piece.stamp_ns / 1e9) + piece.duration
                while ids and ids[0].stamp_ns <= to_ns(end + AHEAD_SECONDS):
                    yield ids.popleft()
            yield piece
        if beyond := sum(mark.start > end for mark in self.marks):
            warn(
                f"{self.path} has {counted(beyond, 'mark')} after the audio's end at {end:.1f} s. "
                "Is it for another recording?"
            )

    def _ids(self, warn: Callable[[str], None]) -> list[Speaker]:
        """Where marks overlap, whoever began first keeps the speech."""
        ids, held, overlaps = [Speaker(0, "")], Mark(0, 0, ""), []
        for mark in sorted(mark for mark in self.marks if mark.end > mark.start):
            if mark.speaker != held.speaker and min(mark.end, held.end) - mark.start > ROUNDING:
                overlaps.append(mark.start)
            if mark.end <= held.end:
                continue
            if mark.start > held.end + 2 * HOLD_SECONDS:
                ids.append(Speaker(to_ns(held.end + HOLD_SECONDS), ""))
            if mark.speaker != ids[-1].voice_id:
                ids.append(Speaker(to_ns(max(mark.start, held.end)), mark.speaker))
            held = mark
        if overlaps:
            warn(
                f"speakers overlap in {counted(len(overlaps), 'mark')} of {self.path}, first at "
                f"{overlaps[0]:.1f} s. Whoever began first keeps the overlap"
            )
        return [*ids, Speaker(to_ns(held.end + HOLD_SECONDS), "")]


def speakers_of(file: SpeakerFile, recordings: Sequence[Path]) -> list[MarkedSpeakers]:
    """Each recording's marks. An RTTM file knows a recording by its name, less the suffix."""
    if list(file.marks) == [""]:
        if len(recordings) != 1:
            raise AffectError(
                f"{file.path} is about one recording. For several, give a folder with a file each"
            )
        return [_in_recording(file, recordings[0].absolute())]
    by_name = {_plain(name): marks for name, marks in file.marks.items()}
    found, users = [], dict[int, Path]()
    for path in recordings:
        whole = path.absolute()
        names = str(path), str(path.with_suffix("") if path.name else ""), whole.name, whole.stem
        marks = next(filter(None, map(by_name.get, map(_plain, names))), None)
        if marks is None:
            fault = f"{file.path} is for {some_of(sorted(file.marks), 3)}, and not for {whole.stem}"
            found.append(MarkedSpeakers(file.path, fault=fault))
        elif (other := users.setdefault(id(marks), whole)).parent != whole.parent:
            raise AffectError(f"{file.path} cannot tell {other} from {whole}. Give them one by one")
        else:
            found.append(MarkedSpeakers(file.path, marks))
    return found


def _in_recording(file: SpeakerFile, recording: Path) -> MarkedSpeakers:
    """The marks of a file about one recording. In ELAN, each linked file has its own offset."""
    same = [name for name in file.media if _plain(name) == _plain(recording.name)]
    copies = [name for name in file.media if _plain(Path(name).stem) == _plain(recording.stem)]
    offset = next((file.media[name] for name in (*same, *copies, *file.media)), 0.0)
    marks = [Mark(m.start + offset, m.end + offset, m.speaker) for m in file.marks[""]]
    doubt = f"{file.path} is linked to {some_of(file.media, 3)}" * bool(file.media and not copies)
    return MarkedSpeakers(file.path, marks, doubt)


def _plain(name: str) -> str:
    return re.sub(r"\s", "_", file_key(name))
