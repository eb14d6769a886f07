"""A study's corpus: who trains, who decides when to stop, who is scored, and on what."""

import re
from dataclasses import replace

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import Label
from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.files import fingerprint
from affect_sensing.training.dataset import ClipGroup, DatasetPart, Run, read_parts
from affect_sensing.training.examples import DEV, TEST, TRAIN

SPLIT_NAMES = {TRAIN: "training", DEV: "dev", TEST: "test"}


class StudyCorpus:
    """Each group of ``part`` is one speaker's session in order, or all their clips outside any."""

    def __init__(self, part: DatasetPart) -> None:
        self.part = part
        self.has_sessions = any(group.session for group in part.groups)
        self.dimensions = [d for d in DIMENSIONS if all(self.labels(d, s) for s in SPLIT_NAMES)]
        """Those that every split has labels for."""
        spreads = (label.spread for d in self.dimensions for label in self.labels(d, TRAIN))
        self.has_spread = any(spread >= 0 for spread in spreads)

    def clips(self, split: int) -> list[Clip]:
        return [clip for group in self.part.groups if group.split == split for clip in group.clips]

    def labels(self, dimension: str, split: int) -> list[Label]:
        return [clip.labels[dimension] for clip in self.clips(split) if dimension in clip.labels]

    def kind_of_labels(self, dimension: str) -> str:
        derived = any(label.derived for label in self.labels(dimension, TEST))
        return "derived" if derived else "rated"


def read_study_corpus(run: Run, max_train_speakers: int | None) -> StudyCorpus:
    """Read the recipe's one corpus. Any limit keeps the same speakers on every machine."""
    (part,) = read_parts(run)
    speakers = part.speakers
    if not speakers.test_speakers:
        raise AffectError("a study needs a test speaker. Name one with --test-speakers")
    training = sorted(speakers.train_speakers, key=fingerprint)[:max_train_speakers]
    names = {TRAIN: training, DEV: speakers.dev_speakers, TEST: speakers.test_speakers}
    splits = {name: split for split in names for name in names[split]}
    grouped: dict[tuple[str, str], ClipGroup] = {}
    for clip in part.corpus.clips:
        if (name := clip.speaker) in splits:
            session = clip.session or (str(clip.path) if clip.traces else "")
            group = ClipGroup(name, [], splits[name], session=session)
            grouped.setdefault((name, session), group).clips.append(clip)
    groups = [grouped[key] for key in sorted(grouped)]
    for group in (group for group in groups if group.session):
        group.clips.sort(key=_as_numbered)
    corpus = StudyCorpus(replace(part, groups=groups))
    if not corpus.dimensions:
        raise AffectError("no dimension is labelled for training, dev and test speakers alike")
    return corpus


def _as_numbered(clip: Clip) -> tuple[list[str | int], float]:
    """So that turn2 comes before turn10."""
    runs = re.split(r"(\d+)", str(clip.path))
    return [int(run) if index % 2 else run for index, run in enumerate(runs)], clip.start
