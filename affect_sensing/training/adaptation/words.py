"""Fits how much the words count for valence, and keeps that only if it helps left-out speech."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from affect_sensing.conversation.words.combining import (
    USUAL_WEIGHTS,
    blend,
    overall_valence,
    words_share,
)
from affect_sensing.evaluation.metrics import concordance
from affect_sensing.model.card import WordsWeights
from affect_sensing.stream import Dimension
from affect_sensing.training.adaptation.cross_validation import (
    MIN_CLIPS,
    AdaptedDimension,
    Change,
    CrossValidation,
    ScoredSegments,
)
from affect_sensing.training.examples import Indices

CANDIDATES = [
    WordsWeights(share=share / 20, emphasis=emphasis / 4)
    for share in range(20)
    for emphasis in range(5)
]


def adapt_words(
    validation: CrossValidation,
    valence: AdaptedDimension,
    words: Mapping[int, Dimension],
    old: WordsWeights | None,
) -> tuple[AdaptedDimension, WordsWeights | None]:
    """The evidence on the overall valence, and the weights that the card is to have.

    ``words`` has their valence for each row that the voice's ``valence`` was scored on. The old
    weights and the new are both tried with the adapted voice's left-out estimates. The
    figures are as in ``evaluate``: they cover clips without words too, and ``before`` is the
    unadapted model's.
    """
    rows = np.array([*valence.estimates], np.int64)
    worded = np.flatnonzero([math.isfinite(words[row].value) for row in rows])
    targets = np.array([valence.predictions[row][0] for row in rows], np.float32)
    folds = validation.folds[rows]
    scored = ScoredSegments(worded, targets, validation.examples.takes[rows], folds)
    if scored.clips < MIN_CLIPS or len(np.unique(folds[worded])) < 2:
        return AdaptedDimension(Change.NOT_TRIED), old

    pairs = [(valence.estimates[row], words[row]) for row in rows]
    values = np.array([(voice.value, said.value) for voice, said in pairs]).T
    confidences = np.array([(voice.confidence, said.confidence) for voice, said in pairs]).T
    # The old weights come first, and so win a tie.
    candidates = [old or USUAL_WEIGHTS, *CANDIDATES]
    overall = np.empty((len(candidates), len(rows)), np.float32)
    for at, each in enumerate(candidates):
        share = words_share(confidences[0], confidences[1], each)
        overall[at] = values[0]
        overall[at, worded] = blend(values[0], values[1], share, each)[worded]

    def best(among: Indices) -> int:
        found = [concordance(estimates[among], targets[among]) for estimates in overall]
        return int(np.argmax(np.nan_to_num(found, nan=-1)))

    after = np.empty_like(targets)
    for fold in np.unique(folds):
        after[folds == fold] = overall[best(worded[folds[worded] != fold]), folds == fold]
    change = Change.CORRECTED if scored.raises_ccc(after, overall[0]) else Change.NOT_KEPT
    base = (overall_valence(valence.base_estimates[row], words[row], old) for row in rows)
    before = np.array([each.value for each in base], np.float32)
    shown = replace(scored, rows=np.arange(len(rows)))
    figures = {"before": shown.figures(before), "after": shown.figures(after)}
    numbers = np.column_stack([targets, before, after]).tolist()
    evidence = AdaptedDimension(change, figures, dict(zip(rows.tolist(), numbers, strict=True)))
    if change is Change.NOT_KEPT:
        return evidence, old
    fitted_on = f"listeners' ratings of {scored.clips} clips: {validation.origin}"
    weights = candidates[best(scored.rows)].model_copy(update={"fitted_on": fitted_on})
    return evidence, weights
