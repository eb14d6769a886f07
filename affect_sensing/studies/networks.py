"""The papers' other networks: plain recurrent, feed-forward and bidirectional."""

import torch
from torch import Tensor, nn

from affect_sensing.errors import AffectError
from affect_sensing.model.lstm import WHY_NOT_BIDIRECTIONAL
from affect_sensing.studies.recipe import StudyNetworkSettings
from affect_sensing.training.fitting.export import EstimatorGraph
from affect_sensing.training.fitting.network import AffectNetwork


class StudyNetwork(AffectNetwork):
    """Its layers are of the settings' ``kind``."""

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
    """Exports those of them that can run live."""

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
