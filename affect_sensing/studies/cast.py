"""A study's corpus: who trains, who decides when to stop, who is scored, and on what."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import Label
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.files import fingerprint
from affect_sensing.training.dataset import Part, Run, read_parts
from affect_sensing.training.examples import DEV, TRAIN

TEST = DEV + 1
SPLIT_NAMES = {TRAIN: "training", DEV: "dev", TEST: "test"}


@dataclass(frozen=True)
class Group:
    """One speaker's clips: those of one session in order, or all that belong to none."""

    speaker: str
    split: int
    is_session: bool
    clips: list[Clip]


@dataclass(frozen=True)
class Cast:
    part: Part
    groups: list[Group]

    @property
    def has_sessions(self) -> bool:
        return any(group.is_session for group in self.groups)

    @property
    def dimensions(self) -> list[str]:
        """Those that every split has labels for."""
        return [d for d in DIMENSIONS if all(self.labels(d, split) for split in SPLIT_NAMES)]

    @property
    def has_spread(self) -> bool:
        return any(label.spread >= 0 for d in self.dimensions for label in self.labels(d, TRAIN))

    def speakers(self, split: int) -> list[str]:
        return sorted({group.speaker for group in self.groups if group.split == split})

    def clips(self, split: int) -> list[Clip]:
        return [clip for group in self.groups if group.split == split for clip in group.clips]

    def labels(self, dimension: str, split: int) -> list[Label]:
        return [clip.labels[dimension] for clip in self.clips(split) if dimension in clip.labels]

    def kind_of_labels(self, dimension: str) -> str:
        return (
            "derived" if any(label.derived for label in self.labels(dimension, TEST)) else "rated"
        )


def read_cast(run: Run, max_train_speakers: int | None) -> Cast:
    """Read the recipe's one corpus. Any limit keeps the same speakers on every machine."""
    (part,) = read_parts(run)
    speakers = part.speakers
    if not speakers.test_speakers:
        raise AffectError("a study needs a test speaker. Name one with --test-speakers")
    splits = dict.fromkeys(
        sorted(speakers.train_speakers, key=fingerprint)[:max_train_speakers], TRAIN
    )
    splits |= dict.fromkeys(speakers.dev_speakers, DEV) | dict.fromkeys(
        speakers.test_speakers, TEST
    )
    grouped: dict[tuple[str, str], list[Clip]] = defaultdict(list)
    for clip in part.corpus.clips:
        if clip.speaker in splits:
            session = clip.session or (str(clip.path) if clip.traces else "")
            grouped[clip.speaker, session].append(clip)
    groups = [
        Group(
            speaker,
            splits[speaker],
            bool(session),
            sorted(clips, key=_as_numbered) if session else clips,
        )
        for (speaker, session), clips in sorted(grouped.items())
    ]
    cast = Cast(part, groups)
    if not cast.dimensions:
        raise AffectError("no dimension is labelled for training, dev and test speakers alike")
    return cast


def _as_numbered(clip: Clip) -> tuple[list[str | int], float]:
    """So that turn2 comes before turn10."""
    runs = re.split(r"(\d+)", str(clip.path))
    return [int(run) if index % 2 else run for index, run in enumerate(runs)], clip.start


def as_parts(cast: Cast) -> list[Part]:
    """Each group as a training corpus of its own, so that examples cover it and tell it apart."""
    part = cast.part
    return [
        replace(
            part,
            corpus=replace(part.corpus, clips=group.clips),
            speakers=part.speakers.model_copy(
                update={"train_speakers": [group.speaker], "dev_speakers": [], "test_speakers": []}
            ),
        )
        for group in cast.groups
    ]
