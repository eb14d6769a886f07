"""Loads a pretrained text encoder, with its table of tokens rounded as it will be shipped."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from tokenizers import Tokenizer

from affect_sensing.errors import AffectError, first_line
from affect_sensing.stream import Floats
from affect_sensing.training.words.recipe import TextEncoderSettings

# These share one layout of weights. All but BERT count positions from after their padding token.
KINDS = ("bert", "camembert", "roberta", "xlm-roberta")
# The 16 levels that round a normal distribution with the least error (Max 1960).
_UPPER = np.array([0.128, 0.388, 0.657, 0.942, 1.256, 1.618, 2.069, 2.733], np.float32)
NORMAL_LEVELS = np.concatenate([-_UPPER[::-1], _UPPER])
TINY = 1e-12


@dataclass(frozen=True)
class TokenTable:
    """A token's vector is ``meanings[codes[token]]``, flattened, times its scale, plus the mean."""

    codes: NDArray[np.uint8]
    meanings: Floats
    """The one or two numbers that each of the 256 codes stands for."""
    scales: Floats
    mean: Floats

    @classmethod
    def of(cls, vectors: Floats, *, small: bool) -> "TokenTable":
        centred = vectors - (mean := vectors.mean(axis=0))
        if not small:
            scales = np.abs(centred).max(axis=1, keepdims=True) / 127 + TINY
            codes = (np.rint(centred / scales) + 128).astype(np.uint8)
            return cls(codes, np.arange(-128, 128, dtype=np.float32)[:, None], scales, mean)
        scales = centred.std(axis=1, keepdims=True) + TINY
        levels = np.searchsorted((NORMAL_LEVELS[1:] + NORMAL_LEVELS[:-1]) / 2, centred / scales)
        pairs = np.column_stack([NORMAL_LEVELS.repeat(16), np.tile(NORMAL_LEVELS, 16)])
        return cls((16 * levels[:, ::2] + levels[:, 1::2]).astype(np.uint8), pairs, scales, mean)

    def vectors(self) -> Floats:
        return self.meanings[self.codes].reshape(len(self.codes), -1) * self.scales + self.mean


@dataclass(frozen=True)
class TextEncoder:
    """``network`` is a model of transformers, which takes batches of texts of equal length."""

    network: Any
    tokenizer: Tokenizer
    table: TokenTable

    @property
    def first_position(self) -> int:
        config = self.network.config
        return 0 if config.model_type == "bert" else int(config.pad_token_id) + 1

    def states(self, tokens: torch.Tensor, depth: int | None = None) -> torch.Tensor:
        """Each text's mean state after so many layers, or after all."""
        states: torch.Tensor = self.network.embeddings(tokens)
        for layer in self.network.encoder.layer[:depth]:
            states = layer(states)
        return states.mean(1)


def load_encoder(settings: TextEncoderSettings, folder: Path) -> TextEncoder:
    """From ``folder`` if it exists, or else from Hugging Face. Only safetensors are read."""
    if settings.source.startswith((".", "/", "~")) and not folder.is_dir():
        raise AffectError(f"cannot use the encoder {folder}: no such folder")
    source = str(folder) if folder.is_dir() else settings.source
    options: dict[str, Any] = {"revision": settings.revision or None, "trust_remote_code": False}
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        config = transformers.AutoConfig.from_pretrained(source, **options)
        _fit_config(config, settings)
        network, report = transformers.AutoModel.from_pretrained(
            source,
            config=config,
            add_pooling_layer=False,
            use_safetensors=True,
            dtype=torch.float32,
            output_loading_info=True,
            **options,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options).backend_tokenizer
    except Exception as error:  # The hub's errors share no narrower base.
        raise AffectError(f"cannot use the encoder {source}: {first_line(error)}") from None
    if report["missing_keys"]:
        raise AffectError(f"the encoder {source} lacks the weights {min(report['missing_keys'])}")
    tokenizer.no_padding()
    tokenizer.no_truncation()
    vectors = network.embeddings.word_embeddings.weight.data
    table = TokenTable.of(vectors.numpy(), small=settings.small_table)
    vectors.copy_(torch.from_numpy(table.vectors()))
    network.embeddings.requires_grad_(False)
    network.encoder.layer[: settings.frozen_layers].requires_grad_(False)
    # Without dropout, as training is short.
    return TextEncoder(network.eval(), tokenizer, table)


def _fit_config(config: Any, settings: TextEncoderSettings) -> None:
    if config.model_type not in KINDS:
        raise AffectError(f"its kind is {config.model_type}. Choices: {', '.join(KINDS)}")
    if config.hidden_act != "gelu":
        raise AffectError(f"its activation is {config.hidden_act}, and only gelu can be exported")
    if (settings.layers or 0) > config.num_hidden_layers:
        raise AffectError(f"it has only {config.num_hidden_layers} layers")
    config.num_hidden_layers = settings.layers or config.num_hidden_layers
