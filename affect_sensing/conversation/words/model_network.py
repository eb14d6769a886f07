"""The built-in text model: a folder with a tokenizer, a network and a card."""

import math
import re
import unicodedata
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from affect_sensing.conversation.words.model_card import NETWORK, TOKENIZER, read_text_card
from affect_sensing.errors import AffectError, first_line
from affect_sensing.model.confidence import confidence
from affect_sensing.model.folder import SHIPPED, check_files
from affect_sensing.stream import Dimension
from affect_sensing.support.inference import open_network

SHIPPED_WORDS = SHIPPED / "words"
OUTPUTS = ("value", "known")
"""The valence, and the chance that the text is in the model's language."""

_APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc\u00b4`", "'"))
_QUOTE = re.compile(r"(?<!\w)'|'(?!\w)")


def plain(text: str) -> str:
    """In lower case and without punctuation, so that every recogniser's style reads the same."""
    text = unicodedata.normalize("NFKC", text.translate(_APOSTROPHES)).lower()
    kept = (c if c == "'" or unicodedata.category(c)[0] not in "PS" else " " for c in text)
    return " ".join(_QUOTE.sub(" ", "".join(kept)).split())


def cues(value: float) -> dict[str, float]:
    """What a card's calibration weighs."""
    return {"value": value, "extremity": abs(value)}


class TextNetwork:
    """A small fine-tuned text encoder: the shipped English one, or the one in ``folder``."""

    def __init__(self, *, folder: Path = SHIPPED_WORDS) -> None:
        folder = folder.expanduser()
        self._card = read_text_card(folder)
        check_files(folder, self._card.checksums)
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        except Exception as error:  # tokenizers raises nothing narrower.
            raise AffectError(f"{folder / TOKENIZER}: {first_line(error)}") from None
        # Only some kinds of tokenizer have a cache, which would keep people's words.
        if resize_cache := getattr(self._tokenizer.model, "_resize_cache", None):
            resize_cache(0)
        self._network = open_network(folder / NETWORK)

    def valence(self, text: str) -> Dimension:
        windows = self._windows(plain(text))
        if not windows:
            return Dimension()
        outputs = [self._network.run(OUTPUTS, {"tokens": tokens}) for tokens in windows]
        value, known = np.average(outputs, 0, [len(tokens) for tokens in windows]).ravel()
        hit = confidence(self._card.calibration, cues(value))
        return Dimension(float(value), math.nan, float(hit * known), self._card.derived)

    def _windows(self, text: str) -> list[NDArray[np.int64]]:
        """Tokens in pieces of about equal length, each between the encoder's special tokens."""
        encoding = self._tokenizer.encode(text)
        own = np.flatnonzero(np.logical_not(encoding.special_tokens_mask))
        if not own.size:
            return []
        ids = np.array(encoding.ids, np.int64)
        before, words, after = np.split(ids, [own[0], own[-1] + 1])
        count = math.ceil(len(words) / (self._card.window - len(before) - len(after)))
        return [np.concatenate([before, part, after]) for part in np.array_split(words, count)]
