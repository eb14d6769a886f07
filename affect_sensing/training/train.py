"""From a recipe to a model's folder: its networks are fitted, calibrated and scored."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.splits import sample
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.scoring import Prediction, by_sex, card_scores, predict_clips
from affect_sensing.model.card import FORMAT_VERSION, Card, LearnedDimension
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.console import say
from affect_sensing.training.calibration import UNCHECKED_CEILING, calibrate
from affect_sensing.training.dataset import DatasetPart, Run, prepare_examples, read_parts
from affect_sensing.training.encoder.preparing import prepare_features
from affect_sensing.training.ensemble import Ensemble
from affect_sensing.training.examples import DEV, MEANS, SPREADS
from affect_sensing.training.fitting.epochs import fit_all
from affect_sensing.training.fitting.trainer import Trainer
from affect_sensing.training.labelling import rule_for_corpora
from affect_sensing.training.recipe import CARD_FIELDS
from affect_sensing.training.saving import write_card
from affect_sensing.training.scale import Scale

CLIPS_FOR_LABELS = 600


def train(run: Run, trainer: Trainer, folder: Path) -> Card:
    """Make the model in the empty ``folder``. What the cache holds of the work is not redone."""
    recipe = run.recipe
    if len(recipe.corpora) == 1 and recipe.corpora[0].leave_out:
        raise AffectError("leave_out needs another corpus to train on")
    parts = read_parts(run)
    with run.scratch() as scratch:
        final, left_out, their_extractor = _plan_ensembles(run, trainer, parts, folder, scratch)
        used, offered = len(final.standardiser.columns), final.examples.values.shape[1]
        say(f"Using {used} of {offered} features")
        fit_all([fit for each in (final, *left_out.values()) for fit in each.fits], run.workers)

        say("Calibrating")
        if recipe.rescale:
            rescale(final, left_out)
        card = Card(
            format_version=FORMAT_VERSION,
            dimensions=learned_dimensions(final, left_out),
            training_data=[part.speakers for part in parts],
            recipe=recipe.for_card(),
            **recipe.model_dump(include=CARD_FIELDS),
        )
        final.write_model(card, folder)
        scores: dict[str, Any] = {}
        for_labels: dict[str, list[Prediction]] = {}
        for index, part in enumerate(parts):
            scores |= part.test_scores(folder, run.workers)
            if part.title in left_out:
                other = shutil.copytree(their_extractor, scratch / f"without-{index}")
                left_out[part.title].write_model(card, other)
                predictions = predict_clips(other, part.corpus.clips, run.workers)
                scores |= _left_out_scores(part, predictions)
                tested = part.speakers.test_speakers
                own = [each for each in predictions if each.clip.speaker not in tested]
                for_labels[f"{part.title} left out"] = own
            else:
                for_labels[part.title] = predict_clips(folder, _clips_for_labels(part), run.workers)
    return write_card(card, folder, scores=scores, labels=rule_for_corpora(for_labels))


def _clips_for_labels(part: DatasetPart) -> list[Clip]:
    """The dev speakers' acted clips, and plain speech of any but the test speakers."""
    clips = [
        clip
        for group in part.groups
        for clip in group.pieces
        if clip.is_plain or (clip.emotion and group.split == DEV)
    ]
    return sample(clips, CLIPS_FOR_LABELS)


def _left_out_scores(part: DatasetPart, predictions: Sequence[Prediction]) -> dict[str, Any]:
    """How the recipe does without this corpus. Only its test speakers are new to calibration."""
    tested = [p for p in predictions if p.clip.speaker in part.speakers.test_speakers]
    groups = {"": predictions, ", test speakers": tested}
    groups |= {f", {name}": group for name, group in by_sex(predictions).items()}
    return {f"{part.title} left out{k}": card_scores(group) for k, group in groups.items() if group}


def _plan_ensembles(
    run: Run, trainer: Trainer, parts: Sequence[DatasetPart], folder: Path, scratch: Path
) -> tuple[Ensemble, dict[str, Ensemble], Path]:
    """The model's own, one for each corpus that is left out, and the folder of their extractor.

    Fine-tuning is slow, so those share one encoder that has heard none of the left-out corpora.
    """
    omitted = [index for index, part in enumerate(parts) if part.entry.leave_out]
    omissions: dict[Path, Sequence[int]] = {folder: []}
    if omitted and run.recipe.fine_tuning.steps:
        omissions[Path(tempfile.mkdtemp(dir=scratch))] = omitted
    gathered = []
    for number, (features, taught) in enumerate(prepare_features(run, parts, omissions)):
        examples = scratch / f"examples-{number}"
        gathered.append((examples, prepare_examples(run, features, taught, examples)))
    left_out = {parts[i].title: Ensemble(run, trainer, *gathered[-1], without=i) for i in omitted}
    return Ensemble(run, trainer, *gathered[0]), left_out, list(omissions)[-1]


def rescale(final: Ensemble, left_out: Mapping[str, Ensemble]) -> None:
    """Fit each one's scale on the left-out corpora, or else on the dev speakers.

    An ensemble's own left-out corpus has no say in its scale, so that its scores stay honest.
    """
    on_dev = {name: final.unscaled(name) for name in DIMENSIONS}
    tests = {each: {n: each.unscaled(n) for n in DIMENSIONS} for each in left_out.values()}
    for ensemble in (final, *tests):
        others = [found for other, found in tests.items() if other is not ensemble]
        pooled = {name: [test for found in others for test in found[name]] for name in DIMENSIONS}
        ensemble.scale = Scale.fit([pooled[name] or on_dev[name] for name in DIMENSIONS])


def learned_dimensions(
    final: Ensemble, left_out: Mapping[str, Ensemble]
) -> dict[str, LearnedDimension]:
    """The card's dimensions, each calibrated on the hardest test that there is for it.

    Listeners' ratings come before derived labels, and left-out corpora before dev speakers.
    """
    on_dev = [final.outcomes("dev speakers")]
    on_left_out = [ensemble.outcomes(f"{title} left out") for title, ensemble in left_out.items()]
    # Nobody can check a derived dimension, so it may be no surer than the weakest rated one.
    checked = [each for found in on_left_out or on_dev for each in found.values() if each.rated]
    ceiling = min((each.hit_rate for each in checked), default=UNCHECKED_CEILING)
    rated, spreads = final.examples.rated[final.train], final.learned(SPREADS)
    dimensions = {}
    for name in final.learned(MEANS):
        candidates = (
            [found[name, by_listeners] for found in places if (name, by_listeners) in found]
            for by_listeners in (True, False)
            for places in (on_left_out, on_dev)
        )
        tests = next(filter(None, candidates), [])
        own_ceiling = 1.0 if any(outcomes.rated for outcomes in tests) else ceiling
        dimensions[name] = LearnedDimension(
            derived=not rated[:, DIMENSIONS.index(name)].any(),
            has_spread=name in spreads,
            calibration=calibrate(tests, has_spread=name in spreads, ceiling=own_ceiling),
        )
    return dimensions
