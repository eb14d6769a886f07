"""From a recipe to a model's folder: its networks are fitted, calibrated and scored."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scoring import by_sex, card_scores, predict_clips
from affect_sensing.model.card import FORMAT_VERSION, Card, LearnedDimension
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.console import say
from affect_sensing.support.files import fingerprint
from affect_sensing.training.cache import CHECKPOINTS
from affect_sensing.training.calibration import UNCHECKED_CEILING, Outcomes, calibrate, series_of
from affect_sensing.training.dataset import DatasetPart, Run, prepare_examples, read_parts
from affect_sensing.training.encoder import prepare_features
from affect_sensing.training.examples import (
    DEV,
    DISTURBANCE,
    MEANS,
    SPREADS,
    TRAIN,
    Examples,
    in_pieces,
)
from affect_sensing.training.fitting.epochs import NetworkFit, fit_all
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
        final = Ensemble(run, trainer, scratch, identity)
        used, offered = len(final.standardiser.columns), final.examples.values.shape[1]
        say(f"Using {used} of {offered} features")
        left_out = {
            part.title: Ensemble(run, trainer, scratch, identity, without=index)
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
        final.write_model(card, folder)
        scores: dict[str, Any] = {}
        for index, part in enumerate(parts):
            scores |= part.test_scores(folder, run.workers)
            if part.title in left_out:
                other = shutil.copytree(folder, scratch / f"without-{index}")
                left_out[part.title].write_model(card, other)
                scores |= _left_out_scores(run, part, other)
    return write_card(card, folder, scores=scores)


def _left_out_scores(run: Run, part: DatasetPart, model: Path) -> dict[str, Any]:
    """How the recipe does without this corpus. Only its test speakers are new to calibration."""
    predictions = predict_clips(model, part.corpus.clips, run.workers)
    tested = [p for p in predictions if p.clip.speaker in part.speakers.test_speakers]
    groups = {"": predictions, ", test speakers": tested}
    groups |= {f", {name}": group for name, group in by_sex(predictions).items()}
    return {f"{part.title} left out{k}": card_scores(group) for k, group in groups.items() if group}


class Ensemble:
    """Networks that differ only in their seed, and whose outputs are averaged.

    Its ``fits`` are planned for the examples in ``folder``, less any corpus ``without``.
    """

    def __init__(
        self, run: Run, trainer: Trainer, folder: Path, identity: str, without: int | None = None
    ) -> None:
        recipe, examples = run.recipe, Examples.open(folder)
        kept = examples.corpus != (-1 if without is None else without)
        train, dev = (np.flatnonzero(kept & (examples.split == split)) for split in (TRAIN, DEV))
        if not len(train) or not len(dev):
            where = "" if without is None else f" outside {recipe.corpora[without].path}"
            role = "dev" if len(train) else "training"
            raise AffectError(f"no speech was found for any {role} speaker{where}")
        rows, _ = examples.rows(train)
        if not np.isfinite(examples.targets[rows][:, trainer.target_columns()]).any():
            names = ", ".join(recipe.targets.dimensions)
            raise AffectError(f"no training clip is labelled for {names}")
        self.examples, self.train, self._trainer = examples, train, trainer
        self._unseen = dev if without is None else np.flatnonzero(~kept)
        self.standardiser = trainer.choose_inputs(examples, train)
        name = fingerprint(trainer.identity(), identity, without)
        columns = (*trainer.target_columns(), DISTURBANCE)
        self.fits: list[NetworkFit] = []
        for seed in range(recipe.seed, recipe.seed + recipe.fitting.networks):
            path = run.cache / CHECKPOINTS / f"{name}-{seed}.safetensors"
            fit = NetworkFit(folder, train, dev, self.standardiser, trainer, seed, path, columns)
            self.fits.append(fit)

    def learned(self, part: slice) -> list[str]:
        """The dimensions for which the training takes have ``MEANS``, or ``SPREADS``."""
        rows, _ = self.examples.rows(self.train)
        known = np.isfinite(self.fits[0].targets(self.examples, rows)[:, part])
        return [name for name, column in zip(DIMENSIONS, known.T, strict=True) if column.any()]

    def write_model(self, card: Card, folder: Path) -> None:
        """Write each network's best epoch, and the card less any dimension that they lack."""
        graph = self._trainer.graph_class([fit.best_network() for fit in self.fits])
        graph.write(self.standardiser, self.examples.values.shape[1], folder)
        learned = {k: v for k, v in card.dimensions.items() if k in self.learned(MEANS)}
        write_card(card, folder, dimensions=learned)

    def outcomes(self, origin: str) -> dict[tuple[str, bool], Outcomes]:
        """On the left-out corpus or else the dev speakers, by dimension and whether it is rated."""
        examples, takes, standardiser = self.examples, self._unseen, self.standardiser
        if not len(takes):
            return {}
        each = np.stack([fit.predict(fit.best_network(), examples, takes) for fit in self.fits])
        average, (rows, owners) = each.mean(axis=0), examples.rows(takes)
        squares = (standardiser.apply(examples.values[piece]) ** 2 for piece in in_pieces(rows))
        outputs = {
            "value": np.clip(average[:, MEANS], -1, 1),
            "spread": np.clip(average[:, SPREADS], 0, 1),
            "disagreement": each[..., MEANS].std(axis=0),
            "disturbance": np.clip(average[:, DISTURBANCE], 0, 1),
            "novelty": np.concatenate([piece.mean(axis=1) for piece in squares]),
            "duration": examples.durations[rows],
        }
        found = {}
        for name in self.learned(MEANS):
            column = DIMENSIONS.index(name)
            series, labels = series_of(outputs, column), examples.targets[rows, column]
            for rated in (True, False):
                own = np.where(examples.rated[owners, column] == rated, labels, np.nan)
                found[name, rated] = Outcomes.of(series, own, rated=rated, origin=origin)
        return {key: outcomes for key, outcomes in found.items() if len(outcomes.hits)}


def learned_dimensions(
    final: Ensemble, left_out: Mapping[str, Ensemble]
) -> dict[str, LearnedDimension]:
    """The card's dimensions, each calibrated on the hardest test that there is for it.

    Listeners' ratings come before derived labels, and left-out corpora before dev speakers.
    """
    on_dev = [final.outcomes("dev speakers")]
    on_left_out = [ensemble.outcomes(f"{title} left out") for title, ensemble in left_out.items()]
    # Nobody can check a derived dimension, so it may be no surer than the weakest rated one.
    checked = [each for found in on_left_out or on_dev for each in found.values() if each.rated]
    ceiling = min((float(each.hits.mean()) for each in checked), default=UNCHECKED_CEILING)
    rated, spreads = final.examples.rated[final.train], final.learned(SPREADS)
    dimensions = {}
    for name in final.learned(MEANS):
        candidates = (
            [found[name, by_listeners] for found in places if (name, by_listeners) in found]
            for by_listeners in (True, False)
            for places in (on_left_out, on_dev)
        )
        tests = next(filter(None, candidates), [])
        own_ceiling = 1.0 if any(outcomes.rated for outcomes in tests) else ceiling
        dimensions[name] = LearnedDimension(
            derived=not rated[:, DIMENSIONS.index(name)].any(),
            has_spread=name in spreads,
            calibration=calibrate(tests, has_spread=name in spreads, ceiling=own_ceiling),
        )
    return dimensions
