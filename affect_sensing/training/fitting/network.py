"""The network, as it is trained."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from affect_sensing.stream import DIMENSIONS
from affect_sensing.training.examples import DISTURBANCE, MEANS, OUTPUTS, SPREADS
from affect_sensing.training.recipe import NetworkSettings

SPREAD_UNITS = 32
# Means vary by about a third, and a small network learns faster from inputs that vary by one.
SPREAD_INPUT_GAIN = 3.0


class AffectNetwork(nn.Module):
    """Predicts the paper's ten targets, and how disturbed the audio is, which confidence uses."""

    def __init__(self, inputs: int, settings: NetworkSettings) -> None:
        super().__init__()
        self.settings = settings
        self.dropout = nn.Dropout(settings.dropout)
        self.projection = nn.Linear(inputs, settings.projection) if settings.projection else None
        sizes = [settings.projection or inputs, *settings.cells]
        self.layers = nn.ModuleList(map(self.new_layer, sizes, settings.cells))
        self.output = nn.Linear(sizes[-1], OUTPUTS)
        self.shortcut = nn.Linear(sizes[0], OUTPUTS, bias=False) if settings.shortcut else None
        self.spread = None
        if settings.spread_from_means:
            count = len(DIMENSIONS)
            self.spread = nn.Sequential(
                nn.Linear(count, SPREAD_UNITS), nn.GELU(), nn.Linear(SPREAD_UNITS, count)
            )

    def forward(self, inputs: Tensor, present: Tensor) -> Tensor:
        """From segments by standardised features to segments by ``OUTPUTS``.

        ``present`` is sequences by steps, and true where a segment goes, in reading order.
        """
        if self.projection is not None:
            projected = self.projection(inputs)
            normal = functional.layer_norm(projected, projected.shape[1:])
            inputs = self.dropout(functional.gelu(normal))
        hidden = inputs.new_zeros(*present.shape, inputs.shape[1]).index_put((present,), inputs)
        for layer in self.layers:
            hidden = self.dropout(self.run_layer(layer, hidden, present))
        outputs: Tensor = self.output(hidden[present])
        if self.shortcut is not None:
            outputs = outputs + self.shortcut(inputs)
        means, spreads = outputs[:, MEANS], outputs[:, SPREADS]
        if bound := self.settings.bound:
            means = bound * torch.tanh(means / bound)
        if self.spread is not None:
            # Detached, so that the noisy spreads cannot pull at the means.
            spreads = self.spread(SPREAD_INPUT_GAIN * means.detach())
        return torch.cat([means, spreads, outputs[:, DISTURBANCE:]], dim=1)

    def new_layer(self, below: int, cells: int) -> nn.Module:
        return nn.LSTM(below, cells, batch_first=True)

    def run_layer(self, layer: nn.Module, hidden: Tensor, present: Tensor) -> Tensor:
        """Both ``hidden`` and the result are sequences by steps by units."""
        result: Tensor = layer(hidden)[0]
        return result
