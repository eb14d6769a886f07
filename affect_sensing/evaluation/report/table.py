"""The table of predictions: a row for every clip, whether or not it got an estimate."""

from collections.abc import Iterator, Sequence
from typing import Any

from affect_sensing.evaluation.corpus_evaluation import CorpusEvaluation
from affect_sensing.stream import DIMENSIONS

# The estimates' columns are named as in ``analyze``.
ESTIMATE_SUFFIXES = ("", "_spread", "_confidence", "_derived")
LABEL_SUFFIXES = ("_label", "_label_spread", "_label_derived")
COLUMNS = (
    *("corpus", "file", "start", "end", "speaker", "session", "sex", "emotion"),
    *("use_in_training", "no_estimate"),
    *(name + suffix for name in DIMENSIONS for suffix in ESTIMATE_SUFFIXES + LABEL_SUFFIXES),
)


def prediction_rows(evaluations: Sequence[CorpusEvaluation]) -> Iterator[dict[str, Any]]:
    """Each prediction's cells by their names in ``COLUMNS``. Empty ones may be left out."""
    for evaluation in evaluations:
        for prediction in evaluation.predictions:
            clip = prediction.clip
            row: dict[str, Any] = {
                "corpus": evaluation.title,
                "file": evaluation.names[clip.path],
                "start": clip.start,
                "end": clip.end,
                "speaker": None if clip.anonymous else clip.speaker,
                "session": clip.session,
                "sex": clip.sex,
                "emotion": clip.emotion,
                "use_in_training": evaluation.roles[clip.speaker],
                "no_estimate": evaluation.why_unheard(prediction),
            }
            for name, said in (prediction.reading or {}).items():
                estimate = (said.value, said.spread, said.confidence, said.derived)
                row.update(zip([name + s for s in ESTIMATE_SUFFIXES], estimate, strict=True))
            for name, label in clip.labels.items():
                truth = (label.mean, label.spread, label.derived)
                row.update(zip([name + s for s in LABEL_SUFFIXES], truth, strict=True))
            yield row
