"""Fits networks an epoch at a time. Each epoch starts from a checkpoint and ends in one."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.metrics import pearson
from affect_sensing.stream import Floats
from affect_sensing.support.console import say
from affect_sensing.support.files import replacing
from affect_sensing.support.workers import Workers
from affect_sensing.training.device import fitting_device
from affect_sensing.training.examples import Examples, Indices
from affect_sensing.training.inputs import Inputs
from affect_sensing.training.loss import squared_loss, training_loss
from affect_sensing.training.network import MEANS, OUTPUTS, Network
from affect_sensing.training.recipe import FittingSettings, NetworkSettings
from affect_sensing.training.sequences import (
    Batch,
    covering_batches,
    scoring_batches,
    training_batches,
)

MOMENTUM = 0.9
# Torch lets a step grow to 50, at which one wrong sign saturates a cell for good.
RPROP_STEPS = (1e-6, 1.0)


@dataclass(frozen=True)
class Standing:
    epoch: int = 0
    best_epoch: int = 0
    best_loss: float = math.inf


@dataclass(frozen=True)
class Fit:
    """One network to fit."""

    examples: Path
    train: Indices
    dev: Indices
    inputs: Inputs
    network: NetworkSettings
    settings: FittingSettings
    seed: int
    checkpoint: Path
    columns: tuple[int, ...] = tuple(range(OUTPUTS))
    """The outputs to learn."""

    def targets(self, examples: Examples, rows: Indices) -> Floats:
        targets = np.full((len(rows), OUTPUTS), np.nan, np.float32)
        targets[:, self.columns] = examples.targets[rows][:, self.columns]
        return targets

    def standing(self) -> Standing:
        if not self.checkpoint.exists():
            return Standing()
        with safe_open(self.checkpoint, "pt") as file:
            return Standing(**json.loads(file.metadata()["standing"]))

    def is_done(self) -> bool:
        standing = self.standing()
        stale = standing.epoch - standing.best_epoch
        return standing.epoch >= self.settings.max_epochs or stale >= self.settings.patience

    def best_network(self) -> Network:
        network = Network(len(self.inputs.columns), self.network)
        network.load_state_dict(_part(load_file(self.checkpoint), "best"))
        return network.eval()


def fit_all(fits: Sequence[Fit], workers: Workers) -> None:
    """Go on from the checkpoints until every network has stopped improving."""
    while unfinished := [fit for fit in fits if not fit.is_done()]:
        standings = list(workers.map(run_epoch, unfinished))
        loss = np.mean([fit.standing().best_loss for fit in fits])
        say(
            f"Epoch {min(standing.epoch for standing in standings)}: "
            f"{len(unfinished)} of {len(fits)} networks learning, best dev loss {loss:.3f}"
        )


def predict(network: Network, inputs: Inputs, examples: Examples, takes: Indices) -> Floats:
    """The outputs for every segment of these takes, each take from a clear memory."""
    with torch.no_grad():
        outputs = [_run(network, inputs, examples, b) for b in scoring_batches(examples, takes)]
    return torch.cat(outputs).cpu().numpy()


def predict_on_device(fit: Fit, examples: Examples, takes: Indices) -> Floats:
    with fitting_device() as device:
        return predict(fit.best_network().to(device), fit.inputs, examples, takes)


def _run(
    network: Network, inputs: Inputs, examples: Examples, batch: Batch, noise: float = 0.0
) -> Tensor:
    device = network.output.weight.device
    values = torch.from_numpy(inputs.apply(examples.values[batch.rows])).to(device)
    if noise:
        values = values + noise * torch.randn_like(values)
    outputs: Tensor = network(values, torch.from_numpy(batch.present).to(device))
    return outputs


def run_epoch(fit: Fit) -> Standing:
    """Take a network one epoch on from its checkpoint."""
    with fitting_device() as device:
        return _run_epoch(fit, device)


def _run_epoch(fit: Fit, device: torch.device) -> Standing:
    examples, settings, standing = Examples.open(fit.examples), fit.settings, fit.standing()
    torch.set_flush_denormal(True)  # Fading weights would otherwise slow every step.
    random = np.random.default_rng([fit.seed, standing.epoch])
    torch.manual_seed(int(random.integers(2**31)))
    network, average = (Network(len(fit.inputs.columns), fit.network).to(device) for _ in range(2))
    optimiser = _optimiser(network, settings)
    saved = load_file(fit.checkpoint) if standing.epoch else {}
    if saved:
        network.load_state_dict(_part(saved, "latest"))
        states = (_part(saved, f"optimiser.{name}") for name, _ in network.named_parameters())
        optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(enumerate(states))})
    average.load_state_dict(_part(saved, "average") or network.state_dict())

    steps = _steps(examples, fit, random)
    for step, batches in enumerate(steps, start=standing.epoch * len(steps) + 1):
        optimiser.zero_grad()
        total = sum(float(weights.sum()) for _, weights in batches)
        for batch, weights in batches:
            outputs = _run(network, fit.inputs, examples, batch, settings.input_noise)
            share = float(weights.sum()) / total
            (share * _loss(outputs, fit, examples, batch.rows, weights)).backward()  # type: ignore[no-untyped-call]
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        span = min(step, max(1, settings.averaged_epochs * len(steps)))
        for kept, latest in zip(average.parameters(), network.parameters(), strict=True):
            kept.data.lerp_(latest.data, 1 / span)

    loss = _dev_loss(average.eval(), fit, examples)
    if not math.isfinite(loss):
        raise AffectError("training diverged. Lower fitting.learning_rate")
    epoch, improved = standing.epoch + 1, loss < standing.best_loss
    best = (epoch, loss) if improved else (standing.best_epoch, standing.best_loss)
    standing = Standing(epoch, *best)
    parts = {
        "latest": network.state_dict(),
        "average": average.state_dict(),
        "best": average.state_dict() if improved else _part(saved, "best"),
        **{f"optimiser.{name}": optimiser.state[p] for name, p in network.named_parameters()},
    }
    tensors = {
        f"{part}.{k}": v.cpu().clone() for part, state in parts.items() for k, v in state.items()
    }
    with replacing(fit.checkpoint) as scratch:
        save_file(tensors, scratch, {"standing": json.dumps(asdict(standing))})
    return standing


def _optimiser(network: Network, settings: FittingSettings) -> torch.optim.Optimizer:
    parameters, rate = network.parameters(), settings.learning_rate
    if settings.optimiser == "rprop":
        return torch.optim.Rprop(parameters, rate, step_sizes=RPROP_STEPS)
    if settings.optimiser == "bptt":
        return torch.optim.SGD(parameters, rate, momentum=MOMENTUM)
    return torch.optim.AdamW(parameters, rate, weight_decay=settings.weight_decay)


def _steps(
    examples: Examples, fit: Fit, random: np.random.Generator
) -> list[list[tuple[Batch, Floats]]]:
    """For each of an epoch's steps, the batches whose gradients it follows, with their weights."""
    if fit.settings.optimiser == "rprop":
        # Rprop reads only the gradient's signs, and those of a part of the data are mostly noise.
        batches = covering_batches(examples, fit.train, fit.settings, random)
        return [[(b, _by_length(fit, b.weights) * examples.weight[b.takes]) for b in batches]]
    batches = training_batches(examples, fit.train, fit.settings, random)
    return [[(batch, _by_length(fit, batch.weights))] for batch in batches]


