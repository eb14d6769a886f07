"""A larger encoder's opinion of each training clip, blended into the clip's labels."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.corpora.labels import POINTS, Label, from_intention
from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.support.console import progress
from affect_sensing.training.cache import CLIPS_IN_SHARD
from affect_sensing.training.dataset import Run
from affect_sensing.training.encoder.pretrained import find_checkpoint, read_encoder
from affect_sensing.training.encoder.teacher_features import TeacherShard
from affect_sensing.training.examples import (
    UNKNOWN,
    Indices,
    Mask,
    StoredRows,
    in_pieces,
    store_rows,
)
from affect_sensing.training.recipe import TeacherSettings
from affect_sensing.training.ridge import fit_ridge
from affect_sensing.training.standardising import standardise

INTENSITY, VALENCE = (DIMENSIONS.index(name) for name in ("intensity", "valence"))
SAMPLE_CLIPS = 10_000
COMPONENTS = 64
PENALTY = 3.0
# Much of what a teacher hears in plain speech is the voice itself, so only this share is kept.
PLAIN_RANGE = 0.5
# A little above the -0.78 that CREMA-D's listeners give to neutral speech.
PLAIN_INTENSITY = -0.65


@dataclass(frozen=True)
class Labels:
    """Each array is clips by dimensions, with NaN for what is unknown or is not to be learned."""

    means: Floats
    rated: Mask
    intended: Floats
    """The means, but with derived ones from the acted emotion alone. What is learned from a few
    noisy votes carries over less well."""
    plain: Mask
    """Whether a clip was neither acted nor rated."""

    @classmethod
    def of(cls, clips: Sequence[Clip], wanted: Collection[str]) -> "Labels":
        def table(labels: Iterable[Mapping[str, Label]]) -> Floats:
            means = [[each.get(name, UNKNOWN).mean for name in DIMENSIONS] for each in labels]
            return np.where(np.isin(DIMENSIONS, list(wanted)), means, np.nan).astype(np.float32)

        means = table(clip.labels for clip in clips)
        ratings = ({n: own for n, own in clip.labels.items() if not own.derived} for clip in clips)
        rated = np.isfinite(table(ratings))
        acted = table(from_intention(c.emotion) if c.emotion in POINTS else {} for c in clips)
        intended = np.where(rated | np.isnan(acted + means), means, acted)
        return cls(means, rated, intended, np.array([clip.is_plain for clip in clips]))


@dataclass(frozen=True)
class Teacher:
    """Its ``features`` have a row for each clip."""

    features: StoredRows
    share: float

    @classmethod
    def prepare(
        cls, run: Run, settings: TeacherSettings, groups: Sequence[Sequence[Clip]], path: Path
    ) -> "Teacher":
        """Extract what the cache lacks, and gather the features of all the groups in ``path``."""
        checkpoint, layers = find_checkpoint(run, settings), tuple(settings.layers)
        shards = [
            TeacherShard(checkpoint, layers, clips[first : first + CLIPS_IN_SHARD], run.cache)
            for clips in groups
            for first in range(0, len(clips), CLIPS_IN_SHARD)
        ]
        if missing := [shard for shard in shards if not shard.path.exists()]:
            read_encoder(checkpoint, max(layers))  # A bad one should fail here, not in each worker.
            extracted = run.workers.map(TeacherShard.extract, missing)
            list(progress(extracted, "Extracting the teacher's features", len(missing)))
        store_rows(path, sum(map(len, groups)), (np.load(shard.path) for shard in shards))
        return cls(StoredRows(path), settings.share)

    def targets(self, labels: Labels, weights: Floats, corpora: Indices) -> Floats:
        """For clips by dimensions, the derived labels blended with a ridge regression's answers.

        A rating stays as it is, and an answer stands alone where there is no label. Clips of no
        weight teach the regression nothing.
        """
        means, labelled = labels.means, np.isfinite(labels.means).sum(axis=1) > 0
        rows = np.flatnonzero(labelled & (weights > 0))
        inputs = self._standardised_as(rows)
        pieces = ((inputs(p), labels.intended[p], weights[p]) for p in in_pieces(rows))
        matrix, offsets = fit_ridge(pieces, PENALTY, stretch=True)
        everyone = in_pieces(np.arange(len(means)))
        answers = np.concatenate([inputs(piece) @ matrix.T + offsets for piece in everyone])
        answers[:, np.isnan(means[rows]).all(axis=0)] = np.nan
        _centre_plain_speech(answers, corpora, labels)
        blended = np.where(labels.rated, means, means + self.share * (answers - means))
        return np.asarray(np.clip(np.where(np.isnan(means), answers, blended), -1, 1), np.float32)

    def components(self, kept: Mask, speakers: Indices) -> Floats:
        """Each clip's features, along the directions in which one speaker's clips differ most.

        They tell far more of how a clip is spoken than five targets can, and little of by whom.
        """
        rows = _sample(np.flatnonzero(kept))
        inputs = self._standardised_as(rows)
        within = inputs(rows)
        for speaker in np.unique(speakers[rows]):
            own = speakers[rows] == speaker
            within[own] -= within[own].mean(axis=0)
        directions = np.linalg.eigh(within.T @ within)[1][
            :, -min(COMPONENTS, len(rows) // 10 + 1) :
        ]
        return np.concatenate([inputs(p) @ directions for p in in_pieces(np.arange(len(kept)))])

    def _standardised_as(self, rows: Indices) -> Callable[[Indices], Floats]:
        sample = self.features[_sample(rows)]
        mean, scale = sample.mean(axis=0), 1 / np.maximum(sample.std(axis=0), 1e-6)
        return lambda wanted: standardise(self.features[wanted], mean, scale)


def _sample(rows: Indices) -> Indices:
    return rows[:: 1 + len(rows) // SAMPLE_CLIPS]


def _centre_plain_speech(answers: Floats, corpora: Indices, labels: Labels) -> None:
    """Actors sound dull only to sound sad, so a teacher takes all dull speech for unpleasant.

    In a corpus of plain speech it only orders the clips, around the labels' mean or a valence of 0.
    """
    unlabelled = np.where(np.arange(len(DIMENSIONS)) == VALENCE, 0, np.nan)
    for corpus in np.setdiff1d(corpora, corpora[~labels.plain]):
        own = answers[corpora == corpus]
        centres = np.ma.masked_invalid(labels.means[corpora == corpus]).mean(0).filled(unlabelled)
        centred = centres + PLAIN_RANGE * (own - own.mean(axis=0))
        answers[corpora == corpus] = np.where(np.isnan(centres), own, centred)


def for_networks(targets: Floats, labels: Labels, corpora: Indices) -> Floats:
    """The targets without the answers that teach an encoder well, but would mislead a user.

    Those stand in for missing labels, and carry each corpus's bias. Plain speech keeps them for
    want of others, around the intensity of speech without emotion.
    """
    kept = np.where(np.isnan(labels.means) & ~labels.plain[:, None], np.nan, targets)
    for corpus in np.setdiff1d(corpora, corpora[~labels.plain]):
        own = kept[corpora == corpus, INTENSITY]
        kept[corpora == corpus, INTENSITY] = PLAIN_INTENSITY + PLAIN_RANGE * (own - own.mean())
    return np.asarray(np.clip(kept, -1, 1), np.float32)


def with_targets(clip: Clip, targets: Floats) -> Clip:
    """The clip with these means in its labels. What no listener rated is marked as derived."""
    known = clip.labels
    labels = {
        name: replace(known[name], mean=mean) if name in known else Label(mean, derived=True)
        for name, mean in zip(DIMENSIONS, targets.tolist(), strict=True)
        if np.isfinite(mean)
    }
    return replace(clip, labels=labels)
