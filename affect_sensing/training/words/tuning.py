"""Fine-tunes a text encoder under a linear head."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from affect_sensing.errors import AffectError
from affect_sensing.stream import Floats
from affect_sensing.support.console import progress, say
from affect_sensing.support.files import replacing
from affect_sensing.training.cache import OWNER_ONLY
from affect_sensing.training.fitting.epochs import part_of
from affect_sensing.training.ridge import fit_ridge
from affect_sensing.training.words.encoder import TextEncoder
from affect_sensing.training.words.sources import Line

WINDOW = 64
STEPS_BETWEEN_CHECKPOINTS = 100
BATCHES_FOR_RIDGE = 30
WARM_UP_SHARE = 0.05


class Batch(NamedTuple):
    """Texts by tokens, and each text's target."""

    tokens: Tensor
    targets: Tensor


class Head(NamedTuple):
    """A linear function of a text's mean state."""

    weights: Floats
    offset: float


def make_batches(encoder: TextEncoder, lines: Sequence[Line], size: int, seed: int) -> list[Batch]:
    """In a random order. A batch's texts have the same length, so no work goes into padding."""
    random, by_length = Random(seed), defaultdict(list)
    for line in random.sample(lines, len(lines)):
        tokens = encoder.tokenizer.encode(line.text).ids
        tokens[WINDOW - 1 : -1] = []
        by_length[len(tokens)].append((tokens, line.valence))
    batches = [
        Batch(*map(torch.tensor, zip(*alike[first : first + size], strict=True)))
        for alike in by_length.values()
        for first in range(0, len(alike), size)
    ]
    return random.sample(batches, len(batches))


class _Tuned(nn.Module):
    """What training changes: the encoder's upper layers, and a head on standardised states."""

    mean: Tensor
    scale: Tensor

    def __init__(self, encoder: TextEncoder) -> None:
        super().__init__()
        width, layers = encoder.network.config.hidden_size, encoder.network.encoder.layer
        self.states, self.head = encoder.states, nn.Linear(width, 1)
        self.layers = nn.ModuleList(x for x in layers if next(x.parameters()).requires_grad)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def forward(self, tokens: Tensor) -> Tensor:
        values: Tensor = self.head((self.states(tokens) - self.mean) * self.scale)
        return values[:, 0]

    @torch.no_grad()
    def start_from_ridge(self, batches: Sequence[Batch]) -> None:
        """The errors of a random head would undo what the encoder had learned."""
        states = torch.cat([self.states(batch.tokens) for batch in batches])
        targets = torch.cat([batch.targets for batch in batches])[:, None].numpy()
        self.mean, self.scale = states.mean(0), 1 / states.std(0).clamp_min(1e-6)
        standard = ((states - self.mean) * self.scale).numpy()
        solution = fit_ridge([(standard, targets, np.ones(len(targets), np.float32))])
        for parameter, values in zip(self.head.parameters(), solution, strict=True):
            parameter.copy_(torch.from_numpy(values))

    @torch.no_grad()
    def plain_head(self) -> Head:
        weights = self.head.weight[0] * self.scale
        return Head(weights.numpy(), float(self.head.bias[0] - weights @ self.mean))


def fine_tune(
    encoder: TextEncoder, batches: Sequence[Batch], rate: float, checkpoint: Path
) -> Head:
    """Change the encoder in place, going on from the checkpoint if there is one."""
    tuned = _Tuned(encoder)
    named = dict(tuned.named_parameters())
    optimiser = torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0, fused=True)
    if checkpoint.exists():
        saved = load_file(checkpoint)
        tuned.load_state_dict(part_of(saved, "network"))
        states = (part_of(saved, f"optimiser.{name}") for name in named)
        optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(enumerate(states))})
        done = int(saved["optimiser.head.bias.step"])
    else:
        tuned.start_from_ridge(batches[:BATCHES_FOR_RIDGE])
        done = 0

    steps, size = len(batches), max(len(batch.targets) for batch in batches)
    say(f"Fine-tuning: {done:,} of {steps:,} steps in {checkpoint.parent}")
    for step in progress(range(done, steps), "Fine-tuning", steps - done):
        share = (step + 0.5) / steps
        optimiser.param_groups[0]["lr"] = rate * min(share / WARM_UP_SHARE, 1 - share)
        loss = ((tuned(batches[step].tokens) - batches[step].targets) ** 2).sum() / size
        if not torch.isfinite(loss):
            raise AffectError("fine-tuning diverged. Lower fitting.learning_rate")
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(named.values(), 1.0)
        optimiser.step()
        if (step + 1) % STEPS_BETWEEN_CHECKPOINTS == 0 or step + 1 == steps:
            parts = {f"optimiser.{name}": optimiser.state[each] for name, each in named.items()}
            parts["network"] = tuned.state_dict()
            tensors = {f"{name}.{k}": v for name in parts for k, v in parts[name].items()}
            with replacing(checkpoint, OWNER_ONLY) as scratch:
                scratch.write_bytes(save(tensors))
    return tuned.plain_head()
