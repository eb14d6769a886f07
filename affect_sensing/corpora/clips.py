"""A corpus and its clips, and how the reader of a corpus is found."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from pydantic import Field

from affect_sensing.audio.files import duration_of, read_mono
from affect_sensing.corpora.labels import Label
from affect_sensing.corpora.traces import Traces, for_each_rater, mean_labels
from affect_sensing.errors import AffectError, unknown
from affect_sensing.settings import Settings
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.support import registry
from affect_sensing.support.console import say
from affect_sensing.support.imports import without_collecting

OWN_SPLITS = ("train", "dev", "test")
GENERAL_READERS = ("table", "unrated")
"""Each reads many corpora, so its name on a card does not say which one a model learned from."""
LONG_CLIP_SECONDS = 60.0
# Training takes a long clip in pieces, which bounds the memory for a batch and for augmentation.
PIECE_SECONDS = 30.0


@dataclass(frozen=True)
class Clip:
    """A recording of one speaker. ``labels`` leaves out the dimensions that are not known."""

    path: Path
    speaker: str
    labels: Mapping[str, Label]
    sex: str = ""
    emotion: str = ""
    """The emotion that the speaker was asked to act, if any."""
    start: float = 0.0
    end: float | None = None
    """Seconds into the file, if the clip is only part of it."""
    session: str = ""
    split: str = ""
    """train, dev or test, if the corpus has splits of its own."""
    anonymous: bool = False
    """True if nobody knows who speaks, and ``speaker`` only stands in for a name."""
    traces: Traces = field(default_factory=dict)
    """Ratings that change within the clip. ``labels`` then holds their means over all of it."""
    age: float | None = None
    """The speaker's, in years, if the corpus tells."""
    text: str = field(default="", repr=False)
    """What is said, if the corpus tells. It is never written anywhere."""

    @property
    def is_plain(self) -> bool:
        """Whether it was neither acted nor rated."""
        return not self.emotion and all(label.derived for label in self.labels.values())

    def read(self) -> Floats:
        """The clip's audio as 16 kHz mono samples."""
        return read_mono(self.path, self.start, self.end)

    def duration(self) -> float:
        """The length in seconds. It opens the file, unless ``end`` is known."""
        return (duration_of(self.path) if self.end is None else self.end) - self.start

    def labels_between(self, start: float, end: float) -> Mapping[str, Label]:
        """The labels of a segment, in seconds from the start of the clip."""
        if not self.traces:
            return self.labels
        return mean_labels(self.traces, self.start + start, self.start + end)

    def segment(self, start: float, end: float) -> "Clip":
        """A segment, in seconds from the start of the clip, as a clip with fixed labels."""
        labels = self.labels_between(start, end)
        return replace(
            self, start=self.start + start, end=self.start + end, labels=labels, traces={}
        )

    def part(self, start: float, end: float | None) -> "Clip":
        """The clip between these seconds into the file, with labels to match its traces."""
        clip = replace(self, start=start, end=end)
        if not self.traces:
            return clip
        until = start + clip.duration()
        traces = for_each_rater(self.traces, lambda trace: trace.part(start, until))
        return replace(clip, traces=traces, labels=mean_labels(traces, start, until, coverage=0))

    @property
    def is_long(self) -> bool:
        """Whether it is a stretch of conversation, and no single utterance."""
        if self.end is None:
            return bool(self.traces)
        return self.end - self.start > LONG_CLIP_SECONDS

    def training_pieces(self) -> list["Clip"]:
        """The clip itself, or if it is long, its pieces of up to ``PIECE_SECONDS``."""
        return self.pieces(PIECE_SECONDS) if self.is_long else [self]

    def pieces(self, seconds: float) -> list["Clip"]:
        """Equal parts no longer than this, less those that its traces leave unrated."""
        duration = self.duration()
        cuts = self.start + np.linspace(0, duration, math.ceil(duration / seconds) + 1)
        parts = (self.part(start, end) for start, end in pairwise(cuts.tolist()))
        return [part for part in parts if part.labels or not self.traces]


class CorpusReader(Protocol):
    """Created as ``CorpusReader(**options)``.

    A reader of many corpora can set ``edition``, which is added to its name on a model's card.
    One that sets ``gives_way`` is chosen unasked only for a corpus that no other recognises.
    """

    credit: str
    """The corpus's makers and licence, for the cards of models that are trained on it."""

    def recognises(self, path: Path) -> bool:
        """Whether this file or folder is a corpus for this reader."""

    def read(self, path: Path) -> list[Clip]:
        """The clips, in any order. A fault in the corpus is an ``AffectError``."""


