"""Fine-tunes an encoder under a linear head, on speech that is augmented anew at every step."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.acoustics import add_noise
from affect_sensing.features.whisper import BLOCK, CONTEXT, FRAME, REFERENCE_RMS, encoder_input
from affect_sensing.stream import Floats, rms
from affect_sensing.support.files import replacing
from affect_sensing.training.augmentation import Surroundings, augment
from affect_sensing.training.cache import OWNER_ONLY
from affect_sensing.training.encoder.network import Encoder, fast_arithmetic
from affect_sensing.training.encoder.pretrained import Weights, read_encoder
from affect_sensing.training.encoder.speech import StoredSpeech
from affect_sensing.training.fitting.epochs import fitting_device, part_of
from affect_sensing.training.recipe import Recipe
from affect_sensing.training.ridge import fit_ridge

STEPS_BETWEEN_CHECKPOINTS = 100
WARM_UP_SHARE = 0.05
BATCHES_FOR_RIDGE = 100
# Augmenting a longer stretch would cost more than the two blocks that are taken from it.
LONGEST = 3 * BLOCK
# A turn can start and end with a pause, which should not move its estimate.
PAUSE_CHANCE = 0.25
LONGEST_PAUSE = BLOCK // 2
HISS_DB = (30, 70)


class TunedNetwork(nn.Module):
    """An encoder, and a linear head on its standardised features."""

    mean: Tensor
    scale: Tensor

    def __init__(self, encoder: Encoder, targets: int) -> None:
        super().__init__()
        width = encoder.conv1.out_channels * len(encoder.taken)
        self.encoder, self.head = encoder, nn.Linear(width, targets)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def features(self, blocks: list[Tensor]) -> Tensor:
        """As the extractor does, it encodes each block alone and weighs it by its length."""
        device = self.mean.device
        with fast_arithmetic(device):
            means = torch.stack([self.encoder(b.to(device), CONTEXT // FRAME) for b in blocks])
        lengths = torch.tensor([float(block.shape[1]) for block in blocks], device=device)
        mean: Tensor = torch.tensordot(lengths / lengths.sum(), means.float(), dims=1)
        return (mean - self.mean) * self.scale


@dataclass(frozen=True)
class Tuning:
    """One encoder's training. Each stretch of steps starts from a checkpoint and ends in one."""

    recipe: Recipe
    pretrained: Path
    targets: Floats
    """Clips by targets, with NaN where one is unknown."""
    weights: Floats
    """How often each clip is drawn, against the others."""
    around: Surroundings
    checkpoint: Path

    def steps_done(self) -> int:
        if not self.checkpoint.exists():
            return 0
        with safe_open(self.checkpoint, "pt") as file:
            return int(file.metadata()["steps"])

    def result(self) -> Weights:
        tensors = part_of(load_file(self.checkpoint), "network.encoder")
        return {name: tensor.numpy() for name, tensor in tensors.items()}

    def run(self, speech: StoredSpeech) -> None:
        """Go on from the checkpoint to the last step."""
        while self.steps_done() < self.recipe.fine_tuning.steps:
            with fitting_device() as device:
                self._run_stretch(speech, device)

    def _run_stretch(self, speech: StoredSpeech, device: torch.device) -> None:
        settings, done = self.recipe.fine_tuning, self.steps_done()
        layers, stride = self.recipe.encoder.layers, self.recipe.encoder.stride
        encoder = Encoder(read_encoder(self.pretrained, max(layers)), layers, stride)
        network = TunedNetwork(encoder, self.targets.shape[1]).to(device)
        named = {name: each for name, each in network.named_parameters() if each.requires_grad}
        optimiser = torch.optim.AdamW(named.values(), weight_decay=0, fused=True)
        random = np.random.default_rng([self.recipe.seed, done])
        if done:
            saved = load_file(self.checkpoint)
            network.load_state_dict(part_of(saved, "network"))
            states = (part_of(saved, f"optimiser.{name}") for name in named)
            optimiser.load_state_dict(optimiser.state_dict() | {"state": dict(enumerate(states))})
        else:
            self._start_from_ridge(network, speech, random)

        stop = min(settings.steps, done + STEPS_BETWEEN_CHECKPOINTS)
        for step in range(done, stop):
            share = (step + 0.5) / settings.steps
            rate = settings.learning_rate * min(share / WARM_UP_SHARE, 1 - share)
            optimiser.param_groups[0]["lr"] = rate
            blocks, known = self._batch(speech, random)
            targets = torch.from_numpy(known).to(device)
            errors = network.head(network.features(blocks)) - torch.nan_to_num(targets)
            loss = (torch.isfinite(targets) * errors**2).sum(1).mean()
            if not torch.isfinite(loss):
                raise AffectError("fine-tuning diverged. Lower fine_tuning.learning_rate")
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(named.values(), 1.0)
            optimiser.step()

        parts = {f"optimiser.{name}": optimiser.state[each] for name, each in named.items()}
        parts["network"] = network.state_dict()
        tensors = {f"{name}.{k}": v.cpu() for name in parts for k, v in parts[name].items()}
        with replacing(self.checkpoint, OWNER_ONLY) as scratch:
            scratch.write_bytes(save(tensors, {"steps": str(stop)}))

    @torch.no_grad()
    def _start_from_ridge(
        self, network: TunedNetwork, speech: StoredSpeech, random: np.random.Generator
    ) -> None:
        """The errors of a random head would undo what the encoder had learned."""
        count = min(BATCHES_FOR_RIDGE, self.recipe.fine_tuning.steps)
        batches = (self._batch(speech, random) for _ in range(count))
        each, targets = zip(*((network.features(b), known) for b, known in batches), strict=True)
        features = torch.cat(each)
        network.mean, network.scale = features.mean(0), 1 / features.std(0).clamp_min(1e-6)
        standard = ((features - network.mean) * network.scale).cpu().numpy()
        piece = standard, np.concatenate(targets), np.ones(len(standard), np.float32)
        for parameter, values in zip(network.head.parameters(), fit_ridge([piece]), strict=True):
            parameter.copy_(torch.from_numpy(values))

    @cached_property
    def _thresholds(self) -> Floats:
        return np.asarray(np.cumsum(self.weights, dtype=float) / self.weights.sum(dtype=float))

    def _batch(
        self, speech: StoredSpeech, random: np.random.Generator
    ) -> tuple[list[Tensor], Floats]:
        """A whole block of each clip, and a shorter one such as ends a turn; and the targets."""
        draws = random.random(self.recipe.fine_tuning.batch_size)
        clips = np.searchsorted(self._thresholds[:-1], draws, side="right")
        second = FRAME * int(random.integers(BLOCK // FRAME // 2, BLOCK // FRAME + 1))
        pairs = [self._blocks(speech[clip], second, random) for clip in clips]
        blocks = [torch.from_numpy(np.array(mels)) for mels in zip(*pairs, strict=True)]
        return blocks, self.targets[clips]

    def _blocks(self, speech: Floats, second: int, random: np.random.Generator) -> list[Floats]:
        """The log-mel frames of two blocks, which overlap only if the speech is short."""
        first = int(random.integers(max(0, len(speech) - LONGEST) + 1))
        speech = speech[first : first + LONGEST]
        if random.random() < PAUSE_CHANCE:
            speech = np.pad(speech, random.integers(LONGEST_PAUSE, size=2))
            hiss = random.standard_normal(len(speech), np.float32)
            speech = add_noise(speech, hiss, random.uniform(*HISS_DB), random)
        speech, _ = augment(speech, self.recipe.augmentation, random, self.around)
        speech = np.resize(speech, max(len(speech), BLOCK + CONTEXT))
        lengths = BLOCK + CONTEXT, second + CONTEXT
        early, late = sorted(random.integers(max(0, len(speech) - sum(lengths)) + 1, size=2))
        starts = [early, min(late + lengths[0], len(speech) - lengths[1])]
        if random.random() < 0.5:
            starts = [len(speech) - at - n for at, n in zip(starts, lengths, strict=True)]
        gain = REFERENCE_RMS / rms(speech)
        return [encoder_input(speech[at:][:n], gain) for at, n in zip(starts, lengths, strict=True)]
