"""How often a turn gets a label, and how often that is the emotion that was acted."""

from collections.abc import Iterator, Sequence
from itertools import chain

from affect_sensing.conversation.labels import LABELS, UNSURE
from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.metrics import mean
from affect_sensing.evaluation.scorecard import streams
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.player import Player
from affect_sensing.evaluation.scorecard.rows.emotions import CORPORA

EMOTIONS = ("anger", "happiness", "sadness", "neutral")


def acted(player: Player, data: ScorecardData) -> Iterator[Figure]:
    clips = {name: [c for c in data.clips[name] if c.emotion in EMOTIONS] for name in CORPORA}
    said = {name: player.play(streams.turn_label, own) for name, own in clips.items()}
    for name, title in CORPORA.items():
        yield from label_rows(f"Labels, {title}", clips[name], said[name])
    together = list(chain(*clips.values())), list(chain(*said.values()))
    yield from label_rows(f"Labels, {' and '.join(CORPORA.values())}", *together)


def label_rows(
    group: str, clips: Sequence[Clip], said: Sequence[tuple[str, float]]
) -> Iterator[Figure]:
    """``said`` has each clip's label and its confidence."""
    given = [
        (label == LABELS[clip.emotion], confidence)
        for clip, (label, confidence) in zip(clips, said, strict=True)
        if label != UNSURE
    ]
    right, confidence = (mean([each[at] for each in given]) for at in (0, 1))
    yield Figure(f"{group}: share that get a label", len(given) / len(clips), "higher")
    yield Figure(f"{group}: share of those that are right", right, "higher")
    yield Figure(f"{group}: confidence less the share that is right", confidence - right, 0)


def readers(player: Player, data: ScorecardData) -> Iterator[Figure]:
    said = player.play(streams.turn_label, list(chain(*data.readers.values())))
    for name in ("neutral", "angry", "sad"):
        share = mean([label == name for label, _ in said])
        test = f"Labels, readers: share that are {name}"
        yield Figure(test, share, "higher" if name == "neutral" else "lower")
