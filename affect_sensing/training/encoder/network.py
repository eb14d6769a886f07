"""The first layers of Whisper's encoder in torch, for sound of any length."""

from collections.abc import Sequence
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import WhisperConfig
from transformers.models.whisper.modeling_whisper import WhisperEncoderLayer

from affect_sensing.features.log_mel import BANDS
from affect_sensing.training.encoder.pretrained import HEAD_WIDTH, Weights


class Encoder(nn.Module):
    """The mean state after each of ``layers``, where 0 is the convolutions.

    Transformers' own encoder takes only 30 s at a time, so just its layers are used.
    """

    def __init__(self, weights: Weights, layers: Sequence[int], stride: int = 1) -> None:
        super().__init__()
        self.taken, self._stride = list(layers), stride
        positions, width = weights["embed_positions.weight"].shape
        config = WhisperConfig(
            d_model=width,
            encoder_attention_heads=width // HEAD_WIDTH,
            encoder_ffn_dim=len(weights.get("layers.0.fc1.weight", ())),
            attn_implementation="eager",  # type: ignore[call-arg]
        )
        with torch.device("meta"):  # Random weights take long to draw, only to be replaced.
            self.conv1 = nn.Conv1d(BANDS, width, 3)
            self.conv2 = nn.Conv1d(width, width, 3, stride=2)
            self.embed_positions = nn.Embedding(positions, width).requires_grad_(False)
            self.layers = nn.ModuleList(WhisperEncoderLayer(config) for _ in range(max(layers)))
        self.load_state_dict({k: torch.tensor(v) for k, v in weights.items()}, assign=True)

    def forward(self, mel: Tensor, context: int = 0) -> Tensor:
        """From sounds by frames by bands, to sounds by features.

        The first ``context`` states are heard, but left out of the mean.
        """
        frames = _convolve(self.conv2, _convolve(self.conv1, mel))
        frames = frames + self.embed_positions.weight[: frames.shape[1]]
        means = [frames[:, context:].mean(1)]
        for layer in self.layers[:-1]:
            frames = layer(frames, None)
            means.append(frames[:, context:].mean(1))
        if self.layers:
            means.append(means[-1] + self._mean_change(frames, context))
        return torch.cat([means[layer] for layer in self.taken], dim=1)

    def _mean_change(self, frames: Tensor, context: int) -> Tensor:
        """What the last layer adds to the mean, judged by one frame in ``stride``."""
        last, judged = (
            cast(WhisperEncoderLayer, self.layers[-1]),
            slice(context, None, self._stride),
        )
        attention, normal = last.self_attn, last.self_attn_layer_norm(frames)
        parts = (
            attention.q_proj(normal[:, judged]),
            attention.k_proj(normal),
            attention.v_proj(normal),
        )
        heads = (part.unflatten(2, (-1, HEAD_WIDTH)).transpose(1, 2) for part in parts)
        mixed = functional.scaled_dot_product_attention(*heads).transpose(1, 2).flatten(2)
        change = attention.out_proj(mixed)
        wide = functional.gelu(last.fc1(last.final_layer_norm(frames[:, judged] + change)))
        # The rest is linear, so averaging first saves an eighth of the network's cost.
        mean: Tensor = change.mean(1) + last.fc2(wide.mean(1))
        return mean


def fast_arithmetic(device: torch.device) -> torch.autocast:
    """Multiply in bfloat16 where the hardware can, which is several times as fast."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def _convolve(convolution: nn.Conv1d, frames: Tensor) -> Tensor:
    """As one matrix product, which is much faster in bfloat16 and in int8."""
    padded, stride = functional.pad(frames, (0, 0, 1, 1)), convolution.stride[0]
    taps = [padded[:, :-2:stride], padded[:, 1:-1:stride], padded[:, 2::stride]]
    kernel = convolution.weight.transpose(1, 2).flatten(1)
    return functional.gelu(functional.linear(torch.cat(taps, dim=2), kernel, convolution.bias))