@dataclass(frozen=True)
class Corpus:
    """The clips that a reader found, under the name and credit that a model's card gives."""

    name: str
    credit: str
    clips: list[Clip]
    own_ratings: Sequence[str] = ()
    """The clips' labels that are no dimensions, such as frustration. Each has its own scale."""

    @property
    def speakers(self) -> list[str]:
        return sorted({clip.speaker for clip in self.clips})

    @property
    def knows_speakers(self) -> bool:
        """Whether any speaker is named. If not, one voice can be in two splits."""
        return not all(clip.anonymous for clip in self.clips)

    @property
    def is_users_own(self) -> bool:
        """In a public corpus a name is one person. Two tables or folders can each have an Anna."""
        return self.name.partition(" ")[0] in GENERAL_READERS

    @property
    def own_splits(self) -> dict[str, set[str]]:
        """The speakers in each split that the corpus itself lays down."""
        splits: dict[str, set[str]] = {}
        for clip in self.clips:
            if clip.split:
                splits.setdefault(clip.split, set()).add(clip.speaker)
        return splits


class CorpusEntry(Settings):
    """One corpus in a recipe: where it is, how to read it, and how to use its speakers."""

    path: str
    reader: str | None = None
    options: dict[str, Any] = {}
    weight: float = Field(1.0, gt=0, le=1000)
    copies: int | None = Field(None, ge=0, le=100)
    leave_out: bool = False
    dev_speakers: list[str] | None = None
    test_speakers: list[str] | None = None


def read_corpus(
    path: Path,
    reader_name: str | None = None,
    options: Mapping[str, Any] | None = None,
    own_ratings: Sequence[str] = (),
) -> Corpus:
    """Read a corpus with the named plugin, or with the one that recognises it.

    ``own_ratings`` names a table's columns of other things that were rated.
    """
    if not path.exists():
        raise AffectError(f"{path}: no such corpus")
    if own_ratings := list(dict.fromkeys(own_ratings)):
        reader_name, options = reader_name or "table", {**(options or {}), "ratings": own_ratings}
    name = reader_name or _recognise(path)
    reader: CorpusReader = registry.create("corpus", name, options=options)
    with without_collecting():  # A large table makes millions of objects.
        clips = sorted(reader.read(path), key=lambda clip: (clip.path.name, clip.path, clip.start))
    if not clips:
        raise AffectError(f"{path}: the reader '{name}' found no labelled audio here")
    _check_clips(path, clips, own_ratings)
    title = f"{name} {getattr(reader, 'edition', '')}".strip()
    corpus = Corpus(title, reader.credit, clips, own_ratings)
    if not corpus.knows_speakers:
        say(
            f"{path}: no speakers are named, so splits are by file. One voice can then be in both "
            "training and test, and the scores may be too good"
        )
    return corpus


def _check_clips(path: Path, clips: Sequence[Clip], own_ratings: Sequence[str]) -> None:
    splits: dict[str, str] = {}
    for clip in clips:
        if clip.split and clip.split not in OWN_SPLITS:
            raise AffectError(f"{clip.path}: {unknown('split', clip.split, OWN_SPLITS)}")
        if clip.split and splits.setdefault(clip.speaker, clip.split) != clip.split:
            raise AffectError(f"{path}: the speaker {clip.speaker!r} is in two splits")
        for dimension, label in clip.labels.items():
            if dimension in own_ratings:
                continue
            if dimension not in DIMENSIONS:
                raise AffectError(f"{clip.path}: {unknown('dimension', dimension, DIMENSIONS)}")
            if not -1 <= label.mean <= 1:
                raise AffectError(f"{clip.path}: {dimension} is {label.mean}, outside -1 to 1")


def _recognise(path: Path) -> str:
    firm: list[str] = []
    giving_way: list[str] = []
    for name in registry.names("corpus"):
        try:
            reader = registry.create("corpus", name)
        except AffectError:
            continue  # One broken plugin must not hide the others.
        if reader.recognises(path):
            (giving_way if getattr(reader, "gives_way", False) else firm).append(name)
    matches = firm or giving_way
    if len(matches) != 1:
        cause = "several readers recognise" if matches else "no reader recognises"
        choices = ", ".join(matches or registry.names("corpus"))
        raise AffectError(
            f"{path}: {cause} this corpus. Name a reader. Choices: {choices}. "
            "For a ratings table, give the table's own path"
        )
    return matches[0]
