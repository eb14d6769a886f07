"""Fits networks an epoch at a time. Each epoch starts from a checkpoint and ends in one."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor

from affect_sensing.errors import AffectError, counted
from affect_sensing.stream import Floats
from affect_sensing.support.console import say
from affect_sensing.support.files import replacing
from affect_sensing.support.workers import Workers
from affect_sensing.training.cache import OWNER_ONLY
from affect_sensing.training.examples import OUTPUTS, ROWS_AT_ONCE, Examples, Indices
from affect_sensing.training.fitting.network import AffectNetwork
from affect_sensing.training.fitting.trainer import SequenceBatch, Trainer
from affect_sensing.training.standardising import Standardiser


@contextmanager
def fitting_device() -> Iterator[torch.device]:
    """The GPU if torch has one, and else the CPU. Every worker shares the same GPU."""
    try:
        yield torch.device("cuda" if torch.cuda.is_available() else "cpu")
    except torch.cuda.OutOfMemoryError:
        raise AffectError(
            "the GPU's memory ran out. Use fewer --jobs, "
            "or fit on the CPU by setting CUDA_VISIBLE_DEVICES to nothing"
        ) from None


@dataclass(frozen=True)
class FitProgress:
    """The epochs that are done, and the one with the lowest dev loss."""

    epoch: int = 0
    best_epoch: int = 0
    best_loss: float = math.inf


@dataclass(frozen=True)
class NetworkFit:
    """One network, fitted to the takes ``train`` of the examples in a folder."""

    examples: Path
    train: Indices
    dev: Indices
    standardiser: Standardiser
    trainer: Trainer
    seed: int
    checkpoint: Path
    columns: tuple[int, ...]
    """The outputs to learn."""

    def targets(self, examples: Examples, rows: Indices) -> Floats:
        """Rows by ``OUTPUTS``, with NaN for what is not to be learned."""
        targets = np.full((len(rows), OUTPUTS), np.nan, np.float32)
        targets[:, self.columns] = examples.targets[rows][:, self.columns]
        return targets

    def progress(self) -> FitProgress:
        if not self.checkpoint.exists():
            return FitProgress()
        with safe_open(self.checkpoint, "pt") as file:
            return FitProgress(**json.loads(file.metadata()["progress"]))

    def is_done(self) -> bool:
        done, settings = self.progress(), self.trainer.recipe.fitting
        return done.epoch >= min(settings.max_epochs, done.best_epoch + settings.patience)

    def best_network(self) -> AffectNetwork:
        network = self._new_network()
        network.load_state_dict(part_of(load_file(self.checkpoint), "best"))
        return network.eval()

    def predict(self, network: AffectNetwork, examples: Examples, takes: Indices) -> Floats:
        """Rows by ``OUTPUTS``, for every row of these takes, each take from a clear memory."""
        # Few enough at a time that long takes cannot fill the memory.
        size = max(1, ROWS_AT_ONCE // int((examples.last[takes] - examples.first[takes] + 1).max()))
        groups = np.split(takes[:, None], range(size, len(takes), size))
        batches = (SequenceBatch.of(examples, list(group)) for group in groups)
        with torch.no_grad():
            return torch.cat([self._run(network, examples, b) for b in batches]).cpu().numpy()

    def run_epoch(self) -> FitProgress:
        """Take the network one epoch on from its checkpoint."""
        with fitting_device() as device:
            return self._run_epoch(device)

    def _run_epoch(self, device: torch.device) -> FitProgress:
        examples, trainer, done = Examples.open(self.examples), self.trainer, self.progress()
        settings = trainer.recipe.fitting
        torch.set_flush_denormal(True)  # Fading weights would otherwise slow every step.
        random = np.random.default_rng([self.seed, done.epoch])
        torch.manual_seed(int(random.integers(2**31)))
        network, average = (self._new_network().to(device) for _ in range(2))
        optimiser, named = trainer.optimiser(network), dict(network.named_parameters())
        saved = load_file(self.checkpoint) if done.epoch else {}
        if not saved and trainer.recipe.network.ridge:
            network.start_from(*trainer.linear_answer(examples, self.train, self.standardiser))
        if saved:
            network.load_state_dict(part_of(saved, "latest"))
            states = (part_of(saved, f"optimiser.{name}") for name in named)
            optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(enumerate(states))})
        average.load_state_dict(part_of(saved, "average") or network.state_dict())

        steps = trainer.steps(examples, self.train, random)
        for number, step in enumerate(steps, start=done.epoch * len(steps) + 1):
            optimiser.zero_grad()
            total = sum(float(weights.sum()) for _, weights in step)
            for batch, weights in step:
                outputs = self._run(network, examples, batch, settings.input_noise)
                known = self.targets(examples, batch.rows), weights
                loss = trainer.loss(outputs, *(torch.from_numpy(a).to(device) for a in known))
                (float(weights.sum()) / total * loss).backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimiser.step()
            span = min(number, max(1, settings.averaged_epochs * len(steps)))
            for kept, latest in zip(average.parameters(), network.parameters(), strict=True):
                kept.data.lerp_(latest.data, 1 / span)

        epoch, dev_loss = done.epoch + 1, self._dev_loss(average.eval(), examples)
        improved = dev_loss < done.best_loss
        best = (epoch, dev_loss) if improved else (done.best_epoch, done.best_loss)
        parts = {
            "latest": network.state_dict(),
            "average": average.state_dict(),
            "best": average.state_dict() if improved else part_of(saved, "best"),
            **{f"optimiser.{name}": optimiser.state[each] for name, each in named.items()},
        }
        tensors = {f"{name}.{k}": v.cpu().clone() for name in parts for k, v in parts[name].items()}
        done = FitProgress(epoch, *best)
        with replacing(self.checkpoint, OWNER_ONLY) as scratch:
            scratch.write_bytes(save(tensors, {"progress": json.dumps(asdict(done))}))
        return done

    def _new_network(self) -> AffectNetwork:
        inputs = len(self.standardiser.columns)
        return self.trainer.network_class(inputs, self.trainer.recipe.network)

    def _run(
        self, network: AffectNetwork, examples: Examples, batch: SequenceBatch, noise: float = 0.0
    ) -> Tensor:
        device = network.output.weight.device
        values = torch.from_numpy(self.standardiser.apply(examples.values[batch.rows])).to(device)
        if noise:
            values = values + noise * torch.randn_like(values)
        outputs: Tensor = network(values, torch.from_numpy(batch.present).to(device))
        return outputs

    def _dev_loss(self, network: AffectNetwork, examples: Examples) -> float:
        rows, takes = examples.rows(self.dev)
        outputs = self.predict(network, examples, self.dev)
        weights = self.trainer.segment_weights(examples.durations[rows]) * examples.weight[takes]
        loss = self.trainer.dev_loss(outputs, self.targets(examples, rows), weights)
        if not (math.isfinite(loss) and np.isfinite(outputs).all()):
            raise AffectError("training diverged. Lower fitting.learning_rate")
        return loss


def fit_all(fits: Sequence[NetworkFit], workers: Workers) -> None:
    """Go on from the checkpoints until every network has stopped improving."""
    while unfinished := [fit for fit in fits if not fit.is_done()]:
        epoch = min(done.epoch for done in workers.map(NetworkFit.run_epoch, unfinished))
        loss = np.mean([fit.progress().best_loss for fit in fits])
        say(
            f"Epoch {epoch}: {len(unfinished)} of {counted(len(fits), 'network')} learning, "
            f"best dev loss {loss:.3f}"
        )


def part_of(tensors: dict[str, Tensor], part: str) -> dict[str, Tensor]:
    prefix = f"{part}."
    return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
