"""From a recipe to a model's folder."""

import shutil
from pathlib import Path
from typing import Any

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scoring import by_sex, card_scores, predict_clips
from affect_sensing.model.card import FORMAT_VERSION, Card
from affect_sensing.support.console import say
from affect_sensing.training.dataset import DatasetPart, Run, prepare_examples, read_parts
from affect_sensing.training.encoder import prepare_features
from affect_sensing.training.examples import MEANS
from affect_sensing.training.fitting.ensemble import Ensemble, learned_dimensions, plan_ensemble
from affect_sensing.training.fitting.epochs import fit_all
from affect_sensing.training.fitting.trainer import Trainer
from affect_sensing.training.recipe import CARD_FIELDS
from affect_sensing.training.saving import write_card


def train(run: Run, trainer: Trainer, folder: Path) -> Card:
    """Make the model in the empty ``folder``. What the cache holds of the work is not redone."""
    recipe = run.recipe
    if len(recipe.corpora) == 1 and recipe.corpora[0].leave_out:
        raise AffectError("leave_out needs another corpus to train on")
    parts = read_parts(run)
    with run.scratch() as scratch:
        identity = prepare_examples(run, prepare_features(run, folder), parts, scratch)
        final = plan_ensemble(run, trainer, scratch, identity)
        used, offered = len(final.fits[0].standardiser.columns), final.examples.values.shape[1]
        say(f"Using {used} of {offered} features")
        left_out = {
            part.title: plan_ensemble(run, trainer, scratch, identity, without=index)
            for index, part in enumerate(parts)
            if part.entry.leave_out
        }
        fit_all([fit for each in (final, *left_out.values()) for fit in each.fits], run.workers)

        say("Calibrating")
        card = Card(
            format_version=FORMAT_VERSION,
            dimensions=learned_dimensions(final, left_out),
            training_data=[part.speakers for part in parts],
            recipe=recipe.for_card(),
            **recipe.model_dump(include=CARD_FIELDS),
        )
        _write_model(final, card, folder)
        scores: dict[str, Any] = {}
        for index, part in enumerate(parts):
            scores |= part.test_scores(folder, run.workers)
            if part.title in left_out:
                other = shutil.copytree(folder, scratch / f"without-{index}")
                _write_model(left_out[part.title], card, other)
                scores |= _left_out_scores(run, part, other)
    return write_card(card.model_copy(update={"scores": scores}), folder)


def _write_model(ensemble: Ensemble, card: Card, folder: Path) -> None:
    ensemble.export(folder)
    learned = {k: v for k, v in card.dimensions.items() if k in ensemble.learned(MEANS)}
    write_card(card.model_copy(update={"dimensions": learned}), folder)


def _left_out_scores(run: Run, part: DatasetPart, model: Path) -> dict[str, Any]:
    """How the recipe does without this corpus. Only its test speakers are new to calibration."""
    predictions = predict_clips(model, part.corpus.clips, run.workers)
    groups = {
        "": predictions,
        ", test speakers": [
            p for p in predictions if p.clip.speaker in part.speakers.test_speakers
        ],
        **{f", {name}": group for name, group in by_sex(predictions).items()},
    }
    return {f"{part.title} left out{k}": card_scores(group) for k, group in groups.items() if group}
