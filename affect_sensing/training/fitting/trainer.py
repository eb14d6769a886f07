"""The method by which a recipe's networks are made: inputs, shape, steps and loss."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from affect_sensing.errors import AffectError
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.support.files import fingerprint
from affect_sensing.training.examples import (
    DAMAGES,
    MEANS,
    NOT_SPEECH,
    SPREADS,
    Examples,
    Indices,
    Mask,
    in_pieces,
)
from affect_sensing.training.fitting.network import AffectNetwork, EstimatorGraph
from affect_sensing.training.fitting.selection import FeatureSearch
from affect_sensing.training.recipe import Recipe
from affect_sensing.training.ridge import fit_ridge
from affect_sensing.training.standardising import Standardiser

# Raise this when a change to fitting makes old checkpoints unfit to resume from.
CHECKPOINT_VERSION = 6
# Statistics come from at most this many takes, which bounds the memory for any size of corpus.
SAMPLE_TAKES = 20_000
SPREAD_WEIGHT = 0.15
DAMAGE_WEIGHT = 0.5
MIN_VARIANCE = 1e-3


@dataclass(frozen=True)
class SequenceBatch:
    """Sequences padded to one length. ``rows`` and ``takes`` list only the real segments."""

    present: Mask
    """Sequences by steps. True where there is a segment."""
    rows: Indices
    takes: Indices

    @classmethod
    def of(cls, examples: Examples, sequences: Sequence[Indices]) -> "SequenceBatch":
        """Each sequence is the takes that are heard one after the other."""
        joined = np.concatenate(sequences)
        counts = examples.last[joined] - examples.first[joined] + 1
        lengths = np.add.reduceat(counts, np.cumsum([0, *map(len, sequences[:-1])]))
        return cls(np.arange(lengths.max()) < lengths[:, None], *examples.rows(joined))


Step = list[tuple[SequenceBatch, Floats]]
"""The batches whose gradients one step follows, each with the weights of its segments."""


class Trainer:
    """LSTMs on standardised features, fitted for CCC by AdamW. A subclass may change any part."""

    network_class = AffectNetwork
    graph_class = EstimatorGraph

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe

    def identity(self) -> str:
        """Changes with any setting that changes what one network learns from given examples."""
        unused = dict.fromkeys(
            ("name", "description", "licence", "seed", "corpora", "rescale"), True
        )
        settings = self.recipe.model_dump(exclude={**unused, "fitting": {"networks"}})
        return fingerprint(CHECKPOINT_VERSION, settings)

    def target_columns(self) -> tuple[int, ...]:
        """The outputs that stand for the recipe's targets."""
        targets = self.recipe.targets
        means = [column for column, name in enumerate(DIMENSIONS) if name in targets.dimensions]
        return (*means, *(SPREADS.start + column for column in means if targets.spread))

    def choose_inputs(self, examples: Examples, takes: Indices) -> Standardiser:
        """Select and standardise the features, from a weighted sample of these takes."""
        random = np.random.default_rng(0)
        weights = examples.weight[takes].astype(np.float64)
        sample = np.sort(random.choice(takes, SAMPLE_TAKES, p=weights / weights.sum()))
        rows = random.integers(examples.first[sample], examples.last[sample] + 1)
        # A label that describes a whole clip is best judged on its last, fullest segment.
        last, targets = examples.last[sample], examples.targets
        alike = np.isclose(targets[rows], targets[last], equal_nan=True).all(axis=1)
        found = self.fit_standardiser(examples, rows, np.where(alike, last, rows))
        standard = (examples.values[rows][:, found.columns] - found.mean) * found.scale
        # With no direction left over, there would be nothing to learn from.
        count = min(self.recipe.corpus_directions, len(found.columns) - 1)
        return replace(found, nuisances=_between_corpora(examples, sample, standard)[:count])

    def fit_standardiser(self, examples: Examples, rows: Indices, judged: Indices) -> Standardiser:
        """Take statistics from ``rows``, and select for each dimension by the rows ``judged``."""
        values = examples.values[rows]
        columns = np.flatnonzero(np.ptp(values, axis=0) > 0)
        if self.recipe.selection != "none":
            chosen: set[int] = set()
            for name in self.selected_for():
                target = examples.targets[judged, DIMENSIONS.index(name)]
                if (known := np.isfinite(target)).any():
                    chosen.update(self.select(examples.values[judged[known]], target[known]))
            columns = np.intersect1d(columns, sorted(chosen)).astype(np.int64)
        if not len(columns):
            raise AffectError("nothing can be learned: the labels or the features never vary")
        mean, scale = self.mean_and_scale(values[:, columns])
        return Standardiser(columns, mean, scale, np.zeros((0, len(columns)), np.float32))

    def selected_for(self) -> Sequence[str]:
        return self.recipe.targets.dimensions

    def select(self, values: Floats, target: Floats) -> list[int]:
        return FeatureSearch(values, target).run()

    def mean_and_scale(self, values: Floats) -> tuple[Floats, Floats]:
        """What to subtract from each column, and then multiply it by. A constant one becomes 0."""
        centre, radius = self.centre_and_radius(values)
        radius = np.where(np.ptp(values, axis=0) > 0, radius, np.inf)
        return centre.astype(np.float32), (1 / radius).astype(np.float32)

    def centre_and_radius(self, values: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        return values.mean(axis=0, dtype=np.float64), values.std(axis=0, dtype=np.float64)

    def linear_answer(
        self, examples: Examples, takes: Indices, standardiser: Standardiser
    ) -> tuple[Floats, Floats]:
        """A ridge regression of the means, stretched until it varies as much as they do."""

        def pieces() -> Iterator[tuple[Floats, Floats, Floats]]:
            for rows in in_pieces(examples.rows(takes)[0]):
                weights = self.segment_weights(examples.durations[rows])
                weights = weights * examples.weight[examples.takes[rows]]
                values = standardiser.apply(examples.values[rows])
                yield values, examples.targets[rows, MEANS], weights

        return fit_ridge(pieces(), self.recipe.network.ridge, stretch=True)

    def optimiser(self, network: AffectNetwork) -> torch.optim.Optimizer:
        rate, decay = self.recipe.fitting.learning_rate, self.recipe.fitting.weight_decay
        return torch.optim.AdamW(network.parameters(), rate, weight_decay=decay)

    def steps(self, examples: Examples, takes: Indices, random: np.random.Generator) -> list[Step]:
        """One epoch of takes, drawn by weight. A sequence starts with a clear memory and keeps it.

        Its takes are drawn apart, so mood and speaker change without warning.
        """
        settings, weights = self.recipe.fitting, examples.weight[takes].astype(np.float64)
        clips = max(1, int(np.count_nonzero(examples.copy[takes] == 0)))
        count = math.ceil(clips / (settings.batch_size * settings.clips_in_sequence))
        # Drawn all at once, as each draw reads every weight.
        shape = count, settings.batch_size, settings.clips_in_sequence
        drawn = random.choice(takes, shape, p=weights / weights.sum())
        batches = (SequenceBatch.of(examples, list(sequences)) for sequences in drawn)
        return [[(b, self.segment_weights(examples.durations[b.rows]))] for b in batches]

    def segment_weights(self, durations: Floats) -> Floats:
        """A short segment holds less of what the listeners heard, so it counts for less."""
        return np.sqrt(durations)

    def dev_loss(self, outputs: Floats, targets: Floats, weights: Floats) -> float:
        """What decides when to stop. The arguments are as for ``loss``."""
        return float(self.loss(*map(torch.from_numpy, (outputs, targets, weights))))

    def loss(self, predicted: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """For segments by ``OUTPUTS``, a sum over the targets where they are not NaN.

        Means are judged by one minus their CCC, as squared error would pull them towards the
        middle. Spreads are judged by squared error, as a share of their variance, and damage by
        cross-entropy.
        """
        shares = torch.isfinite(targets) * weights[:, None]
        shares = shares / shares.sum(0).clamp_min(1e-9)
        targets = torch.nan_to_num(targets)
        predicted_offsets = predicted - (shares * predicted).sum(0)
        target_offsets = targets - (shares * targets).sum(0)
        error = (shares * (predicted - targets) ** 2).sum(0)
        covariance = (shares * predicted_offsets * target_offsets).sum(0)
        variance = (shares * target_offsets**2).sum(0)
        # A target that never varies has a CCC of 0 whatever is said, so only its error can teach.
        varies = variance > MIN_VARIANCE
        discord = torch.where(varies, error / (error + 2 * covariance + 1e-6), error)
        unexplained = torch.where(varies, error / variance.clamp_min(MIN_VARIANCE), error)
        heard = torch.logit(predicted[:, DAMAGES], eps=1e-6)
        surprise = functional.binary_cross_entropy_with_logits(
            heard, targets[:, DAMAGES], shares[:, DAMAGES], reduction="sum"
        )
        spread_loss = SPREAD_WEIGHT * unexplained[SPREADS].sum()
        return discord[MEANS].sum() + spread_loss + DAMAGE_WEIGHT * surprise


def _between_corpora(examples: Examples, takes: Indices, standard: Floats) -> Floats:
    """The directions in which corpora differ most: their rooms, microphones and languages.

    Only neutral speech is compared, as each corpus has its own mix of emotions.
    """
    is_speech = examples.targets[examples.last[takes], NOT_SPEECH] != 1
    compared = examples.neutral[takes] & is_speech
    corpora, neutral = examples.corpus[takes[compared]], standard[compared]
    centres = [neutral[corpora == corpus].mean(axis=0) for corpus in np.unique(corpora)]
    if len(centres) < 2:
        return standard[:0]
    directions = np.linalg.svd(centres - np.mean(centres, axis=0), full_matrices=False)[2]
    return np.asarray(directions[: len(centres) - 1], np.float32)
