"""How acted emotions rank, and where they lie, in two corpora that no model is trained on."""

from collections.abc import Iterator, Mapping, Sequence

from affect_sensing.evaluation.metrics import area_under_curve, mean
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.measures import coverage, pick, quantile, values
from affect_sensing.evaluation.scorecard.player import Player
from affect_sensing.evaluation.scoring import Prediction, card_scores
from affect_sensing.stream import DIMENSIONS

CORPORA = {"ravdess": "RAVDESS", "nemo": "nEMO"}
SPEECH = {
    "calm": ("neutral", "calm"),
    "cheerful": ("happiness",),
    "annoyed": ("anger",),
    "sad": ("sadness",),
}


def contrasts(player: Player, data: ScorecardData) -> Iterator[Figure]:
    for speakers, clips in (("", data.all_clips), (f", {data.split} speakers", data.clips)):
        if clips:
            predictions = {title: player.predict(clips[name]) for name, title in CORPORA.items()}
            yield from contrast_rows(predictions, speakers)


def contrast_rows(corpora: Mapping[str, Sequence[Prediction]], speakers: str) -> Iterator[Figure]:
    """Each corpus's figures by its title, and then their mean shares on the right side of 0."""
    shares: dict[str, list[float]] = {}
    for title, predictions in corpora.items():
        group, scores = title + speakers, card_scores(predictions)
        yield coverage(group, [prediction.reading for prediction in predictions])
        for name in DIMENSIONS:
            yield Figure(f"{group}: {name} AUC", pick(scores, name, "auc"), "higher")
        happy = values(predictions, "valence", "happiness")
        auc = area_under_curve(happy, values(predictions, "valence", "neutral"))
        yield Figure(f"{group}: valence AUC, happy over neutral", auc, "higher")
        sides = {
            "share of happy clips above 0": happy > 0,
            "share of angry and sad clips below 0": (
                values(predictions, "valence", "anger", "sadness") < 0
            ),
        }
        for measure, is_right in sides.items():
            shares.setdefault(measure, []).append(mean(is_right))
            yield Figure(f"{group}: {measure}", mean(is_right), "higher")
    for measure, each in shares.items():
        yield Figure(f"{' and '.join(corpora)}{speakers}: {measure}", mean(each), "higher")


def typical_values(player: Player, data: ScorecardData) -> Iterator[Figure]:
    for corpus, title in CORPORA.items():
        predictions = player.predict((data.all_clips or data.clips)[corpus])
        for speech, emotions in SPEECH.items():
            for name in DIMENSIONS:
                found = values(predictions, name, *emotions)
                lower, median, upper = (quantile(found, share) for share in (0.25, 0.5, 0.75))
                test = f"Typical values: {title}, {speech} speech, {name}"
                yield Figure(test, median, quartiles=(lower, upper))
