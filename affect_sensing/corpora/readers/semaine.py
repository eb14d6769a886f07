"""SEMAINE's Solid-SAL sessions, chosen and split as in Eyben et al. 2012, section 3."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.readers.files import CorpusFolder, TraceReader, audio_by_stem
from affect_sensing.corpora.scales import UNIT_SCALE, Scale
from affect_sensing.corpora.tables.recordings import only_one
from affect_sensing.corpora.traces import Trace, Traces
from affect_sensing.errors import AffectError, first_line
from affect_sensing.support.console import say
from affect_sensing.support.files import files_under
from affect_sensing.support.text_files import decode

# The first and last session of each run.
SESSION_RUNS = {
    "train": [(first, first + 3) for first in (34, 40, 46, 58, 70, 76, 82, 88, 94)],
    "dev": [(19, 22), (29, 31)],
    "test": [(13, 16), (25, 27), (52, 53), (55, 55), (64, 67)],
}
SPLITS = {
    session: split
    for split, runs in SESSION_RUNS.items()
    for first, last in runs
    for session in range(first, last + 1)
}
MIN_RATERS = 3
CODES = {"A": "activation", "E": "expectation", "I": "intensity", "P": "power", "V": "valence"}
TRACE = re.compile(rf"(R\d+)S\d+TUC(?:Ob|Po|Pr|Sp)2?D([{''.join(CODES)}])\.txt")
# Those of the operator, and those of other qualities than the five dimensions.
OTHER_TRACE = re.compile(r"R\d+S\d+T(?:OC\w+|UC(?:Ob|Po|Pr|Sp)2?D[A-Za-z]{2,})\.txt")
MAYBE_TRACE = re.compile(r"(?i)R\d+[\W_]?S\d+")
MICROPHONE = "User HeadMounted"
TRANSCRIPTS = "wordLevel_alignedTranscript*_user*"
WORD = re.compile(r"^[ \t]*(\d+)[ \t]+(\d+)[ \t]", re.MULTILINE)


class Semaine(TraceReader):
    """SEMAINE: conversations with an artificial listener, traced on all five dimensions."""

    credit = "SEMAINE: McKeown et al. 2010. Under its own licence agreement"

    def recognises(self, path: Path) -> bool:
        return any(TRACE.fullmatch(file.name) for file in files_under(path))

    def read(self, path: Path) -> list[Clip]:
        root, sessions = CorpusFolder(path), []
        for folder, files in _trace_files(root).items():
            name = folder.resolve().name
            split = SPLITS.get(int(name)) if name.isdecimal() else None
            if split is None:
                root.left_out["sessions that the 2012 paper does not use"] += 1
            elif not (traces := self._read_traces(root, files)):
                root.left_out[f"sessions with fewer than {MIN_RATERS} raters"] += 1
            elif not (audio := _microphone(folder)):
                root.left_out[f"sessions without a '{MICROPHONE}' recording"] += 1
            else:
                # The corpus names no speakers, but a recording's sessions all have the same one.
                speaker = f"{split}-{_recording(folder) or f'session-{name}'}"
                sessions.append(Clip(audio, speaker, {}, session=name, split=split, traces=traces))
        turns = [turn for session in self._normalised(sessions) for turn in _turns(session)]
        root.left_out["turns beyond the traces"] += sum(not turn.labels for turn in turns)
        root.tell_left_out()
        return [turn for turn in turns if turn.labels]

    def _read_traces(self, root: CorpusFolder, files: list[Path]) -> Traces:
        found: dict[str, dict[str, Trace]] = defaultdict(dict)
        empty, repeated = [], []
        for file in files:
            rater, code = TRACE.findall(file.name)[0]
            scale = Scale(0, 100) if CODES[code] == "expectation" else UNIT_SCALE
            traces = self._parse(file, decode(file)[0].splitlines(), scale, usecols=(0, 1))
            if not traces:
                empty.append(file)
            elif rater in found[CODES[code]]:
                repeated.append(file)
            else:
                found[CODES[code]][rater] = traces[0]
        root.tell_unread(empty, "the trace is empty")
        root.tell_unread(repeated, "the session has another trace of that rater and dimension")
        return {
            dimension: _while_enough_rate(by_rater)
            for dimension, by_rater in found.items()
            if len(by_rater) >= MIN_RATERS
        }


def _trace_files(root: CorpusFolder) -> dict[Path, list[Path]]:
    """The user's traces by session. Files that may be such traces, but are misnamed, are named."""
    by_session, unknown = defaultdict(list), []
    for file in root.files:
        is_text = file.suffix.lower() == ".txt" and "transcript" not in file.name.lower()
        if TRACE.fullmatch(file.name):
            by_session[file.parent].append(file)
        elif MAYBE_TRACE.search(file.name) or (is_text and file.parent.name.isdecimal()):
            unknown += [] if OTHER_TRACE.fullmatch(file.name) else [file]
    root.tell_unread(unknown, "the name is not a trace's, such as R1S1TUCPoDV")
    return by_session


def _while_enough_rate(by_rater: dict[str, Trace]) -> dict[str, Trace]:
    """Traces differ in length, and the longest must not stand alone at the end."""
    end = sorted(trace.times[-1] for trace in by_rater.values())[-MIN_RATERS]
    return {rater: Trace(np.minimum(t.times, end), t.values) for rater, t in by_rater.items()}


def _microphone(folder: Path) -> Path | None:
    return only_one(MICROPHONE, [*audio_by_stem(folder, f".*{MICROPHONE}.*").values()], copies=True)


def _recording(folder: Path) -> str | None:
    description = folder / "session.xml"
    if not description.is_file():
        return None
    try:
        return ElementTree.parse(description).getroot().get("recording")
    except ElementTree.ParseError as error:
        raise AffectError(f"{description}: not valid XML: {first_line(error)}") from None


def _turns(session: Clip) -> Iterator[Clip]:
    transcript = min(session.path.parent.glob(TRANSCRIPTS), default=None)
    if transcript is None:
        say(f"Session {session.session} has no transcript, so the detector will find its turns")
        yield session.part(0.0, None)
        return
    duration = session.duration()
    # Only the digits matter, and Latin-1 takes any bytes.
    for turn in re.split(r"(?m)^\s*---.*$", transcript.read_text("latin-1")):
        words = [(int(start) / 1000, int(end) / 1000) for start, end in WORD.findall(turn)]
        start = min((start for start, _ in words), default=math.inf)
        end = min(duration, max((end for _, end in words), default=0.0))
        if start < end:
            yield session.part(start, end)
