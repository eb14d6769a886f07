"""From a model and a recipe's corpora to an adapted model's folder, tested fold by fold."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from affect_sensing.conversation.words.model import DEFAULT
from affect_sensing.corpora.clips import PIECE_SECONDS, Clip
from affect_sensing.corpora.splits import speakers_on_card
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scoring import OVERALL, clip_cells, short_names
from affect_sensing.evaluation.words import rate_words
from affect_sensing.features.extractor import EXTRACTOR
from affect_sensing.model.card import Card
from affect_sensing.model.folder import Model
from affect_sensing.pipeline import Pipeline
from affect_sensing.stream import DIMENSIONS, Dimension
from affect_sensing.support.console import progress
from affect_sensing.training.adaptation.correction import run_estimator, write_corrected
from affect_sensing.training.adaptation.cross_validation import (
    MIN_CLIPS,
    AdaptedDimension,
    Change,
    CrossValidation,
)
from affect_sensing.training.adaptation.label_rule import adapt_label_rule
from affect_sensing.training.adaptation.words import adapt_words
from affect_sensing.training.dataset import (
    ClipGroup,
    DatasetPart,
    Run,
    by_speaker,
    prepare_examples,
    read_parts,
)
from affect_sensing.training.examples import Examples
from affect_sensing.training.recipe import Recipe
from affect_sensing.training.saving import write_card
from affect_sensing.training.standardising import Standardiser

NO_HELP = "Adapting did not help {} to follow the ratings by more than chance could"
MAX_FOLDS = 10
UNITS: dict[str, Callable[[Clip], Hashable]] = {
    "speakers": lambda clip: clip.speaker,
    "files": lambda clip: clip.path,
    "clips": lambda clip: (clip.start, clip.end),
}
# The settings of a recipe that adapting uses.
SETTINGS = {
    "format_version",
    "name",
    "description",
    "licence",
    "corpora",
    "augmentation",
    "emotion_weights",
}

Groups = Sequence[tuple[DatasetPart, ClipGroup]]


@dataclass(frozen=True)
class Adaptation:
    """What adapting did to each dimension that the corpora label, and with text to ``OVERALL``."""

    card: Card
    dimensions: Mapping[str, AdaptedDimension]
    predictions: list[dict[str, Any]]
    """A row for each left-out prediction of each dimension."""
    left_out: str
    """What each fold held out: speakers, files or clips."""
    known_speakers: bool
    """Whether the model had met some of the speakers, so that none can truly be left out."""
    lost_labels: bool
    """Whether the model had a rule for labels that does not hold for the new values."""

    def remarks(self) -> Iterator[str]:
        """Why the scores may be too good, and what became of each dimension not corrected."""
        if self.left_out != "speakers":
            yield "The same voice may be on both sides, so the scores may be too good for strangers"
        if self.known_speakers:
            yield "The model had learned from these speakers already, so all scores may be too good"
        for name, each in self.dimensions.items():
            no_help = NO_HELP.format(name)
            if name == OVERALL:
                yield self._on_words(each.change)
            elif each.change is Change.NOT_TRIED:
                yield f"{name.capitalize()} is unchanged. It needs {_enough(self.left_out)}"
            elif each.change is Change.RESCALED:
                yield f"{no_help}. It is only rescaled to their level and range"
            elif each.change is Change.SHIFTED:
                yield f"{no_help}. Only its level is moved, by {each.value.offset:+.2f}"
            elif each.change is Change.NOT_KEPT:
                kept = "It keeps its values, with confidence fitted to these ratings"
                yield f"{no_help}. {kept if each.learned else 'It stays unknown'}"
        if self.lost_labels:
            yield (
                "The values changed too much for the model's rule for labels, so every label will "
                "be unsure. For labels, use the model that you adapted from"
            )

    def _on_words(self, change: Change) -> str:
        if change is Change.CORRECTED and self.card.words:
            return f"The words now get {self.card.words.share:.0%} of the weight in {OVERALL}"
        kept = f"The weights of voice and words in {OVERALL} are unchanged"
        if change is Change.NOT_TRIED:
            return f"{kept}. They need text in {_enough(self.left_out)}"
        return f"{kept}, as no others did better by more than chance could"


def adapt(run: Run, base: Model, folder: Path, text_model: str = DEFAULT) -> Adaptation:
    """Make a copy of ``base`` in the empty ``folder``, corrected where left-out speech gains."""
    _check(run.recipe, base)
    standardiser = Standardiser.load(base.folder)
    parts, left_out = make_folds(read_parts(run, adapting=True))
    origin = f"{', '.join(part.title for part in parts)} with {left_out} left out"
    labelled = {name for part in parts for clip in part.corpus.clips for name in clip.labels}
    known = {str(name): learned for name, learned in base.card.dimensions.items()}
    groups = [(part, group) for part in parts for group in part.groups]
    clips = (clip for _, group in groups for clip in group.clips if "valence" in clip.labels)
    words, weights = rate_words(clips, text_model), base.card.words
    with run.scratch() as scratch:
        prepare_examples(run, base.features, parts, scratch)
        examples = Examples.open(scratch)
        outputs, folds = run_estimator(base.folder, examples), examples.fold[examples.takes]
        validation = CrossValidation(examples, standardiser, outputs, folds, origin)
        adapted = {
            name: validation.adapt(name, known.get(name))
            for name in progress(sorted(labelled), "Adapting", len(labelled))
        }
        if words:
            valence = adapted["valence"]
            texts = {row: _source(groups, examples, row)[2].text for row in valence.estimates}
            said = {row: words.get(text, Dimension()) for row, text in texts.items()}
            adapted[OVERALL], weights = adapt_words(validation, valence, said, weights)
        tried = {
            name: each for name, each in adapted.items() if each.change is not Change.NOT_TRIED
        }
        if not tried:
            raise AffectError(f"no dimension has {_enough(left_out)}")
        _write_networks(base, tried, folder)
        card = _card(run.recipe, base.card, parts, tried)
        rule = adapt_label_rule(base, Model(folder, card), examples)
    card = write_card(card, folder, labels=rule, words=weights)
    scores: dict[str, Any] = {
        f"{origin}, before": {name: each.figures["before"] for name, each in tried.items()},
        f"{origin}, after": {
            name: {"change": each.change.value, **each.figures["after"]}
            for name, each in tried.items()
        },
    }
    for part in parts:
        scores |= part.test_scores(folder, run.workers)
    card = write_card(card, folder, scores=scores)
    on_card = [speakers_on_card(part.corpus, base.card) for part in parts]
    met = any(splits["train"] or splits["dev"] for splits in on_card)
    predictions = list(_predictions(run, parts, groups, examples, tried))
    lost_labels = base.card.labels is not None and rule is None
    return Adaptation(card, adapted, predictions, left_out, met, lost_labels)


def make_folds(parts: Sequence[DatasetPart]) -> tuple[list[DatasetPart], str]:
    """The parts with their groups in folds, and which of ``UNITS`` a fold holds out.

    That is speakers if it can be. One speaker's speech is divided by file, and one file by time.
    """
    pieces = []
    for part in parts:
        kept = (c for c in part.corpus.clips if c.speaker not in part.speakers.test_speakers)
        pieces.append([piece for clip in kept for piece in clip.training_pieces()])
    clips = [clip for own in pieces for clip in own]
    if len(clips) < MIN_CLIPS:
        need = f"adapting needs at least {MIN_CLIPS} rated clips, not {len(clips)}"
        traces = f". Traces count once for each {PIECE_SECONDS:g} s"
        raise AffectError(need + traces if parts[0].corpus.clips[0].traces else need)
    unit = next((name for name, key in UNITS.items() if len(set(map(key, clips))) > 1), None)
    if not unit:
        raise AffectError("adapting needs more than one stretch of speech")
    keys = dict.fromkeys(map(UNITS[unit], clips))
    # Neighbours stay together, as they are the most alike.
    fold_of = {key: at * min(MAX_FOLDS, len(keys)) // len(keys) for at, key in enumerate(keys)}
    folded = []
    for part, own in zip(parts, pieces, strict=True):
        folds = defaultdict(list)
        for clip in own:
            folds[fold_of[UNITS[unit](clip)]].append(clip)
        groups = [
            ClipGroup(speaker, spoken, fold=fold)
            for fold, members in folds.items()
            for speaker, spoken in by_speaker(members).items()
        ]
        folded.append(replace(part, groups=groups))
    return folded, "files" if unit == "speakers" and all(c.anonymous for c in clips) else unit


def _check(recipe: Recipe, base: Model) -> None:
    if extra := sorted(recipe.model_fields_set - SETTINGS):
        raise AffectError(f"--from has no use for the recipe's {', '.join(extra)}")
    if any(entry.leave_out or entry.dev_speakers for entry in recipe.corpora):
        raise AffectError("--from leaves out every speaker in turn: drop leave_out, dev_speakers")
    if base.card.estimator.name != "lstm":
        raise AffectError("--from needs a model that was made by affect-sensing train")
    Pipeline(base)  # A bad model should fail here, not in every worker.


def _enough(left_out: str) -> str:
    """What a dimension needs in order to be adapted."""
    return f"at least {MIN_CLIPS} rated clips with speech, from {left_out} in two or more folds"


def _write_networks(base: Model, tried: Mapping[str, AdaptedDimension], folder: Path) -> None:
    in_order = [tried.get(name, AdaptedDimension(Change.NOT_TRIED)) for name in DIMENSIONS]
    corrections = {"value": [d.value for d in in_order], "spread": [d.spread for d in in_order]}
    write_corrected(base.folder, corrections, folder)
    if (base.folder / EXTRACTOR).exists():
        shutil.copyfile(base.folder / EXTRACTOR, folder / EXTRACTOR)


def _card(
    recipe: Recipe, base: Card, parts: Sequence[DatasetPart], tried: Mapping[str, AdaptedDimension]
) -> Card:
    learned: dict[Any, Any] = {name: each.learned for name, each in tried.items() if each.learned}
    own = {name: value for name, value in recipe.for_card().items() if name in SETTINGS}
    changes = {
        "name": recipe.name,
        "description": recipe.description or f"The model '{base.name}', adapted.",
        "licence": " ".join(filter(None, [recipe.licence, base.licence])),
        "dimensions": {**base.dimensions, **learned},
        "training_data": [*base.training_data, *(part.speakers for part in parts)],
        "recipe": own | {"from": {"name": base.name, **base.recipe}},
    }
    return base.model_copy(update=changes)


def _source(groups: Groups, examples: Examples, row: int) -> tuple[DatasetPart, ClipGroup, Clip]:
    """Where a row of the examples comes from."""
    part, group = groups[examples.group[examples.takes[row]]]
    return part, group, group.pieces[examples.clip[row]]


def _predictions(
    run: Run,
    parts: Sequence[DatasetPart],
    groups: Groups,
    examples: Examples,
    tried: Mapping[str, AdaptedDimension],
) -> Iterator[dict[str, Any]]:
    files: dict[Path, str] = {}
    for part in parts:
        files |= short_names(run.locate(part.entry.path), part.corpus.clips)
    for name, adapted in tried.items():
        for row, numbers in adapted.predictions.items():
            part, group, clip = _source(groups, examples, row)
            end = float(examples.ends[row])
            if clip.traces:
                clip = clip.segment(end - float(examples.durations[row]), end)
            yield {
                "corpus": part.title,
                **clip_cells(clip, files),
                "fold": group.fold,
                "dimension": name,
                **dict(zip(("label", "before", "after"), numbers, strict=True)),
            }