def _by_length(fit: Fit, weights: Floats) -> Floats:
    """In the papers' loss, a short segment counts as much as a long one."""
    return np.ones_like(weights) if fit.settings.loss == "squared" else weights


def _loss(outputs: Tensor, fit: Fit, examples: Examples, rows: Indices, weights: Floats) -> Tensor:
    measure = squared_loss if fit.settings.loss == "squared" else training_loss
    known = (torch.from_numpy(a).to(outputs.device) for a in (fit.targets(examples, rows), weights))
    return measure(outputs, *known)


def _dev_loss(network: Network, fit: Fit, examples: Examples) -> float:
    rows, takes = examples.rows(fit.dev)
    outputs = predict(network, fit.inputs, examples, fit.dev)
    if fit.settings.stop_on == "correlation" and np.isfinite(outputs).all():
        pairs = zip(outputs.T[MEANS], fit.targets(examples, rows).T[MEANS], strict=True)
        each = [pearson(x[known], y[known]) for x, y in pairs if (known := np.isfinite(y)).any()]
        return 1 - float(np.nansum(each)) / max(len(each), 1)
    weights = _by_length(fit, np.sqrt(examples.durations[rows])) * examples.weight[takes]
    return float(_loss(torch.from_numpy(outputs), fit, examples, rows, weights))


def _part(tensors: dict[str, Tensor], part: str) -> dict[str, Tensor]:
    prefix = f"{part}."
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
