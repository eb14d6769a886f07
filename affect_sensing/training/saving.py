"""Writes a model's card, and puts a finished model in its place without harm to what is there."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import yaml

from affect_sensing.errors import AffectError
from affect_sensing.features.extractor import EXTRACTOR
from affect_sensing.model.card import Card
from affect_sensing.model.folder import CARD, ESTIMATOR, WEIGHTS, checksum, read_card
from affect_sensing.support.files import flush_to_disk, uninterrupted

LEFT_OUT = "left_out_predictions.csv"
MODEL_FILES = (ESTIMATOR, EXTRACTOR, WEIGHTS, LEFT_OUT, CARD)
STAGING = ".new-model-"


def write_card(card: Card, folder: Path, **changes: object) -> Card:
    """Write and return the card, with these changes and the checksums of the networks there."""
    networks = [name for name in (ESTIMATOR, EXTRACTOR) if (folder / name).exists()]
    changes["checksums"] = {name: checksum(folder / name) for name in networks}
    card = card.model_copy(update=changes)
    text = yaml.safe_dump(
        card.model_dump(), sort_keys=False, allow_unicode=True, default_flow_style=None
    )
    (folder / CARD).write_text(text, encoding="utf-8")
    return card


def check_output(output: Path, *, overwrite: bool) -> None:
    """Fail now if ``save_model`` would."""
    with _staging(output):
        _replaceable(output, overwrite=overwrite)


def save_model(model: Path, output: Path, *, overwrite: bool) -> None:
    """Copy a model's folder to ``output``, whole or not at all.

    With ``overwrite``, it replaces the files of a model that is there. All other files stay.
    """
    with _staging(output) as staged:
        names = [name for name in MODEL_FILES if (model / name).exists()]
        for name in names:
            flush_to_disk(shutil.copyfile(model / name, staged / name))
        with uninterrupted():
            old = _replaceable(output, overwrite=overwrite)
            if output.exists():
                for name in names:
                    (staged / name).replace(output / name)
                for name in old.difference(names):
                    (output / name).unlink()
            else:
                output.parent.mkdir(parents=True, exist_ok=True)
                staged.rename(output)


@contextmanager
def _staging(output: Path) -> Iterator[Path]:
    """Give an empty folder on the same disk as ``output``, and name any fault in writing there."""
    try:
        nearest = next(filter(os.path.lexists, [output, *output.absolute().parents]))
        if nearest == output and not output.is_dir():
            raise _not_a_model(output)
        with tempfile.TemporaryDirectory(prefix=STAGING, dir=nearest) as scratch:
            (staged := Path(scratch, "model")).mkdir()
            yield staged
    except OSError as error:
        raise AffectError(f"cannot write the model {output}: {error.strerror}") from None


def _replaceable(output: Path, *, overwrite: bool) -> set[str]:
    """The names of an earlier model's files in ``output``. It raises if something is in the way."""
    paths = output.iterdir() if output.exists() else ()
    present = {path.name for path in paths if not path.name.startswith(STAGING)}
    if not present:
        return set()
    try:
        card = read_card(output)
    except AffectError:
        raise _not_a_model(output) from None
    own = {CARD, *card.checksums}
    own |= {WEIGHTS} if ESTIMATOR in own else set()
    own |= {LEFT_OUT} if "from" in card.recipe else set()
    for name in present.intersection(MODEL_FILES):
        if name not in own or (output / name).is_dir():
            raise AffectError(
                f"{output / name} is no part of the model. Move it, or choose another --output"
            )
    if not overwrite:
        raise AffectError(
            f"{output} already holds the model '{card.name}'. "
            "Choose another --output, or replace it with --overwrite"
        )
    return present.intersection(MODEL_FILES)


def _not_a_model(output: Path) -> AffectError:
    return AffectError(f"{output} exists and is not a model. Choose another --output")
