"""Divides the corpora into folds, each of which is left out in turn."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from affect_sensing.corpora.clips import PIECE_SECONDS, Clip
from affect_sensing.errors import AffectError
from affect_sensing.training.dataset import ClipGroup, DatasetPart, by_speaker

MAX_FOLDS = 10
MIN_CLIPS = 10
UNITS: dict[str, Callable[[Clip], Hashable]] = {
    "speakers": lambda clip: clip.speaker,
    "files": lambda clip: clip.path,
    "clips": lambda clip: (clip.start, clip.end),
}


def make_folds(parts: Sequence[DatasetPart]) -> tuple[list[DatasetPart], str]:
    """The parts with their groups in folds, and which of ``UNITS`` a fold holds out.

    That is speakers if it can be. One speaker's speech is divided by file, and one file by time.
    """
    pieces = [
        [
            piece
            for clip in part.corpus.clips
            if clip.speaker not in part.speakers.test_speakers
            for piece in clip.training_pieces()
        ]
        for part in parts
    ]
    clips = [clip for own in pieces for clip in own]
    if len(clips) < MIN_CLIPS:
        need = f"adapting needs at least {MIN_CLIPS} rated clips, not {len(clips)}"
        traces = f". Traces count once for each {PIECE_SECONDS:g} s"
        raise AffectError(need + traces if parts[0].corpus.clips[0].traces else need)
    unit = next((name for name, key in UNITS.items() if len(set(map(key, clips))) > 1), None)
    if not unit:
        raise AffectError("adapting needs more than one stretch of speech")
    keys = dict.fromkeys(map(UNITS[unit], clips))
    # Neighbours stay together, as they are the most alike.
    fold_of = {key: at * min(MAX_FOLDS, len(keys)) // len(keys) for at, key in enumerate(keys)}
    folded = []
    for part, own in zip(parts, pieces, strict=True):
        folds = defaultdict(list)
        for clip in own:
            folds[fold_of[UNITS[unit](clip)]].append(clip)
        groups = [
            ClipGroup(speaker, spoken, fold=fold)
            for fold, members in folds.items()
            for speaker, spoken in by_speaker(members).items()
        ]
        folded.append(replace(part, groups=groups))
    return folded, "files" if unit == "speakers" and all(c.anonymous for c in clips) else unit
