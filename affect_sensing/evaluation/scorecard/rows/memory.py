"""How what came before moves an estimate, within a turn and across turns."""

import math
from collections.abc import Iterator, Sequence

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.splits import sample
from affect_sensing.evaluation.metrics import mean
from affect_sensing.evaluation.scorecard import streams
from affect_sensing.evaluation.scorecard.data import ScorecardData, lasting
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.measures import Values, moves, quantile
from affect_sensing.evaluation.scorecard.player import Player
from affect_sensing.evaluation.scorecard.rows.emotions import CORPORA, SPEECH
from affect_sensing.stream import Reading

PROBES = 40
ANGRY_CLIPS = 60
"""From each corpus, as are the looped ones."""
LOOPED_CLIPS = 60

Conversation = tuple[Sequence[Clip], Sequence[Clip]]


def change_in_a_turn(player: Player, data: ScorecardData) -> Iterator[Figure]:
    jobs: list[tuple[Sequence[Clip], Clip]] = []
    for corpus in CORPORA:
        clips = data.clips[corpus]
        angry = [clip for clip in clips if clip.emotion == "anger"]
        for seed, clip in enumerate(sample(angry, ANGRY_CLIPS)):
            calm = [c for c in clips if c.speaker == clip.speaker and c.emotion in SPEECH["calm"]]
            if calm:
                jobs.append((sample(calm, len(calm), seed), clip))
    changes = [change for change in player.play(streams.after_calm_talk, jobs) if change]
    alone = mean([change.alone - change.calm for change in changes])
    after = mean([change.after - change.calm for change in changes])
    group = "Anger after 10 s of calm talk"
    yield Figure(
        f"{group}: share of its effect that shows", after / alone if alone else math.nan, 1
    )
    yield Figure(f"{group}: its effect on valence when alone", alone)
    yield Figure(f"{group}: share heard as one turn", mean([c.is_one_turn for c in changes]))


def drift_in_a_turn(player: Player, data: ScorecardData) -> Iterator[Figure]:
    clips = [clip for corpus in CORPORA for clip in sample(data.clips[corpus], LOOPED_CLIPS)]
    found = player.play(streams.looped, clips)
    moved = moves([second for second, _ in found], [ninth for _, ninth in found])
    yield Figure("A looped second: 90th percentile move", quantile(moved, 0.9), "lower")
    yield Figure("A looped second: share heard as one turn", len(moved) / len(clips))


def earlier_turns(player: Player, data: ScorecardData) -> Iterator[Figure]:
    actors = data.clips["crema-d"]
    heard = [prediction for prediction in player.predict(actors) if prediction.reading]
    chosen = heard[:: max(1, len(heard) // PROBES)]
    probes = [prediction.clip for prediction in chosen]
    angry = [clip for clip in actors if clip.emotion == "anger"]
    contexts: dict[str, list[Conversation]] = {"a minute of anger": [], "another speaker": []}
    for n, probe in enumerate(probes):
        others = [clip for clip in actors if clip.speaker != probe.speaker]
        contexts["a minute of anger"].append((lasting(angry, 60, 7 * n), [probe]))
        contexts["another speaker"].append((lasting(others, 15, 17 * n), [probe]))
    contexts["an hour of talk"] = [(lasting(actors, 3600, 0), probes)]

    def readings(jobs: Sequence[Conversation]) -> list[Reading | None]:
        return [each for found in player.play(streams.after_context, jobs) for each in found]

    alone, bare = readings([([], [probe]) for probe in probes]), [p.reading for p in chosen]
    yield from _move_rows("Silence added around a clip", moves(bare, alone))
    for context, jobs in contexts.items():
        yield from _move_rows(f"After {context}", moves(alone, readings(jobs)))


def _move_rows(group: str, moved: Values) -> Iterator[Figure]:
    for measure, share in (("median", 0.5), ("95th percentile", 0.95), ("largest", 1.0)):
        yield Figure(f"{group}: {measure} move", quantile(moved, share), "lower")
