"""From a model and a recipe's corpora to an adapted model's folder."""

import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from affect_sensing.corpora.splits import speakers_on_card
from affect_sensing.errors import AffectError
from affect_sensing.features.extractor import EXTRACTOR
from affect_sensing.model.card import Card
from affect_sensing.model.folder import Model
from affect_sensing.pipeline import Pipeline
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.console import progress
from affect_sensing.training.adaptation.correction import Correction
from affect_sensing.training.adaptation.estimator_files import (
    read_inputs,
    run_estimator,
    write_corrected,
)
from affect_sensing.training.adaptation.folds import MIN_CLIPS, make_folds
from affect_sensing.training.adaptation.trial import Change, Trial, Verdict
from affect_sensing.training.dataset import Part, Run, prepare_examples, read_parts
from affect_sensing.training.examples import Examples
from affect_sensing.training.recipe import Recipe
from affect_sensing.training.records import recipe_for_card, score_test_speakers
from affect_sensing.training.saving import staging, write_card

SETTINGS = {
    "format_version",
    "name",
    "description",
    "licence",
    "corpora",
    "augmentation",
    "emotion_weights",
}


@dataclass(frozen=True)
class Adaptation:
    card: Card
    verdicts: Mapping[str, Verdict]
    left_out: str
    known_speakers: bool
    """Whether the model had met some of the speakers, so that none can truly be left out."""

    def remarks(self) -> Iterator[str]:
        """Why the scores may be too good, and what became of each dimension not corrected."""
        if self.left_out != "speakers":
            yield "The same voice may be on both sides, so the scores may be too good for strangers"
        if self.known_speakers:
            yield "The model had learned from these speakers already, so all scores may be too good"
        for name, verdict in self.verdicts.items():
            unhelped = (
                f"Adapting did not help {name} to follow the ratings by more than chance could"
            )
            if verdict.change is Change.NOT_TRIED:
                yield f"{name.capitalize()} is unchanged. It needs {_enough(self.left_out)}"
            elif verdict.change is Change.SHIFTED:
                yield f"{unhelped}. Only its level is moved, by {verdict.value.offset:+.2f}"
            elif verdict.change is Change.NOT_KEPT:
                kept = "It keeps its values, with confidence fitted to these ratings"
                yield f"{unhelped}. {kept if verdict.learned else 'It stays unknown'}"


def adapt(run: Run, base: Model, output: Path) -> Adaptation:
    """Correct the dimensions that the corpora rate, where that helps on left-out speakers."""
    _check(run.recipe, base, output)
    inputs, parts = read_inputs(base.folder), read_parts(run, adapting=True)
    folds = make_folds(parts)
    run.cache.mkdir(parents=True, exist_ok=True)
    with staging(output) as folder, tempfile.TemporaryDirectory(dir=run.cache) as scratch:
        prepare_examples(run, base, folds.parts, Path(scratch))
        examples = Examples.open(Path(scratch))
        _, takes = examples.rows(np.arange(len(examples.first)))
        origin = f"{', '.join(part.title for part in parts)} with {folds.left_out} left out"
        outputs, numbers = run_estimator(base.folder, examples), np.array(folds.numbers)
        trial = Trial(examples, inputs, outputs, takes, numbers[examples.corpus[takes]], origin)
        known = {str(name): learned for name, learned in base.card.dimensions.items()}
        labelled = {name for part in parts for clip in part.corpus.clips for name in clip.labels}
        verdicts = {
            name: trial.judge(name, known.get(name))
            for name in progress(sorted(labelled), "Adapting", len(labelled))
        }
        if all(verdict.change is Change.NOT_TRIED for verdict in verdicts.values()):
            raise AffectError(f"no dimension has {_enough(folds.left_out)}")

        unchanged = Correction.none(len(inputs.columns))
        corrections: dict[str, Sequence[Correction]] = {
            kind: [getattr(verdicts.get(name), kind, unchanged) for name in DIMENSIONS]
            for kind in ("value", "spread")
        }
        write_corrected(base.folder, corrections, folder)
        if (base.folder / EXTRACTOR).exists():
            shutil.copyfile(base.folder / EXTRACTOR, folder / EXTRACTOR)
        card = write_card(_card(run.recipe, base.card, parts, verdicts), folder)
        scores = _left_out_scores(origin, verdicts)
        for part in parts:
            scores |= score_test_speakers(run, part, folder)
        card = write_card(card.model_copy(update={"scores": scores}), folder)
    on_card = [speakers_on_card(part.corpus, base.card) for part in parts]
    met = any(splits["train"] or splits["dev"] for splits in on_card)
    return Adaptation(card, verdicts, folds.left_out, met)


def _enough(left_out: str) -> str:
    """What a dimension needs in order to be adapted."""
    return f"at least {MIN_CLIPS} rated clips with speech, from {left_out} in two or more folds"


def _left_out_scores(origin: str, verdicts: Mapping[str, Verdict]) -> dict[str, Any]:
    tried = {name: v for name, v in verdicts.items() if v.change is not Change.NOT_TRIED}
    return {
        f"{origin}, before": {name: v.before for name, v in tried.items()},
        f"{origin}, after": {n: {"change": v.change.value, **v.after} for n, v in tried.items()},
    }


def _check(recipe: Recipe, base: Model, output: Path) -> None:
    if extra := sorted(recipe.model_fields_set - SETTINGS):
        raise AffectError(f"--from has no use for the recipe's {', '.join(extra)}")
    if any(entry.leave_out or entry.dev_speakers for entry in recipe.corpora):
        raise AffectError("--from leaves out every speaker in turn: drop leave_out, dev_speakers")
    if base.card.estimator.name != "lstm":
        raise AffectError("--from needs a model that was made by affect-sensing train")
    if output.resolve() == base.folder.resolve():
        raise AffectError(f"{output} is the model to adapt. Choose another --output")
    Pipeline(base)  # A bad model should fail here, not in every worker.


def _card(
    recipe: Recipe, base: Card, parts: Sequence[Part], verdicts: Mapping[str, Verdict]
) -> Card:
    learned: dict[Any, Any] = {name: v.learned for name, v in verdicts.items() if v.learned}
    own = {name: value for name, value in recipe_for_card(recipe).items() if name in SETTINGS}
    changes = {
        "name": recipe.name,
        "description": recipe.description or f"The model '{base.name}', adapted.",
        "licence": " ".join(filter(None, [recipe.licence, base.licence])),
        "dimensions": {**base.dimensions, **learned},
        "training_data": [*base.training_data, *(part.speakers for part in parts)],
        "recipe": own | {"from": {"name": base.name, **base.recipe}},
    }
    return base.model_copy(update=changes)
