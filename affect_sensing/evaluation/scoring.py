"""Scores a model on labelled clips, through the same stages as the nodes."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from affect_sensing.analysis.stretches import per_estimate
from affect_sensing.audio.files import read_blocks
from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import POINTS
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.metrics import (
    agreement,
    area_under_curve,
    confidence_auc,
    mean,
    pearson,
    scale,
)
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.stream import DIMENSIONS, Estimate, Floats, Reading, Result
from affect_sensing.support.console import progress
from affect_sensing.support.workers import Workers

# Acted emotions that should read high on each dimension, and those that should read low.
CONTRASTS = {
    "activation": ({"anger", "fear", "happiness", "surprise"}, {"sadness", "calm", "neutral"}),
    "expectation": (set(POINTS) - {"surprise"}, {"surprise"}),
    "intensity": (set(POINTS) - {"neutral", "calm", "boredom"}, {"neutral", "calm"}),
    "power": ({"anger"}, {"sadness", "fear"}),
    "valence": ({"happiness"}, {"anger", "sadness", "disgust", "fear"}),
}
WORDS, OVERALL = "words_valence", "overall_valence"
"""What a reading gains where clips have text. Both are scored against the labels of valence."""
# How a card's scores name each sex.
SEXES = {"women": "female", "men": "male"}


@dataclass(frozen=True)
class Prediction:
    """A clip and the reading of its longest segment, if it had speech and could be read.

    A clip with traces gives one of these for each rated segment.
    """

    clip: Clip
    reading: Reading | None
    fault: str = ""


@dataclass(frozen=True)
class Score:
    """How one dimension did. ``labels`` is rated, derived, or none."""

    dimension: str
    labels: str
    clips: int
    coverage: float
    r: float
    ccc: float
    mse: float
    spread_r: float
    auc: float
    confidence: float
    hit_rate: float
    scale: float
    confidence_auc: float


def longest_segment(durations: Sequence[float] | Floats) -> int:
    """The index of the segment that a clip is scored by: the longest, and the latest if tied."""
    return len(durations) - 1 - int(np.argmax(durations[::-1]))


def clip_reading(results: Iterable[Result]) -> Reading | None:
    """The reading that a clip with these results is scored by, if it has any."""
    found = [result for result in results if isinstance(result, Estimate)]
    return found[longest_segment([e.segment.duration for e in found])].reading if found else None


@lru_cache(maxsize=2)
def pipeline_for(model: Path) -> Pipeline:
    """A worker's own pipeline, made once."""
    return Pipeline(load_model(model))


def predict_clips(model: Path, clips: Sequence[Clip], workers: Workers) -> list[Prediction]:
    """Stream each clip from a fresh state through the model in this folder."""
    predictions = workers.map(partial(_predict, model), clips)
    return [each for found in progress(predictions, "Scoring clips", len(clips)) for each in found]


def estimated(predictions: Iterable[Prediction]) -> Sequence[str]:
    """The five dimensions, and then ``WORDS`` and ``OVERALL`` if the readings have them."""
    has_words = WORDS in next((p.reading for p in predictions if p.reading), {})
    return (*DIMENSIONS, WORDS, OVERALL) if has_words else DIMENSIONS


def rated_as(dimension: str) -> str:
    """The name of the labels that a dimension is scored against."""
    return "valence" if dimension in (WORDS, OVERALL) else dimension


def score(predictions: Sequence[Prediction]) -> list[Score]:
    """A score for each dimension that the clips can test. Unrated clips test only coverage."""
    scores = [_score(predictions, dimension) for dimension in estimated(predictions)]
    if predictions and not any(p.clip.labels or p.clip.emotion for p in predictions):
        return scores
    return [score for score in scores if score.labels != "none" or math.isfinite(score.auc)]


