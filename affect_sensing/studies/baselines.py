"""The learners that the papers set against their networks. None is ever saved as a model."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pycrfsuite
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OneVsOneClassifier
from sklearn.svm import LinearSVC, LinearSVR

from affect_sensing.stream import Floats
from affect_sensing.studies.recipe import BaselineSettings
from affect_sensing.support.console import say
from affect_sensing.training.examples import Examples, Indices

# The 2012 paper used WEKA, whose tube is this wide on a target that it scales to 0..1.
SVR_EPSILON = 0.001
SVR_TOLERANCE = 0.01
MAX_ITERATIONS = 100_000


def to_levels(values: ArrayLike, count: int) -> Indices:
    """Which of ``count`` equal parts of -1 to 1 each value lies in. An edge counts upwards."""
    levels = np.floor((np.asarray(values, float) + 1) / 2 * count)
    return np.asarray(np.clip(levels, 0, count - 1), np.int64)


def fit_and_predict(
    settings: BaselineSettings, examples: Examples, column: int, train: Indices, scored: Indices
) -> Floats:
    """Learn one target from the takes ``train``, and estimate each segment of ``scored``.

    A classifier's estimate is the middle of the level that it chose.
    """
    rows, owners = examples.rows(train)
    known = np.isfinite(examples.targets[rows, column])
    rows, owners = rows[known], owners[known]
    values, targets = examples.values[rows], examples.targets[rows, column]
    new_rows, new_owners = examples.rows(scored)
    new = examples.values[new_rows]
    if settings.kind == "svr":
        return _svr(settings, values, targets, new)
    levels = to_levels(targets, settings.levels)
    if not np.ptp(levels):
        said = np.full(len(new), levels[0])
    elif settings.kind == "svm":
        # One level against all others cannot be linear for a level in the middle.
        machines = OneVsOneClassifier(LinearSVC(C=settings.complexity, dual=False))
        said = machines.fit(values.astype(float), levels).predict(new.astype(float))
    else:
        cuts, new_cuts = (np.flatnonzero(np.diff(takes)) + 1 for takes in (owners, new_owners))
        sequences = np.split(values, cuts), np.split(levels, cuts), np.split(new, new_cuts)
        said = _crf(settings, *sequences)
    return np.asarray((2 * said + 1) / settings.levels - 1, np.float32)


def _svr(settings: BaselineSettings, values: Floats, targets: Floats, new: Floats) -> Floats:
    machine = LinearSVR(
        C=settings.complexity,
        epsilon=SVR_EPSILON,
        tol=SVR_TOLERANCE,
        max_iter=MAX_ITERATIONS,
        dual=True,
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        machine.fit(values, targets)
    if machine.n_iter_ >= MAX_ITERATIONS:
        say("An SVR did not converge, so its score may be too low")
    return np.asarray(machine.predict(new), np.float32)


def _crf(
    settings: BaselineSettings,
    sequences: Sequence[Floats],
    levels: Sequence[Indices],
    new: Sequence[Floats],
) -> Indices:
    parameters = {
        "c2": 1 / (2 * settings.complexity),
        # CRFsuite takes a feature's sum for its frequency, and would drop the negative ones.
        "feature.minfreq": -1e30,
        "feature.possible_states": True,
        "feature.possible_transitions": True,
    }
    trainer = pycrfsuite.Trainer(params=parameters, verbose=False)
    for sequence, labels in zip(sequences, levels, strict=True):
        trainer.append(_items(sequence), [str(label) for label in labels])
    tagger = pycrfsuite.Tagger()
    with tempfile.TemporaryDirectory() as scratch:
        trainer.train(path := str(Path(scratch, "crf")))
        with tagger.open(path):
            return np.array([int(tag) for sequence in new for tag in tagger.tag(_items(sequence))])


def _items(sequence: Floats) -> list[dict[str, float]]:
    return [{"bias": 1.0, **{str(k): v for k, v in enumerate(row)}} for row in sequence.tolist()]
