"""A model's predictions for one corpus, and the reasons why its scores may be too good."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from affect_sensing.corpora.clips import Corpus
from affect_sensing.corpora.splits import speakers_on_card
from affect_sensing.errors import counted
from affect_sensing.evaluation.own_ratings import correlations
from affect_sensing.evaluation.scoring import (
    OVERALL,
    WORDS,
    Prediction,
    clip_cells,
    score,
    short_names,
)
from affect_sensing.model.card import Card
from affect_sensing.stream import DIMENSIONS, Reading

ROLES = ("unseen", "dev", "train")
# The estimates' columns are named as in ``analyze``.
ESTIMATE_SUFFIXES = ("", "_spread", "_confidence", "_derived")
LABEL_SUFFIXES = ("_label", "_label_spread", "_label_derived")
COLUMNS = (
    *("corpus", "file", "start", "end", "speaker", "session", "sex", "emotion"),
    *("use_in_training", "no_estimate"),
    *(name + suffix for name in DIMENSIONS for suffix in ESTIMATE_SUFFIXES + LABEL_SUFFIXES),
)


class CorpusEvaluation:
    """The predictions of the model with this ``card``, for the corpus at ``path``."""

    def __init__(
        self, path: Path, corpus: Corpus, card: Card, predictions: Sequence[Prediction]
    ) -> None:
        self.corpus, self.card, self.predictions = corpus, card, predictions
        clips = [prediction.clip for prediction in predictions]
        self.title, self.names = path.resolve().name, short_names(path, clips)
        self.unit = "segment" if any(clip.traces for clip in corpus.clips) else "clip"
        """What each prediction is of."""
        self.speakers_known = not all(clip.anonymous for clip in clips)
        self.roles = {clip.speaker: "unseen" for clip in clips}
        """What each speaker was to the model, from ``ROLES``."""
        on_card = speakers_on_card(corpus, card)
        for role in ("dev", "train"):
            self.roles |= dict.fromkeys(on_card[role].intersection(self.roles), role)
        self.scores = score(predictions)
        self.unheard = [prediction for prediction in predictions if not prediction.reading]
        self.correlations = [
            each for rating in corpus.own_ratings for each in correlations(rating, predictions)
        ]
        heard = [prediction for prediction in predictions if prediction.reading]
        example = max(heard, key=lambda prediction: bool(prediction.clip.text), default=None)
        self.any_reading: Reading = (example and example.reading) or {}
        """One that shows which dimensions the model has learned, and which are derived."""
        self.has_words = WORDS in self.any_reading

    @property
    def columns(self) -> list[str]:
        """``COLUMNS``, and then those of the words and of the user's own ratings."""
        words = [name + suffix for name in (WORDS, OVERALL) for suffix in ("", "_confidence")]
        own = [name + suffix for name in self.corpus.own_ratings for suffix in LABEL_SUFFIXES[:2]]
        return [*COLUMNS, *(words if self.has_words else ()), *own]

    def why_unheard(self, prediction: Prediction) -> str:
        """Why a clip got no estimate. Empty if it got one."""
        if prediction.fault:
            return prediction.fault.removeprefix(f"{prediction.clip.path}: ")
        return "" if prediction.reading else "no speech was detected"

    def rows(self) -> Iterator[dict[str, Any]]:
        """Each prediction's cells by their names in ``columns``. Empty ones may be left out."""
        for prediction in self.predictions:
            clip = prediction.clip
            row = {
                "corpus": self.title,
                **clip_cells(clip, self.names),
                "session": clip.session,
                "sex": clip.sex,
                "emotion": clip.emotion,
                "use_in_training": self.roles[clip.speaker],
                "no_estimate": self.why_unheard(prediction),
            }
            for name, said in (prediction.reading or {}).items():
                estimate = (said.value, said.spread, said.confidence, said.derived)
                row.update(zip([name + s for s in ESTIMATE_SUFFIXES], estimate, strict=True))
            for name, label in clip.labels.items():
                truth = (label.mean, label.spread, label.derived)
                row.update(zip([name + s for s in LABEL_SUFFIXES], truth, strict=True))
            yield row

    def cautions(self) -> list[str]:
        """Each reason why the scores may be better than new speakers would get."""
        roles = list(self.roles.values())
        whom = counted(len(roles), "speaker" if self.speakers_known else "file")
        uses = [
            f"{use} on {roles.count(role)}"
            for role, use in (("train", "trained"), ("dev", "tuned"))
            if role in roles
        ]
        cautions = []
        if uses:
            cautions.append(f"The model was {' and '.join(uses)} of the {whom} here.")
        if anonymous := sum(prediction.clip.anonymous for prediction in self.predictions):
            which = f"{anonymous:,} of the" if self.speakers_known else "The"
            cautions.append(
                f"{which} {self.unit}s name no speaker, so nothing shows that their voices are new "
                "to the model."
            )
        return cautions