def with_best_labels(
    dimension: str, predictions: Sequence[Prediction]
) -> tuple[str, Sequence[Prediction]]:
    """The best kind of label that there is, and the clips that have it. Kinds are never mixed."""
    dimension = rated_as(dimension)
    labelled = [p for p in predictions if dimension in p.clip.labels]
    if rated := [p for p in labelled if not p.clip.labels[dimension].derived]:
        return "rated", rated
    return ("derived", labelled) if labelled else ("none", predictions)


def card_scores(predictions: Sequence[Prediction]) -> dict[str, Any]:
    """Scores by dimension and measure, as a card keeps them."""
    scores = (card_figures(asdict(each)) for each in score(predictions))
    return {figures.pop("dimension"): figures for figures in scores}


def card_figures(figures: Mapping[str, Any]) -> dict[str, Any]:
    """The figures that are defined, rounded."""
    return {
        name: round(value, 4) if isinstance(value, float) else value
        for name, value in figures.items()
        if not (isinstance(value, float) and math.isnan(value))
    }


def by_sex(predictions: Sequence[Prediction]) -> dict[str, list[Prediction]]:
    """The predictions for women and those for men, under the names in ``SEXES``."""
    return {name: [p for p in predictions if p.clip.sex == sex] for name, sex in SEXES.items()}


def short_names(corpus: Path, clips: Iterable[Clip]) -> dict[Path, str]:
    """Each file's name within its corpus. Results are passed on, so they hide where it lies."""
    paths = {clip.path: str(clip.path.absolute()) for clip in clips}
    root = str((corpus if corpus.is_dir() else corpus.parent).absolute())
    if not all(path.startswith(root + os.sep) for path in paths.values()):
        root = os.path.commonpath([path.rpartition(os.sep)[0] or os.sep for path in paths.values()])
    return {path: text.removeprefix(root).lstrip(os.sep) for path, text in paths.items()}


def clip_cells(clip: Clip, names: Mapping[Path, str]) -> dict[str, Any]:
    """The cells that say which clip a table's row is about, given its corpus's ``short_names``."""
    speaker = None if clip.anonymous else clip.speaker
    return {"file": names[clip.path], "start": clip.start, "end": clip.end, "speaker": speaker}


def _predict(model: Path, clip: Clip) -> list[Prediction]:
    results = pipeline_for(model).run(read_blocks(clip.path, 10, start=clip.start, end=clip.end))
    try:
        if not clip.traces:
            return [Prediction(clip, clip_reading(results))]
        heard = [Prediction(clip.segment(s.start, s.end), s.reading) for s in per_estimate(results)]
        rated = [prediction for prediction in heard if prediction.clip.labels]
        # One miss a second, as one among other clips' many segments would hardly lower coverage.
        return rated or [Prediction(piece, None) for piece in clip.pieces(1.0)]
    except AffectError as error:
        return [Prediction(clip, None, str(error))]


def _score(predictions: Sequence[Prediction], dimension: str) -> Score:
    labels, scored = with_best_labels(dimension, predictions)
    heard = [
        (p.clip, p.reading[dimension])
        for p in scored
        if p.reading and math.isfinite(p.reading[dimension].value)
    ]
    table = [
        (said.value, said.spread, said.confidence, label.mean, label.spread)
        for clip, said in heard
        if (label := clip.labels.get(rated_as(dimension)))
    ]
    values, spreads, confidences, means, label_spreads = np.reshape(table, (-1, 5)).T
    high, low = (
        [said.value for clip, said in heard if clip.emotion in side]
        for side in CONTRASTS[rated_as(dimension)]
    )
    return Score(
        dimension=dimension,
        labels=labels,
        clips=len(scored),
        coverage=len(heard) / len(scored) if scored else math.nan,
        # Overall valence has a spread only where it is the voice's.
        spread_r=math.nan if dimension == OVERALL else pearson(spreads, label_spreads),
        auc=area_under_curve(high, low),
        confidence=mean(confidences),
        scale=scale(values, means),
        confidence_auc=confidence_auc(values, means, confidences),
        **agreement(values, means),
    )
