"""Wöllmer et al. 2008: its experiments, and its tables 2 to 4 beside its figures on SAL."""

from itertools import product
from statistics import fmean
from typing import Any, get_args

import numpy as np

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.metrics import mean
from affect_sensing.studies.baselines import to_levels
from affect_sensing.studies.corpus import StudyCorpus
from affect_sensing.studies.recipe import Normalisation
from affect_sensing.studies.results import Experiment, Factors, StudyResults
from affect_sensing.studies.study import Claim, ResultTable, Study, beside, figure, findings
from affect_sensing.training.examples import TEST

DIMENSIONS = ("activation", "valence")
NORMALISATIONS: tuple[str, ...] = get_args(Normalisation)
LEVELS = ("4", "7")
# The longest that the feature stage allows, so that a turn of up to 10 s is one segment.
WHOLE_TURNS = {"step": 10, "length": 30}
CELLS = 32

# The paper's figures, each in the order of NORMALISATIONS.
PUBLISHED = {
    ("svm", "4", "activation", "exact"): (44.4, 41.9, 46.3, 44.1, 45.1, 45.5),
    ("svm", "4", "activation", "within_one"): (91.4, 89.2, 94.2, 92.2, 93.9, 92.5),
    ("svm", "4", "valence", "exact"): (43.7, 32.7, 44.4, 41.2, 44.6, 41.2),
    ("svm", "4", "valence", "within_one"): (87.3, 79.2, 86.9, 86.1, 86.8, 86.6),
    ("svm", "7", "activation", "exact"): (26.4, 25.4, 30.8, 28.1, 30.2, 30.3),
    ("svm", "7", "activation", "within_one"): (67.6, 70.3, 73.4, 71.4, 73.2, 73.1),
    ("svm", "7", "valence", "exact"): (22.4, 17.8, 24.6, 22.4, 24.4, 20.7),
    ("svm", "7", "valence", "within_one"): (55.4, 49.7, 61.2, 63.1, 62.0, 57.1),
    ("crf", "4", "activation", "exact"): (46.4, 39.2, 46.6, 44.1, 50.8, 45.3),
    ("crf", "4", "activation", "within_one"): (91.5, 88.3, 93.9, 95.4, 95.0, 94.1),
    ("crf", "4", "valence", "exact"): (43.7, 32.4, 45.6, 36.6, 44.9, 34.7),
    ("crf", "4", "valence", "within_one"): (88.6, 76.8, 88.3, 79.0, 88.0, 81.9),
    ("crf", "7", "activation", "exact"): (27.8, 28.0, 32.5, 31.7, 31.5, 26.1),
    ("crf", "7", "activation", "within_one"): (71.2, 69.2, 77.5, 77.8, 73.4, 70.9),
    ("crf", "7", "valence", "exact"): (20.9, 18.3, 29.7, 25.8, 27.0, 21.7),
    ("crf", "7", "valence", "within_one"): (52.0, 45.8, 65.1, 64.9, 62.4, 62.7),
    ("svr", "", "activation", "mse"): (0.12, 0.10, 0.12, 0.12, 0.12, 0.12),
    ("svr", "", "valence", "mse"): (0.19, 0.19, 0.20, 0.18, 0.20, 0.18),
    ("lstm", "", "activation", "mse"): (0.10, 0.13, 0.14, 0.12, 0.14, 0.08),
    ("lstm", "", "valence", "mse"): (0.22, 0.21, 0.18, 0.25, 0.20, 0.25),
}
RATERS_MSE = {"activation": 0.08, "valence": 0.07}


class Paper2008(Study):
    """Six normalisations, LSTM against SVR, and CRF against SVM."""

    def experiments(self) -> list[Experiment]:
        corpus = self.corpus
        if not _dimensions(corpus):
            raise AffectError("the 2008 study needs labels for activation or valence")
        lstm = {"network": {"cells": [CELLS]}, "fitting": self.fitting("bptt", input_noise=0)}
        learners: dict[Any, Any] = {("lstm", ""): lstm, ("svr", ""): {"baseline": "svr"}}
        for kind, levels in product(("svm", "crf"), LEVELS):
            learners[kind, levels] = {"baseline": {"kind": kind, "levels": levels}}
        return [
            self.experiment(
                _factors(kind, levels, method),
                extractor="hierarchical",
                segments=WHOLE_TURNS,
                selection="floating",
                targets={"dimensions": [name], "spread": False},
                normalisation=method,
                **settings,
            )
            for method, name in product(_methods(corpus), _dimensions(corpus))
            for (kind, levels), settings in learners.items()
        ]

    def tables(self, results: StudyResults) -> list[ResultTable]:
        return [
            findings(results, _claims()),
            _classifiers(self.corpus, results, "Table 2: SVM", "svm"),
            _classifiers(self.corpus, results, "Table 3: CRF", "crf"),
            _regressors(self.corpus, results),
        ]


