"""The papers' networks, and their ways to select, normalise and fit, as changes to the trainer."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.metrics import pearson
from affect_sensing.model.lstm import WHY_NOT_BIDIRECTIONAL
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.studies.recipe import StudyNetworkSettings, StudyRecipe
from affect_sensing.training.examples import MEANS, Examples, Indices
from affect_sensing.training.fitting.network import AffectNetwork, EstimatorGraph
from affect_sensing.training.fitting.selection import FeatureSearch
from affect_sensing.training.fitting.trainer import SequenceBatch, Step, Trainer
from affect_sensing.training.standardising import LIMIT

MOMENTUM = 0.9
# Torch lets a step grow to 50, at which one wrong sign saturates a cell for good.
RPROP_STEPS = (1e-6, 1.0)
# A smaller gain in merit may be rounding, and the floating search would go round in circles.
LEAST_GAIN = 1e-5


class StudyNetwork(AffectNetwork):
    """Its layers may also be plain recurrent, feed-forward or bidirectional."""

    settings: StudyNetworkSettings

    def new_layer(self, below: int, cells: int) -> nn.Module:
        if self.settings.kind == "feedforward":
            return nn.Linear(below, cells)
        kind = nn.LSTM if self.settings.kind == "lstm" else nn.RNN
        if not self.settings.bidirectional:
            return kind(below, cells, batch_first=True)
        return nn.ModuleList(kind(below, cells // 2, batch_first=True) for _ in range(2))

    def run_layer(self, layer: nn.Module, hidden: Tensor, present: Tensor) -> Tensor:
        if isinstance(layer, nn.Linear):
            return torch.tanh(layer(hidden))
        if not isinstance(layer, nn.ModuleList):
            return super().run_layer(layer, hidden, present)
        # Torch's own bidirectional layers would read the padding first, or need slow packing.
        sequences, steps = (torch.arange(size, device=present.device) for size in present.shape)
        lengths = present.sum(1, keepdim=True)
        mirror = sequences[:, None], torch.where(present, lengths - 1 - steps, steps)
        onward, backward = layer
        return torch.cat([onward(hidden)[0], backward(hidden[mirror])[0][mirror]], dim=-1)


class StudyGraph(EstimatorGraph):
    """Exports any ``StudyNetwork`` that can run live."""

    settings: StudyNetworkSettings

    def layer(self, name: str, below: str, first: int, cells: int) -> list[str]:
        if self.settings.bidirectional:
            raise AffectError(f"this network cannot be saved: {WHY_NOT_BIDIRECTIONAL}")
        if self.settings.kind == "lstm":
            return super().layer(name, below, first, cells)
        if self.settings.kind == "feedforward":
            # Its memory is never read, but every estimator has the same inputs and outputs.
            return [self.add("Tanh", self.linear(below, name))]
        return [self.add("Tanh", self.recurrent(name, below, self.slice("memory", first, cells)))]


class FloatingSearch(FeatureSearch):
    """Also drops features, while that gives the best subset yet of its size (Pudil et al. 1994)."""

    def __init__(self, values: Floats, target: Floats) -> None:
        super().__init__(values, target)
        self._records = np.zeros(values.shape[1] + 1)

    def step(self) -> None:
        super().step()
        while len(self.chosen) >= 3:
            feature, merit = self.best_change(-1)
            if merit < self._records[len(self.chosen) - 1] + LEAST_GAIN:
                break
            self.change(feature, merit, -1)

    def change(self, feature: int, merit: float, sign: int) -> None:
        super().change(feature, merit, sign)
        self._records[len(self.chosen)] = max(merit, self._records[len(self.chosen)])


class StudyTrainer(Trainer):
    """With none of a ``StudyRecipe``'s own options set, it does as ``Trainer`` does."""

    recipe: StudyRecipe
    network_class = StudyNetwork
    graph_class = StudyGraph

    def selected_for(self) -> Sequence[str]:
        return DIMENSIONS if self.recipe.select_for == "all" else super().selected_for()

    def select(self, values: Floats, target: Floats) -> list[int]:
        floating = self.recipe.selection == "floating"
        return (FloatingSearch if floating else FeatureSearch)(values, target).run()

    def centre_and_radius(self, values: Floats) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """``mvs`` gives mean 0 and variance 1, and ``nrm`` the range -1 to 1.

        ``m+n`` takes that range after standardising, which ends at ``LIMIT``.
        """
        mean, deviation = super().centre_and_radius(values)
        if self.recipe.normalisation.startswith("mvs"):
            return mean, deviation
        ends = np.array([values.min(axis=0), values.max(axis=0)], np.float64)
        if self.recipe.normalisation.startswith("m+n"):
            ends = np.clip(ends, mean - LIMIT * deviation, mean + LIMIT * deviation)
        return ends.mean(axis=0), np.ptp(ends, axis=0) / 2

    def optimiser(self, network: AffectNetwork) -> torch.optim.Optimizer:
        name, rate = self.recipe.fitting.optimiser, self.recipe.fitting.learning_rate
        if name == "rprop":
            return torch.optim.Rprop(network.parameters(), rate, step_sizes=RPROP_STEPS)
        if name == "bptt":
            return torch.optim.SGD(network.parameters(), rate, momentum=MOMENTUM)
        return super().optimiser(network)

    def steps(self, examples: Examples, takes: Indices, random: np.random.Generator) -> list[Step]:
        """Rprop takes one step an epoch, as the signs of a partial gradient are mostly noise."""
        settings = self.recipe.fitting
        if settings.optimiser != "rprop":
            return super().steps(examples, takes, random)
        size, counts = settings.clips_in_sequence, examples.last - examples.first + 1
        sequences = np.split(random.permutation(takes), range(size, len(takes), size))
        sequences.sort(key=lambda each: sum(counts[each].tolist()))  # Like lengths share a batch.
        step = []
        for first in range(0, len(sequences), settings.batch_size):
            batch = SequenceBatch.of(examples, sequences[first : first + settings.batch_size])
            weights = self.segment_weights(examples.durations[batch.rows])
            step.append((batch, weights * examples.weight[batch.takes]))
        return [step]

    def segment_weights(self, durations: Floats) -> Floats:
        """In the papers' loss, a short segment counts as much as a long one."""
        squared = self.recipe.fitting.loss == "squared"
        return np.ones_like(durations) if squared else super().segment_weights(durations)

    def dev_loss(self, outputs: Floats, targets: Floats, weights: Floats) -> float:
        if self.recipe.fitting.stop_on == "loss":
            return super().dev_loss(outputs, targets, weights)
        pairs = zip(outputs.T[MEANS], targets.T[MEANS], strict=True)
        each = [pearson(said, labels) for said, labels in pairs if np.isfinite(labels).any()]
        return 1 - float(np.nansum(each)) / max(len(each), 1)

    def loss(self, predicted: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """The papers' is a segment's squared errors summed, as a weighted mean over segments."""
        if self.recipe.fitting.loss == "ccc":
            return super().loss(predicted, targets, weights)
        errors = torch.isfinite(targets) * (predicted - torch.nan_to_num(targets)) ** 2
        return weights @ errors.sum(1) / weights.sum()
