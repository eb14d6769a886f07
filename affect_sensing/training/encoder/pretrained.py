"""Reads the weights of a pretrained Whisper encoder."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from affect_sensing.errors import AffectError, first_line
from affect_sensing.features.log_mel import BANDS
from affect_sensing.stream import Floats
from affect_sensing.training.dataset import Run
from affect_sensing.training.recipe import REVISIONS, PretrainedSettings

Weights = Mapping[str, Floats]

CHECKPOINT = "model.safetensors"
PREFIX = "model.encoder."
HEAD_WIDTH = 64


def find_checkpoint(run: Run, settings: PretrainedSettings) -> Path:
    """The file in the source's folder if there is one, or else from Hugging Face."""
    if (folder := run.locate(settings.source)).is_dir():
        return folder / CHECKPOINT
    from huggingface_hub import hf_hub_download  # Slow, and not needed for a local folder.

    revision = settings.revision or REVISIONS.get(settings.source)
    try:
        return Path(hf_hub_download(settings.source, CHECKPOINT, revision=revision))
    except Exception as error:  # The hub's errors share no narrower base.
        raise AffectError(
            f"cannot fetch {settings.source}: {first_line(error)}. "
            f"A source can also be a folder that holds {CHECKPOINT}"
        ) from None


def read_encoder(path: Path, depth: int) -> Weights:
    """The convolutions, the positions and the first ``depth`` layers in a checkpoint."""
    wanted = tuple(PREFIX + p for p in ("conv", "embed", *(f"layers.{n}." for n in range(depth))))
    try:
        with safe_open(path, "numpy") as file:
            names = [name for name in file.keys() if name.startswith(wanted)]  # noqa: SIM118
            weights = {n.removeprefix(PREFIX): file.get_tensor(n).astype(np.float32) for n in names}
    except (OSError, SafetensorError) as error:
        raise AffectError(f"{path}: not a checkpoint: {first_line(error)}") from None
    if "conv1.weight" not in weights or weights["conv1.weight"].shape[1] != BANDS:
        raise AffectError(f"{path} is not a Whisper model with {BANDS} mel bands")
    if depth and f"layers.{depth - 1}.fc1.weight" not in weights:
        raise AffectError(f"{path}: the encoder has no layer {depth}")
    return weights
