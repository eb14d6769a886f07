"""The steps from a text recipe to a model's folder."""

import hashlib
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression

from affect_sensing.conversation.words.model_card import NETWORK, TOKENIZER, TextCard
from affect_sensing.conversation.words.model_network import TextNetwork, cues
from affect_sensing.errors import AffectError, counted
from affect_sensing.evaluation.metrics import agreement, is_hit
from affect_sensing.model.card import Calibration
from affect_sensing.support.console import say
from affect_sensing.support.files import fingerprint
from affect_sensing.training.cache import CHECKPOINTS
from affect_sensing.training.words.encoder import TextEncoder, load_encoder
from affect_sensing.training.words.export import build_network
from affect_sensing.training.words.language import fit_language
from affect_sensing.training.words.mistakes import as_recognised
from affect_sensing.training.words.recipe import TextRecipe, TextSource
from affect_sensing.training.words.saving import write_text_card
from affect_sensing.training.words.sources import Line, read_lines, read_texts
from affect_sensing.training.words.tuning import WINDOW, Batch, fine_tune, make_batches

# Raise this when a change to fine-tuning makes old checkpoints unfit.
TUNING_VERSION = 1
FEWEST_LINES = 50
LEFT_OUT_SHARE = 0.1
MOST_LEFT_OUT = 300
NEAR_ZERO = 0.1


@dataclass(frozen=True)
class _Part:
    """A source's lines for training, and those that are left out for confidence and scores."""

    source: TextSource
    training: list[Line]
    left_out: list[Line]


def train_text(
    recipe: TextRecipe, locate: Callable[[str], Path], cache: Path, folder: Path
) -> TextCard:
    """Write the model into an empty ``folder``. ``locate`` finds each path of the recipe."""
    parts = _read_parts(recipe, locate)
    others = [read_texts(locate(path)) for path in recipe.other_languages]
    encoder = load_encoder(recipe.encoder, locate(recipe.encoder.source))
    batches = make_batches(encoder, _lessons(recipe, parts), recipe.fitting.batch_size, recipe.seed)
    checkpoint = cache / CHECKPOINTS / f"{_identity(recipe, encoder, batches)}-words.safetensors"
    valence = fine_tune(encoder, batches, recipe.fitting.learning_rate, checkpoint)
    own = [[line.text for line in part.training] for part in parts]
    known = fit_language(encoder, own, others, recipe.seed) if others else None

    (folder / NETWORK).write_bytes(build_network(encoder, valence, known).SerializeToString())
    encoder.tokenizer.save(str(folder / TOKENIZER), pretty=False)
    card = TextCard(
        format_version=1,
        name=recipe.name,
        description=recipe.description,
        licence=recipe.licence,
        derived=any(source.derived or source.reader != "table" for source in recipe.texts),
        window=WINDOW,
        calibration=Calibration(intercept=0),
        training_data=[
            {"name": p.source.path, "credit": p.source.credit, "lines": len(p.training)}
            for p in parts
        ],
        recipe=recipe.model_dump(exclude={"name", "description", "licence"}),
    )
    return _assess(write_text_card(card, folder), parts, folder)


def _read_parts(recipe: TextRecipe, locate: Callable[[str], Path]) -> list[_Part]:
    """A text that is left out of one source is left out of all."""
    read = [read_lines(locate(source.path), source) for source in recipe.texts]
    left_out: set[str] = set()
    for source, lines in zip(recipe.texts, read, strict=True):
        if len(lines) < FEWEST_LINES:
            raise AffectError(
                f"{locate(source.path)} has {counted(len(lines), 'different text')} with words "
                f"and a rating, and training needs {FEWEST_LINES}"
            )
        shuffled = sorted((line.text for line in lines), key=lambda text: zlib.crc32(text.encode()))
        left_out.update(shuffled[: min(MOST_LEFT_OUT, round(LEFT_OUT_SHARE * len(lines)))])
        say(f"{locate(source.path)}: {counted(len(lines), 'text')}")
    return [
        _Part(
            source,
            [line for line in lines if line.text not in left_out],
            [line for line in lines if line.text in left_out],
        )
        for source, lines in zip(recipe.texts, read, strict=True)
    ]


def _lessons(recipe: TextRecipe, parts: Sequence[_Part]) -> list[Line]:
    """Each line as often as its source's passes say, with new mistakes each time."""
    random, lessons = Random(recipe.seed), []
    words = [word for part in parts for line in part.training for word in line.text.split()]
    for part in parts:
        usual, neutral = part.source.passes, part.source.neutral_passes
        for text, valence in part.training:
            passes = usual if neutral is None or abs(valence) > NEAR_ZERO else neutral
            lessons += [
                Line(as_recognised(text, recipe.fitting.word_errors, words, random), valence)
                for _ in range(int(passes + random.random()))
            ]
    if len(lessons) < FEWEST_LINES / 2:
        raise AffectError(f"training would see {counted(len(lessons), 'line')}. Raise passes")
    return lessons


def _identity(recipe: TextRecipe, encoder: TextEncoder, batches: Sequence[Batch]) -> str:
    digest = hashlib.sha256()
    for tensor in (*encoder.network.state_dict().values(), *(t for b in batches for t in b)):
        digest.update(tensor.numpy().tobytes())
    settings = recipe.encoder.frozen_layers, recipe.fitting.learning_rate
    return fingerprint(TUNING_VERSION, settings, digest.hexdigest())


def _assess(card: TextCard, parts: Sequence[_Part], folder: Path) -> TextCard:
    """Score the exported model on the left-out lines, and fit its confidence to them."""
    model, scores, values, hits = TextNetwork(folder=folder), {}, [], []
    for part in parts:
        said = [model.valence(line.text).value for line in part.left_out]
        rated = [line.valence for line in part.left_out]
        figures = {name: round(each, 3) for name, each in agreement(said, rated).items()}
        scores[part.source.path] = {"lines": len(said), **figures}
        if part.source.calibrate:
            values += said
            hits += is_hit(said, rated).tolist()
    # One hit and one miss more, so that a small sample never gives certainty.
    signs = [cues(value) for value in (*values, 0, 0)]
    table = np.array([list(sign.values()) for sign in signs])
    fitted = LogisticRegression(C=10).fit(table, [*hits, True, False])
    calibration = Calibration(
        intercept=round(float(fitted.intercept_[0]), 4),
        weights=dict(zip(signs[0], fitted.coef_[0].round(4).tolist(), strict=True)),
        # So few lines cannot show that some values are much surer than the rest.
        ceiling=round((sum(hits) + 1) / (len(hits) + 2), 3),
        fitted_on=f"{len(hits)} left-out lines",
    )
    changes = {"scores": scores, "calibration": calibration}
    return write_text_card(card.model_copy(update=changes), folder)
