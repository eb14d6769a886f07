"""Networks that differ only in their seed, and whose outputs are averaged."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.files import fingerprint
from affect_sensing.training.dataset import Run
from affect_sensing.training.examples import DEV, TRAIN, Examples, Indices
from affect_sensing.training.export import export
from affect_sensing.training.fitting import Fit
from affect_sensing.training.inputs import choose_inputs
from affect_sensing.training.network import DISTURBANCE, target_columns

# Raise this when a change to fitting makes old checkpoints unfit to resume from.
CHECKPOINT_VERSION = 3
INPUT_CHOICES = {"targets", "normalisation", "selection", "select_for", "corpus_directions"}


@dataclass(frozen=True)
class Ensemble:
    examples: Examples
    fits: Sequence[Fit]
    unseen: Indices
    """The takes to calibrate on: the corpus that was left out, or else the dev speakers'."""

    def learned(self, part: slice) -> list[str]:
        """The dimensions for which the training takes have this part of the targets."""
        rows, _ = self.examples.rows(self.fits[0].train)
        known = np.isfinite(self.fits[0].targets(self.examples, rows)[:, part])
        return [name for name, column in zip(DIMENSIONS, known.T, strict=True) if column.any()]

    def rated(self) -> list[str]:
        rated = self.examples.rated[self.fits[0].train]
        return [name for name, column in zip(DIMENSIONS, rated.T, strict=True) if column.any()]

    def export(self, folder: Path) -> None:
        networks = [fit.best_network() for fit in self.fits]
        export(networks, self.fits[0].inputs, self.examples.values.shape[1], folder)


def plan_ensemble(run: Run, folder: Path, identity: str, without: int | None = None) -> Ensemble:
    """Plan the fits for the examples in ``folder``, with one corpus left out if asked."""
    recipe, examples = run.recipe, Examples.open(folder)
    kept = examples.corpus != (-1 if without is None else without)
    train, dev = (np.flatnonzero(kept & (examples.split == split)) for split in (TRAIN, DEV))
    if not len(train) or not len(dev):
        where = "" if without is None else f" outside {recipe.corpora[without].path}"
        role = "dev" if len(train) else "training"
        raise AffectError(f"no speech was found for any {role} speaker{where}")
    labels = examples.targets[examples.rows(train)[0]]
    if not np.isfinite(labels[:, target_columns(recipe.targets)]).any():
        raise AffectError(
            f"no training clip is labelled for {', '.join(recipe.targets.dimensions)}"
        )
    inputs = choose_inputs(examples, train, recipe)
    choices = recipe.model_dump(include=INPUT_CHOICES | {"network", "fitting"})
    name = fingerprint(CHECKPOINT_VERSION, identity, choices, without)
    fits = [
        Fit(
            examples=folder,
            train=train,
            dev=dev,
            inputs=inputs,
            network=recipe.network,
            settings=recipe.fitting,
            seed=seed,
            checkpoint=run.cache / "checkpoints" / f"{name}-{seed}.safetensors",
            columns=(*target_columns(recipe.targets), DISTURBANCE),
        )
        for seed in range(recipe.seed, recipe.seed + recipe.fitting.networks)
    ]
    return Ensemble(examples, fits, dev if without is None else np.flatnonzero(~kept))
