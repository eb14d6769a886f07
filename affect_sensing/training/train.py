"""From a recipe to a model's folder."""

import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from affect_sensing.errors import AffectError
from affect_sensing.model.card import FORMAT_VERSION, Card
from affect_sensing.model.folder import Model
from affect_sensing.support.console import say
from affect_sensing.training.dataset import Part, Run, prepare_examples, read_parts
from affect_sensing.training.ensemble import Ensemble, plan_ensemble
from affect_sensing.training.ensemble_calibration import learned_dimensions
from affect_sensing.training.fitting import fit_all
from affect_sensing.training.network import MEANS
from affect_sensing.training.recipe import Recipe
from affect_sensing.training.records import (
    ON_THE_CARD,
    recipe_for_card,
    score_left_out,
    score_test_speakers,
)
from affect_sensing.training.saving import staging, write_card
from affect_sensing.training.whisper_encoder import write_extractor


def train(run: Run, output: Path) -> Card:
    """Make the model. What an earlier run of the same recipe finished is not done again."""
    if reasons := run.recipe.reasons_not_live():
        raise AffectError(
            f"this recipe cannot run live: {'; '.join(reasons)}. "
            "To score it, use: affect-sensing study RECIPE.yaml CORPUS"
        )
    if len(run.recipe.corpora) == 1 and run.recipe.corpora[0].leave_out:
        raise AffectError("leave_out needs another corpus to train on")
    recipe, parts = run.recipe, read_parts(run)
    card = _first_card(recipe, parts)
    run.cache.mkdir(parents=True, exist_ok=True)
    with staging(output) as folder, tempfile.TemporaryDirectory(dir=run.cache) as scratch:
        write_extractor(run, folder)
        examples = Path(scratch) / "examples"
        identity = prepare_examples(run, Model(folder, write_card(card, folder)), parts, examples)

        final = plan_ensemble(run, examples, identity)
        used, offered = len(final.fits[0].inputs.columns), final.examples.values.shape[1]
        say(f"Using {used} of {offered} features")
        left_out = {
            part.title: plan_ensemble(run, examples, identity, without=index)
            for index, part in enumerate(parts)
            if part.entry.leave_out
        }
        fit_all([fit for each in (final, *left_out.values()) for fit in each.fits], run.workers)

        say("Calibrating")
        card = card.model_copy(update={"dimensions": learned_dimensions(final, left_out)})
        _write_model(final, card, folder)
        scores: dict[str, Any] = {}
        for index, part in enumerate(parts):
            scores |= score_test_speakers(run, part, folder)
            if part.title in left_out:
                other = shutil.copytree(folder, Path(scratch) / f"without-{index}")
                _write_model(left_out[part.title], card, other)
                scores |= score_left_out(run, part, other)
        return write_card(card.model_copy(update={"scores": scores}), folder)


def _first_card(recipe: Recipe, parts: Sequence[Part]) -> Card:
    return Card(
        format_version=FORMAT_VERSION,
        training_data=[part.speakers for part in parts],
        recipe=recipe_for_card(recipe),
        **recipe.model_dump(include=ON_THE_CARD),
    )


def _write_model(ensemble: Ensemble, card: Card, folder: Path) -> None:
    ensemble.export(folder)
    learned = {k: v for k, v in card.dimensions.items() if k in ensemble.learned(MEANS)}
    write_card(card.model_copy(update={"dimensions": learned}), folder)
