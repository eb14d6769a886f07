"""Divides the corpora into folds, each of which is left out in turn."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace

from affect_sensing.corpora.clips import PIECE_SECONDS, Clip
from affect_sensing.errors import AffectError
from affect_sensing.training.dataset import Part

MAX_FOLDS = 10
MIN_CLIPS = 10


@dataclass(frozen=True)
class Folds:
    parts: list[Part]
    """Each is what one corpus has in one fold."""
    numbers: list[int]
    """The fold of each part."""
    left_out: str
    """What a fold holds out: speakers, files or clips."""


def make_folds(parts: Sequence[Part]) -> Folds:
    """By speaker. One speaker's speech is divided by file, and one file by time."""
    clips = [
        (index, piece)
        for index, part in enumerate(parts)
        for clip in part.corpus.clips
        if clip.speaker not in part.speakers.test_speakers
        for piece in clip.training_pieces()
    ]
    if len(clips) < MIN_CLIPS:
        traces = f". Traces count once for each {PIECE_SECONDS:g} s" * bool(
            parts[0].corpus.clips[0].traces
        )
        raise AffectError(
            f"adapting needs at least {MIN_CLIPS} rated clips, not {len(clips)}{traces}"
        )
    ways: dict[str, Callable[[Clip], Hashable]] = {
        "speakers": lambda clip: clip.speaker,
        "files": lambda clip: clip.path,
        "clips": lambda clip: (clip.start, clip.end),
    }
    for left_out, key in ways.items():
        groups = dict.fromkeys(key(clip) for _, clip in clips)
        if len(groups) > 1:
            count = min(MAX_FOLDS, len(groups))
            # Neighbours stay together, as they are the most alike.
            fold_of = {group: at * count // len(groups) for at, group in enumerate(groups)}
            members: dict[tuple[int, int], list[Clip]] = {}
            for index, clip in clips:
                members.setdefault((index, fold_of[key(clip)]), []).append(clip)
            named = any(not clip.anonymous for _, clip in clips)
            return Folds(
                [_narrowed(parts[index], found) for (index, _), found in members.items()],
                [fold for _, fold in members],
                left_out if named or left_out != "speakers" else "files",
            )
    raise AffectError("adapting needs more than one stretch of speech")


def _narrowed(part: Part, clips: list[Clip]) -> Part:
    corpus = replace(part.corpus, clips=clips)
    speakers = part.speakers.model_copy(update={"train_speakers": corpus.speakers})
    return replace(part, corpus=corpus, speakers=speakers)
