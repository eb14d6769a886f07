"""Networks that are averaged, and what they say of speech that they have not learned from."""

from functools import cached_property
from pathlib import Path

import numpy as np

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.metrics import pearson
from affect_sensing.evaluation.scoring import longest_segment
from affect_sensing.model.card import Card
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.support.files import fingerprint
from affect_sensing.training.augmentation import DAMAGE
from affect_sensing.training.cache import CHECKPOINTS
from affect_sensing.training.calibration import Outcomes, series_of
from affect_sensing.training.dataset import Run
from affect_sensing.training.examples import (
    DAMAGES,
    DEV,
    MEANS,
    OUTPUTS,
    SPREADS,
    TRAIN,
    Examples,
    in_pieces,
)
from affect_sensing.training.fitting.epochs import NetworkFit
from affect_sensing.training.fitting.trainer import Trainer
from affect_sensing.training.saving import write_card
from affect_sensing.training.scale import MIN_CORRELATION, Scale


class Ensemble:
    """Networks that differ only in their seed, and whose outputs are averaged.

    Its ``fits`` are planned for the examples in ``folder``, less any corpus ``without``. What is
    unseen to it is that corpus, or else the dev speakers.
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
        self.scale: Scale | None = None
        name = fingerprint(trainer.identity(), identity, without)
        columns = (*trainer.target_columns(), *range(OUTPUTS)[DAMAGES])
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
        graph.write(self.standardiser, self.examples.values.shape[1], folder, self.scale)
        learned = {k: v for k, v in card.dimensions.items() if k in self.learned(MEANS)}
        write_card(card, folder, dimensions=learned)

    def unscaled(self, name: str) -> list[tuple[Floats, Floats]]:
        """For each unseen corpus whose labels it follows, its clean takes' estimates and labels."""
        examples, column = self.examples, DIMENSIONS.index(name)
        if not len(self._unseen) or name not in self.learned(MEANS):
            return []
        rows, owners = examples.rows(self._unseen)
        takes = np.split(np.arange(len(rows)), np.flatnonzero(np.diff(owners)) + 1)
        judged = np.array([own[longest_segment(examples.durations[rows[own]])] for own in takes])
        said, labels = self._outputs["value"][:, column], examples.targets[rows, column]
        judged = judged[(examples.copy[owners[judged]] == 0) & np.isfinite(labels[judged])]
        corpora = examples.corpus[owners[judged]]
        groups = (judged[corpora == corpus] for corpus in np.unique(corpora))
        tests = ((said[own], labels[own]) for own in groups)
        return [test for test in tests if pearson(*test) >= MIN_CORRELATION]

    def outcomes(self, origin: str) -> dict[tuple[str, bool], Outcomes]:
        """On what is unseen, by dimension and whether it is rated."""
        if not len(self._unseen):
            return {}
        examples, (rows, owners) = self.examples, self.examples.rows(self._unseen)
        values = self._outputs["value"]
        values = self.scale.apply(values) if self.scale else np.clip(values, -1, 1)
        outputs, found = self._outputs | {"value": values}, {}
        for name in self.learned(MEANS):
            column = DIMENSIONS.index(name)
            for rated in (True, False):
                chosen = examples.rated[owners, column] == rated
                series = {k: v[chosen] for k, v in series_of(outputs, column).items()}
                found[name, rated] = Outcomes.of(
                    series, examples, rows[chosen], column, rated=rated, origin=origin
                )
        return {key: outcomes for key, outcomes in found.items() if outcomes.speech.any()}

    @cached_property
    def _outputs(self) -> dict[str, Floats]:
        """Each argument of ``cues`` for each unseen row, with the values not yet scaled."""
        examples, takes, standardiser = self.examples, self._unseen, self.standardiser
        each = np.stack([fit.predict(fit.best_network(), examples, takes) for fit in self.fits])
        average, (rows, _) = each.mean(axis=0), examples.rows(takes)
        squares = (standardiser.apply(examples.values[piece]) ** 2 for piece in in_pieces(rows))
        return {
            "value": average[:, MEANS],
            "spread": np.clip(average[:, SPREADS], 0, 1),
            "disagreement": each[..., MEANS].std(axis=0),
            "novelty": np.concatenate([piece.mean(axis=1) for piece in squares]),
            "duration": examples.durations[rows],
            **dict(zip(DAMAGE, average[:, DAMAGES].T, strict=True)),
        }
