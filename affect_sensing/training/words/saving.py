"""Writes a text model's card, and puts a finished model in its place."""

import os
from pathlib import Path

import yaml

from affect_sensing.conversation.words.model import TEXT_CARD
from affect_sensing.conversation.words.model_card import NETWORK, TOKENIZER, TextCard
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import checksum
from affect_sensing.support.files import write_together


def write_text_card(card: TextCard, folder: Path) -> TextCard:
    """Write and return the card, with the checksums of the files there."""
    checksums = {name: checksum(folder / name) for name in (NETWORK, TOKENIZER)}
    card = card.model_copy(update={"checksums": checksums})
    text = yaml.safe_dump(card.model_dump(), sort_keys=False, allow_unicode=True)
    (folder / TEXT_CARD).write_text(text, encoding="utf-8")
    return card


def check_text_output(output: Path, *, overwrite: bool) -> None:
    """Fail unless ``output`` is new, is empty, or holds a text model that may be replaced."""
    nearest = next(filter(os.path.lexists, [output, *output.absolute().parents]))
    if not nearest.is_dir() or not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise AffectError(f"cannot write the model {output}: {nearest} is no folder to write in")
    if (output / TEXT_CARD).exists():
        if not overwrite:
            raise AffectError(
                f"{output} already holds a text model. "
                "Choose another --output, or replace it with --overwrite"
            )
    elif output.exists() and any(output.iterdir()):
        raise AffectError(f"{output} exists and is not a text model. Choose another --output")


def save_text_model(model: Path, output: Path, *, overwrite: bool) -> None:
    """Copy a model's files to ``output``, all or none. Any other files there stay."""
    check_text_output(output, overwrite=overwrite)
    names = NETWORK, TOKENIZER, TEXT_CARD
    write_together({output / name: (model / name).read_bytes() for name in names})
