"""From a recipe's corpora to fine-tuned encoders, each without some of the corpora."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.errors import AffectError
from affect_sensing.stream import Floats
from affect_sensing.support.console import say, watching
from affect_sensing.support.files import file_identity, fingerprint
from affect_sensing.training.cache import CHECKPOINTS, identities, surroundings_identity
from affect_sensing.training.dataset import DatasetPart, Run
from affect_sensing.training.encoder.pretrained import Weights
from affect_sensing.training.encoder.speech import StoredSpeech
from affect_sensing.training.encoder.teacher import Labels, Teacher, for_networks, with_targets
from affect_sensing.training.encoder.tuning import Tuning
from affect_sensing.training.examples import TRAIN, Mask
from affect_sensing.training.recipe import RECORDINGS

# Raise this when a change to fine-tuning or to augmentation makes old checkpoints unfit.
TUNING_VERSION = 1
# How much the teacher's features count, against the five dimensions.
COMPONENTS_WEIGHT = 1.3
MIN_DEVIATION = 0.1
TALKERS = 200
TRACED_SECONDS = 5.0
NOT_FOR_TUNING = {"copies", "long_turn", "not_speech", *RECORDINGS}


def fine_tune(
    run: Run, pretrained: Path, parts: Sequence[DatasetPart], omissions: Sequence[Collection[int]]
) -> list[tuple[Weights, list[DatasetPart]]]:
    """An encoder for each set of corpora to omit, with the parts as its teacher labels them."""
    recipe, settings = run.recipe, run.recipe.fine_tuning
    owners, groups = zip(*_training_groups(parts), strict=True)
    clips = [clip for group in groups for clip in group]
    corpora = np.repeat(owners, list(map(len, groups)))
    speakers = np.repeat(np.arange(len(groups)), list(map(len, groups)))
    labels = Labels.of(clips, recipe.targets.dimensions)
    weights = np.array([part.entry.weight for part in parts], np.float32)[corpora]
    weights *= [recipe.emotion_weights.get(clip.emotion, 1) for clip in clips]
    with run.scratch() as scratch:
        teacher = settings.teacher and Teacher.prepare(run, settings.teacher, groups, scratch / "t")
        tunings, taught = [], []
        for omitted in omissions:
            kept = ~np.isin(corpora, list(omitted))
            if np.isnan(labels.means[kept]).all():
                where = " outside the corpora that are left out" if omitted else ""
                raise AffectError(f"fine-tuning needs labelled training clips{where}")
            if teacher:
                means = teacher.targets(labels, weights * kept, corpora)
                passed_on = for_networks(means, labels, corpora)
                own = {_place(clips[row]): passed_on[row] for row in np.flatnonzero(kept)}
                taught.append([_relabelled(part, own) for part in parts])
                components = _evened(teacher.components(kept, speakers), kept, COMPONENTS_WEIGHT)
                targets = np.column_stack([_evened(means, kept, 1.0), components])
            else:
                taught.append(list(parts))
                targets = _evened(labels.means, kept, 1.0)
            chances = weights * (kept & np.isfinite(targets).any(axis=1))
            tunings.append(_plan(run, pretrained, clips, targets, chances))
        _run_all(run, tunings, clips, scratch)
    return [(tuning.result(), own) for tuning, own in zip(tunings, taught, strict=True)]


def _training_groups(parts: Sequence[DatasetPart]) -> Iterator[tuple[int, list[Clip]]]:
    """Each training group's corpus and clips. A traced clip is cut into ones with fixed labels."""
    for index, part in enumerate(parts):
        for group in (group for group in part.groups if group.split == TRAIN):
            cut = (c.pieces(TRACED_SECONDS) if c.traces else [c] for c in group.pieces)
            yield index, [piece for pieces in cut for piece in pieces]


def _evened(targets: Floats, kept: Mask, weight: float) -> Floats:
    """Scaled so that each column counts alike in the loss, and all together for ``weight``."""
    deviations = np.ma.masked_invalid(targets[kept]).std(axis=0).filled(1)
    scales = np.sqrt(weight / targets.shape[1]) / np.maximum(deviations, MIN_DEVIATION)
    return np.asarray(targets * scales, np.float32)


def _place(clip: Clip) -> tuple[object, ...]:
    return clip.path, clip.start, clip.end, clip.speaker


def _relabelled(part: DatasetPart, targets: dict[tuple[object, ...], Floats]) -> DatasetPart:
    """Traces stay as they are, since they say more than one target for a clip can."""

    def relabel(clip: Clip) -> Clip:
        own = targets.get(_place(clip))
        return clip if own is None or clip.traces else with_targets(clip, own)

    return replace(
        part, groups=[replace(g, clips=list(map(relabel, g.pieces))) for g in part.groups]
    )


def _plan(
    run: Run, pretrained: Path, clips: Sequence[Clip], targets: Floats, chances: Floats
) -> Tuning:
    recipe, drawn = run.recipe, np.flatnonzero(chances)
    talkers = [clips[row] for row in drawn[:: 1 + len(drawn) // TALKERS]]
    around = replace(run.surroundings(), talkers=talkers)
    name = fingerprint(
        TUNING_VERSION,
        recipe.seed,
        file_identity(pretrained),
        recipe.encoder.layers,
        recipe.encoder.stride,
        recipe.fine_tuning.model_dump(exclude={"teacher"}),
        recipe.augmentation.model_dump(exclude=NOT_FOR_TUNING),
        surroundings_identity(around),
        identities(clips),
        hashlib.sha256(targets.tobytes() + chances.tobytes()).hexdigest(),
    )
    checkpoint = run.cache / CHECKPOINTS / f"{name}-encoder.safetensors"
    return Tuning(recipe, pretrained, targets, chances, around, checkpoint)


def _run_all(run: Run, tunings: Sequence[Tuning], clips: Sequence[Clip], scratch: Path) -> None:
    def steps_done() -> int:
        return sum(tuning.steps_done() for tuning in tunings)

    total = run.recipe.fine_tuning.steps * len(tunings)
    say(f"Fine-tuning: {steps_done():,} of {total:,} steps in {run.cache}")
    if steps_done() < total:
        speech = StoredSpeech.write(clips, scratch / "speech", run.workers)
        with watching("Fine-tuning", lambda: steps_done() / total):
            list(run.workers.map(partial(Tuning.run, speech=speech), tunings))
