"""What a lower level, damage and faint talk do to the estimates and their confidence."""

import math
from collections.abc import Iterator, Sequence

from affect_sensing.corpora.splits import sample
from affect_sensing.evaluation.metrics import mean
from affect_sensing.evaluation.scorecard import streams
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.measures import (
    RATED,
    coverage,
    mean_confidence,
    moves,
    pick,
)
from affect_sensing.evaluation.scorecard.player import Player
from affect_sensing.evaluation.scoring import Prediction, card_scores
from affect_sensing.stream import Reading

DAMAGED_CLIPS = 200
"""From each corpus."""
FAINT_TALK_CLIPS = 100
OTHER_CLIPS = 2
LATE_SECONDS = 1

Pairs = Sequence[tuple[Prediction, Reading | None]]
"""Each clip of one corpus, with its reading when clean and when damaged."""


def level(player: Player, data: ScorecardData) -> Iterator[Figure]:
    clips = data.clips["crema-d"]
    readings = player.play(streams.quieter, clips)
    moved = moves([prediction.reading for prediction in player.predict(clips)], readings)
    yield coverage("20 dB quieter", readings)
    yield Figure("20 dB quieter: share that move by under 0.1", mean(moved < 0.1), "higher")


def damage(player: Player, data: ScorecardData) -> Iterator[Figure]:
    clean: list[Prediction] = []
    kinds: dict[str, list[Pairs]] = {}
    for corpus in data.clips:
        scenes = _scenes(data, corpus, DAMAGED_CLIPS)
        before = player.predict([scene.clip for scene in scenes])
        after = player.play(streams.damaged, scenes)
        clean += before
        for kind in after[0]:
            pairs = [(old, new[kind]) for old, new in zip(before, after, strict=True)]
            kinds.setdefault(kind, []).append(pairs)
    for kind, corpora in kinds.items():
        yield from damage_rows(kind, corpora)
    yield mean_confidence("clean", [prediction.reading for prediction in clean])
    yield mean_confidence("short", player.play(streams.short, [p.clip for p in clean[::3]]))
    for kind, corpora in kinds.items():
        condition = kind[0].lower() + kind[1:]
        yield mean_confidence(condition, [reading for pairs in corpora for _, reading in pairs])


def damage_rows(kind: str, corpora: Sequence[Pairs]) -> Iterator[Figure]:
    """Each fall is the mean of the corpora's, on the clips that were heard both times."""
    yield coverage(kind, [reading for pairs in corpora for _, reading in pairs])
    scores = []
    for pairs in corpora:
        heard = [(old, Prediction(old.clip, new)) for old, new in pairs if old.reading and new]
        scores.append([card_scores([pair[side] for pair in heard]) for side in (0, 1)])

    def fall(name: str, measure: str) -> float:
        return mean([pick(old, name, measure) - pick(new, name, measure) for old, new in scores])

    yield Figure(f"{kind}: valence AUC lost", fall("valence", "auc"), "lower")
    for name in RATED:
        unnoticed = fall(name, "hit_rate") - fall(name, "confidence")
        yield Figure(
            f"{kind}: {name}, fall in hit rate less fall in confidence", unnoticed, "lower"
        )


def faint_talk(player: Player, data: ScorecardData) -> Iterator[Figure]:
    scenes = [scene for corpus in data.clips for scene in _scenes(data, corpus, FAINT_TALK_CLIPS)]
    found = player.play(streams.amid_faint_talk, scenes)
    group = f"Other talk {streams.FAINT_TALK_DB} dB lower"
    readings = [each.amid for each in found]
    moved = moves([each.alone for each in found], readings)
    late = [each.delay > LATE_SECONDS for each in found if math.isfinite(each.delay)]
    yield coverage(group, readings)
    yield Figure(f"{group}: share that move by over 0.25", mean(moved > 0.25), "lower")
    yield Figure(f"{group}: share of turns held open for over 1 s", mean(late), "lower")


def _scenes(data: ScorecardData, corpus: str, count: int) -> list[streams.Scene]:
    clips, scenes = data.clips[corpus], []
    for seed, clip in enumerate(sample(clips, count)):
        room, noise, music = (
            paths[seed % len(paths)] for paths in (data.rooms, data.noises, data.music)
        )
        others = [other for other in clips if other.speaker != clip.speaker]
        talk = sample(others, OTHER_CLIPS, seed)
        scenes.append(streams.Scene(clip, room, noise, music, talk, seed))
    return scenes
