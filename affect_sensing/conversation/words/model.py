"""What a text model is, and how one is found. Importing this loads none."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol

from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import Dimension
from affect_sensing.support import registry

KIND = "text_model"
DEFAULT = "default"
TEXT_CARD = "text_card.yaml"
"""Not ``card.yaml``, which marks the folder of a voice model."""
MAX_CHARACTERS = 10_000
"""About ten minutes of speech. A longer text gets no value."""

# Such as [BLANK_AUDIO], (music), <unk>, {noise}, *laughs* and %HESITATION.
_TAG = re.compile(
    r"\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>|\{[^{}]*\}"
    r"|(?<![\w*])\*\w[^*]{0,60}\*(?![\w*])|%HESITATION"
)
# Control characters, and halves of surrogate pairs, which are no text.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


class TextModel(Protocol):
    """Created as ``TextModel(**options)``. It never logs or keeps the text."""

    def valence(self, text: str) -> Dimension:
        """How pleasant the words are, from -1 to 1. Several threads may call it at once.

        The confidence is the chance that readers' mean rating lies within 0.25 of the value.
        ``Dimension()`` stands for no value. A plugin is given only text that has words, without
        tags, of at most ``MAX_CHARACTERS``.
        """


def spoken_words(text: str) -> str:
    """The text without a recogniser's tags. It is empty if it has no letter, or is too long."""
    if len(text) > MAX_CHARACTERS:
        return ""
    words = " ".join(_TAG.sub(" ", _UNPRINTABLE.sub(" ", text)).split())
    return words if any(map(str.isalpha, words)) else ""


def load_text_model(
    model: str | Path = DEFAULT, options: Mapping[str, Any] | None = None
) -> TextModel:
    """Load a text model by a plugin's name or by its folder. A ``Path`` is never a name.

    The result takes any text. It gives no value where ``spoken_words`` finds none, and raises
    ``AffectError`` if the model fails.
    """
    names, folder = registry.names(KIND), Path(model).expanduser()
    if isinstance(model, str) and model in names:
        # Path.is_file would raise in a working folder that may not be read.
        if os.path.isfile(folder / TEXT_CARD):  # noqa: PTH113
            raise AffectError(
                f"the text model '{model}' is ambiguous. For the folder {folder.absolute()}, "
                f"give ./{model}. For the installed model, rename the folder"
            )
        return _Checked(model, registry.create(KIND, model, options=options))
    if not model or not folder.is_dir():
        raise AffectError(f"{unknown('text model', str(model), names)}, or a text model's folder")
    options = {**(options or {}), "folder": folder}
    return _Checked(str(model), registry.create(KIND, DEFAULT, options=options))


class _Checked:
    """Stands between any text and any plugin."""

    def __init__(self, name: str, plugin: TextModel) -> None:
        self._name = name
        self._plugin = plugin

    def valence(self, text: str) -> Dimension:
        if not (words := spoken_words(text)):
            return Dimension()
        try:
            result = self._plugin.valence(words)
            value, confidence = float(result.value), float(result.confidence)
        except Exception as error:  # Its message may quote the words, so only its type is told.
            fault = type(error).__name__
            raise AffectError(f"the text model '{self._name}' failed with {fault}") from None
        if math.isnan(value):
            return Dimension()
        if not (abs(value) <= 1 and 0 <= confidence <= 1):
            raise AffectError(
                f"the text model '{self._name}' gave a value outside -1 to 1, "
                "or a confidence outside 0 to 1"
            )
        return Dimension(value, float(result.spread), confidence, bool(result.derived))
