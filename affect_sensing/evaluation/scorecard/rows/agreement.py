"""Agreement with the labels of CREMA-D's unseen actors, and of corpora left out of training."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from affect_sensing.corpora.clips import read_corpus
from affect_sensing.evaluation.scorecard import streams
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.measures import RATED, pick
from affect_sensing.evaluation.scorecard.player import Player
from affect_sensing.evaluation.scoring import SEXES, by_sex, card_scores

LEFT_OUT = {
    "emodb left out": "EmoDB left out",
    "emodb left out, test speakers": "EmoDB left out, test speakers",
    "indowave left out": "IndoWave left out",
    "banglaser left out": "BanglaSER left out",
}
INTENSITY_MEASURES = {
    "coverage": "coverage",
    "ccc": "intensity CCC",
    "r": "intensity r",
    "spread_r": "r of intensity's spread",
    "confidence_auc": "confidence tells hits from misses, AUC",
}


def crema_d(player: Player, data: ScorecardData) -> Iterator[Figure]:
    predictions = player.predict(data.clips["crema-d"])
    scores = card_scores(predictions)
    for measure, title in INTENSITY_MEASURES.items():
        yield Figure(f"CREMA-D: {title}", pick(scores, "intensity", measure), "higher")
    sexes = [card_scores(group) for group in by_sex(predictions).values()]
    yield from _sexes("CREMA-D", "intensity", sexes)
    counts = player.play(streams.clip_speech_heard, data.clips["crema-d"][::4])
    inside, total = np.sum(counts, axis=0)
    yield Figure("CREMA-D: share of speech in a segment", float(inside / total), "higher")


def left_out(player: Player, data: ScorecardData) -> Iterator[Figure]:
    """Training measures these with the recipe less one corpus, and keeps them in the card."""
    if not data.is_test:
        return  # A card's scores count the test speakers.
    card = player.model.card
    scores = dict(card.scores)
    is_new = all(corpus.name != "emodb" for corpus in card.training_data)
    if is_new and (data.folder / "emodb").is_dir():
        predictions = player.predict(read_corpus(data.folder / "emodb", "emodb").clips)
        scores["emodb left out"] = card_scores(predictions)
        scores |= {
            f"emodb left out, {sex}": card_scores(p) for sex, p in by_sex(predictions).items()
        }
    yield from card_rows(scores)


def card_rows(scores: dict[str, Any]) -> Iterator[Figure]:
    """The figures of whichever left-out corpora a card's scores have."""
    for key, group in LEFT_OUT.items():
        if not (own := scores.get(key)):
            continue
        yield Figure(f"{group}: coverage", pick(own, "activation", "coverage"), "higher")
        for name in RATED:
            title = f"{group}: {name}"
            yield Figure(f"{title} CCC", pick(own, name, "ccc"), "higher")
            yield Figure(f"{title} scale", pick(own, name, "scale"), 1)
            gap = pick(own, name, "confidence") - pick(own, name, "hit_rate")
            yield Figure(f"{title} confidence less hit rate", gap, 0)
            auc = pick(own, name, "confidence_auc")
            yield Figure(f"{title} confidence tells hits from misses, AUC", auc, "higher")
            if key == "emodb left out":
                yield from _sexes(group, name, [scores.get(f"{key}, {sex}", {}) for sex in SEXES])


def _sexes(group: str, dimension: str, scores: Sequence[dict[str, Any]]) -> Iterator[Figure]:
    women, men = (pick(each, dimension, "ccc") for each in scores)
    yield Figure(f"{group}: {dimension} CCC, women", women, "higher")
    yield Figure(f"{group}: {dimension} CCC, men", men, "higher")
    yield Figure(f"{group}: {dimension} CCC, women less men", women - men, 0)