def _dimensions(corpus: StudyCorpus) -> list[str]:
    return [name for name in DIMENSIONS if name in corpus.dimensions]


def _methods(corpus: StudyCorpus) -> list[str]:
    return [m for m in NORMALISATIONS if m.endswith("_all") or corpus.part.corpus.knows_speakers]


def _factors(kind: str, levels: str, method: str) -> dict[str, str]:
    scaling, _, over = method.partition("_")
    return {"kind": kind, "levels": levels, "normalisation": scaling, "over": over}


def _claims() -> list[Claim]:
    def published(measure: str, side: Factors) -> float:
        return fmean(
            value
            for (kind, count, name, its_measure), values in PUBLISHED.items()
            for method, value in zip(NORMALISATIONS, values, strict=True)
            if its_measure == measure
            and side.items() <= {**_factors(kind, count, method), "dimension": name}.items()
        )

    def claim(text: str, measure: str, factor: str, *levels: str, **fixed: str) -> Claim:
        better, worse = ({**fixed, factor: level} for level in levels)
        gain = published(measure, better) - published(measure, worse)
        return Claim(text, measure, better, worse, -gain if measure == "mse" else gain)

    return [
        claim("LSTM beats SVR on activation", "mse", "kind", "lstm", "svr", dimension="activation"),
        claim("CRF beats SVM", "exact", "kind", "crf", "svm"),
        claim("CRF beats SVM within one level", "within_one", "kind", "crf", "svm"),
        claim("Activation is easier than valence", "exact", "dimension", *DIMENSIONS),
        claim("Activation has the lower error", "mse", "dimension", *DIMENSIONS),
        claim("Classifiers do better with NRM than MVS", "exact", "normalisation", "nrm", "mvs"),
        claim("Classifiers do better normalised over all speakers", "exact", "over", "all", "spk"),
    ]


def _row(results: StudyResults, method: str, columns: list[tuple[str, str, str, str]]) -> list[str]:
    return [
        beside(
            results.mean(measure, {**_factors(kind, levels, method), "dimension": name}),
            PUBLISHED[kind, levels, name, measure][NORMALISATIONS.index(method)],
            measure,
        )
        for kind, levels, name, measure in columns
    ]


def _classifiers(corpus: StudyCorpus, results: StudyResults, title: str, kind: str) -> ResultTable:
    pairs = list(product(_dimensions(corpus), ("exact", "within_one")))
    rows = []
    for levels in LEVELS:
        columns = [(kind, levels, name, measure) for name, measure in pairs]
        rows += [[levels, method, *_row(results, method, columns)] for method in _methods(corpus)]
        chance = [_commonest_level(results, name, int(levels), measure) for name, measure in pairs]
        rows.append([levels, "Always the commonest level", *chance])
    headings = [f"{name}, {measure.replace('_', ' ')}" for name, measure in pairs]
    note = "Percent of test turns, with the paper's in brackets."
    return ResultTable(title, note, ["Levels", "Normalisation", *headings], rows)


def _commonest_level(results: StudyResults, name: str, count: int, measure: str) -> str:
    train, test = (to_levels(labels, count) for labels in results.labels(name))
    off = np.abs(test - np.bincount(train).argmax())
    return figure(100 * mean(off <= (measure == "within_one")), measure)


def _regressors(corpus: StudyCorpus, results: StudyResults) -> ResultTable:
    pairs = list(product(_dimensions(corpus), ("svr", "lstm")))
    columns = [(kind, "", name, "mse") for name, kind in pairs]
    rows = [[method, *_row(results, method, columns)] for method in _methods(corpus)]
    constant, raters = ["Always the training mean"], ["A rater against the raters' mean"]
    for name, _ in pairs:
        train, test = results.labels(name)
        constant.append(figure(mean((test - train.mean()) ** 2), "mse"))
        turns = [
            piece
            for clip in corpus.clips(TEST)
            for piece in (clip.pieces(WHOLE_TURNS["step"]) if clip.traces else [clip])
        ]
        labels = [turn.labels[name] for turn in turns if name in turn.labels]
        panels = [label.ratings for label in labels if len(label.ratings) > 1 and not label.derived]
        raters.append(beside(mean(list(map(np.var, panels))), RATERS_MSE[name], "mse"))
    headings = [f"{name}, {kind.upper()}" for name, kind in pairs]
    note = "Mean squared error on the test turns, with the paper's in brackets."
    title = "Table 4: SVR and LSTM"
    return ResultTable(title, note, ["Normalisation", *headings], [*rows, constant, raters])
