"""Eyben, Wöllmer and Schuller 2012: its experiments, and its tables IX to XIV and XVI."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from statistics import fmean
from typing import Any

from affect_sensing.stream import DIMENSIONS
from affect_sensing.studies.corpus import StudyCorpus
from affect_sensing.studies.results import Experiment, ExperimentScore, Factors, StudyResults
from affect_sensing.studies.study import Claim, ResultTable, Study, beside, figure, findings

SETS = {"A": "set_a", "B": "set_b"}
TARGETS = ("1", "2", "5", "10")
FRAME_DIMENSIONS = ("activation", "expectation", "valence")
FRAME_BATCH = 32
SVR = {"kind": "svr", "size": "", "direction": "", "optimiser": ""}


def learner(name: str) -> Factors:
    """The factors of a name such as ``T2 rb rnn``: r is Rprop, and b is bidirectional."""
    size, *marks = name.split()
    return {
        "kind": "rnn" if "rnn" in marks else "feedforward" if "nn" in marks else "lstm",
        "size": size,
        "direction": "both" if {"b", "rb"} & set(marks) else "one-way",
        "optimiser": "rprop" if {"r", "rb"} & set(marks) else "bptt",
    }


LSTMS = [f"T{size} {marks}".strip() for size in (1, 2, 3) for marks in ("", "b", "r", "rb")]
NETWORKS = [*LSTMS, "T2 nn", "T2 rnn", "T2 r nn", "T2 r rnn"]
FRAME_MARKS = ("r", "rb", "b")

# The paper's figures, all Pearson's r. Lists of five are in the order of DIMENSIONS.
BEST = dict(zip(DIMENSIONS, (0.812, 0.624, 0.673, 0.670, 0.576), strict=True))
BEST_SPREAD = dict(zip(DIMENSIONS, (0.241, 0.306, 0.237, 0.412, 0.125), strict=True))
BY_LEARNER = {
    "LSTM": (0.757, 0.549, 0.579, 0.520, 0.454),
    "RNN": (0.725, 0.302, 0.518, 0.511, 0.172),
    "Feed-forward": (0.709, -0.029, 0.461, 0.361, 0.035),
    "SVR": (0.653, 0.190, 0.503, 0.367, -0.085),
}
BY_NETWORK = {  # With 1 target, and with 10.
    "T1": (0.513, 0.530),
    "T1 b": (0.543, 0.552),
    "T1 r": (0.551, 0.585),
    "T1 rb": (0.583, 0.590),
    "T2": (0.506, 0.501),
    "T2 b": (0.512, 0.523),
    "T2 r": (0.524, 0.544),
    "T2 rb": (0.566, 0.582),
    "T3": (0.526, 0.481),
    "T3 b": (0.499, 0.500),
    "T3 r": (0.577, 0.564),
    "T3 rb": (0.583, 0.563),
    "T2 nn": (0.368, 0.430),
    "T2 rnn": (0.475, 0.458),
    "T2 r nn": (0.368, 0.387),
    "T2 r rnn": (0.462, 0.433),
}
BY_SET = {"A": 0.535, "B": 0.519}
BY_TARGETS = {
    ("1", "joint"): 0.529,
    ("2", "joint"): 0.533,
    ("5", "joint"): 0.529,
    ("10", "joint"): 0.543,
    ("1", "own"): 0.487,
    ("2", "own"): 0.447,
}
ON_FRAMES = {  # In the order of FRAME_DIMENSIONS.
    ("1", "r"): (0.082, 0.355, -0.006),
    ("1", "rb"): (0.123, 0.323, 0.003),
    ("1", "b"): (0.271, 0.279, 0.090),
    ("5", "r"): (0.560, 0.110, 0.116),
    ("5", "rb"): (0.469, 0.056, 0.295),
    ("5", "b"): (0.378, 0.056, 0.296),
}

JOINT = {"input": "segments", "selection": "joint"}
LSTM = {**JOINT, "kind": "lstm"}
FRAMES = {"input": "frames", "selection": "none"}
LEARNERS = dict(zip(BY_LEARNER, [*map(learner, ("T2 r", "T2 r rnn", "T2 r nn")), SVR], strict=True))


class Paper2012(Study):
    """Feature sets, networks, optimisers, numbers of targets, and frames against segments."""

    def experiments(self) -> list[Experiment]:
        """The small grid tries every network with all targets, and varies the rest on ``T2 r``."""
        counts = TARGETS if self.corpus.has_spread else ("1", "5")
        if self.full_grid:
            joint = list(product(NETWORKS, counts))
        else:
            joint = [*product(NETWORKS, counts[-1:]), *product(["T2 r"], counts)]
            joint += product(["T2 r nn", "T2 r rnn"], ["1"])
        own = product(LSTMS if self.full_grid else ["T2 r"], [n for n in counts if n in ("1", "2")])
        on_segments = [
            *((learner(name), count, "joint") for name, count in joint),
            *((learner(name), count, "own") for name, count in own),
            (SVR, "1", "joint"),
        ]
        places = [(features, "segments", *place) for features in SETS for place in on_segments]
        size, on_frames = ("T1", ["5", "1"]) if self.full_grid else ("T3", ["5"])
        for name in (f"{size} {marks}" for marks in FRAME_MARKS):
            places.append(("A", "segments", learner(name), "5", "joint"))
            places += [("A", "frames", learner(name), n, "none") for n in on_frames]
        grid = [
            {"set": features, "input": unit, **network, "targets": count, "selection": selection}
            for features, unit, network, count, selection in places
        ]
        distinct = {tuple(factors.values()): factors for factors in grid}.values()
        return [each for factors in distinct for each in self._experiments(factors)]

    def _experiments(self, factors: Factors) -> Iterator[Experiment]:
        by_frame = factors["input"] == "frames"
        settings: dict[str, Any] = {
            "extractor": "frames" if by_frame else SETS[factors["set"]],
            "selection": "none" if by_frame else "cfs",
            "select_for": "targets" if factors["selection"] == "own" else "all",
        }
        if factors["kind"] == "svr":
            settings["baseline"] = "svr"
        else:
            settings["network"] = {
                "kind": factors["kind"],
                "cells": factors["size"],
                "bidirectional": factors["direction"] == "both",
            }
            batch = {"batch_size": FRAME_BATCH} if by_frame else {}
            settings["fitting"] = self.fitting(factors["optimiser"], stop_on="correlation", **batch)
        known = self.corpus.dimensions
        alone = [[name] for name in known if name in FRAME_DIMENSIONS or not by_frame]
        for dimensions in alone if factors["targets"] in ("1", "2") else [known]:
            targets = {"dimensions": dimensions, "spread": factors["targets"] in ("2", "10")}
            yield self.experiment(factors, targets=targets, **settings)

    def tables(self, results: StudyResults) -> list[ResultTable]:
        corpus = self.corpus
        tables = [
            findings(results, _claims(corpus)),
            _best(corpus, results, "IX", "mean"),
            _learners(corpus, results),
            _networks(results),
            _sets(results),
            _targets(results),
            _best(corpus, results, "XIV", "spread"),
            _frames(results),
        ]
        count = len(corpus.dimensions)
        if count < len(DIMENSIONS):
            fewer = f" The paper's 5 and 10 targets stand for {count} and {2 * count} here."
            tables[0] = replace(tables[0], note=tables[0].note + fewer)
        return [table for table in tables if table.rows]


def _claims(corpus: StudyCorpus) -> list[Claim]:
    def among_lstms(text: str, factor: str, better: str, worse: str) -> Claim:
        high, low = (
            fmean(fmean(BY_NETWORK[name]) for name in LSTMS if learner(name)[factor] == level)
            for level in (better, worse)
        )
        return Claim(text, "r", {**LSTM, factor: better}, {**LSTM, factor: worse}, high - low)

    def among_targets(text: str, *sides: tuple[str, str]) -> Claim:
        better, worse = map(_with_targets, sides)
        return Claim(text, "r", better, worse, BY_TARGETS[sides[0]] - BY_TARGETS[sides[1]])

    def lstm_against(rival: str, text: str) -> Claim:
        better, worse = ({**JOINT, **LEARNERS[name], "targets": "1"} for name in ("LSTM", rival))
        return Claim(text, "r", better, worse, fmean(BY_LEARNER["LSTM"]) - fmean(BY_LEARNER[rival]))

    most = "10" if corpus.has_spread else "5"
    sets = [{**LSTM, "set": name} for name in SETS]
    on_frames = fmean(map(fmean, ON_FRAMES.values()))
    activation, valence = ({**LSTM, "dimension": name} for name in ("activation", "valence"))
    easier = BEST["activation"] - BEST["valence"]
    return [
        lstm_against("RNN", "LSTM beats a plain RNN"),
        lstm_against("Feed-forward", "LSTM beats a feed-forward network"),
        lstm_against("SVR", "LSTM beats SVR"),
        among_lstms("Rprop beats plain backpropagation", "optimiser", "rprop", "bptt"),
        among_lstms("Bidirectional beats one-way", "direction", "both", "one-way"),
        among_lstms("T1 beats the smaller T3, slightly", "size", "T1", "T3"),
        Claim("Set A beats set B", "r", sets[0], sets[1], BY_SET["A"] - BY_SET["B"]),
        among_targets("All targets together beat one", (most, "joint"), ("1", "joint")),
        among_targets("Learning the spreads helps the means", ("10", "joint"), ("5", "joint")),
        among_targets("Joint selection beats a dimension's own", ("1", "joint"), ("1", "own")),
        Claim("Segments beat frames", "r", JOINT, FRAMES, BY_SET["A"] - on_frames),
        Claim("Activation is easier than valence", "r", activation, valence, easier),
    ]


def _with_targets(key: tuple[str, str]) -> Factors:
    return {**LSTM, "targets": key[0], "selection": key[1]}


def _best(corpus: StudyCorpus, results: StudyResults, number: str, target: str) -> ResultTable:
    measure, published = ("r", BEST) if target == "mean" else ("spread_r", BEST_SPREAD)
    rows = []
    for name in corpus.dimensions:
        scores = results.where(measure, {**LSTM, "dimension": name})
        if scores := [s for s in scores if math.isfinite(s.dev[measure] + s.test[measure][0])]:
            chosen = max(scores, key=lambda score: score.dev[measure])
            best = max(score.test[measure][0] for score in scores)
            cells = _name(chosen), figure(chosen.test[measure][0]), beside(best, published[name])
            rows.append([name, corpus.kind_of_labels(name), *cells])
    title = f"Table {number}: the best network for the {target}"
    note = (
        "r on the test speakers, with the paper's in brackets. The paper gives its highest on the "
        "test set, which flatters, so the LSTM that did best on the dev speakers is given too."
    )
    columns = ["Dimension", "Labels", "Chosen on dev", "Its r", "Highest r"]
    return ResultTable(title, note, columns, rows)


def _name(score: ExperimentScore) -> str:
    factors = score.factors
    network = next(name for name in NETWORKS if learner(name).items() <= factors.items())
    own = ", own selection" * (factors["selection"] == "own")
    return f"{network}, set {factors['set']}, targets {factors['targets']}{own}"


def _learners(corpus: StudyCorpus, results: StudyResults) -> ResultTable:
    rows = []
    for name in corpus.dimensions:
        single = {**JOINT, "set": "B", "targets": "1", "dimension": name}
        means = [results.mean("r", {**single, **factors}) for factors in LEARNERS.values()]
        published = [figures[DIMENSIONS.index(name)] for figures in BY_LEARNER.values()]
        rows.append([name, *map(beside, means, published)])
    note = "r for set B and one target. The networks are T2 with Rprop."
    return ResultTable("Table X: learners", note, ["Dimension", *BY_LEARNER], rows)


def _networks(results: StudyResults) -> ResultTable:
    def mean(name: str, count: str) -> float:
        return results.mean("r", {**JOINT, **learner(name), "targets": count})

    rows = [
        [name, beside(mean(name, "1"), one), figure(mean(name, "5")), beside(mean(name, "10"), ten)]
        for name, (one, ten) in BY_NETWORK.items()
    ]
    columns = ["Network", "1 target", "5 targets", "10 targets"]
    # Five targets stand in only where the corpus has no spreads for ten.
    unused = 2 if results.where("r", {"targets": TARGETS[-1]}) else 3
    columns, *rows = ([*row[:unused], *row[unused + 1 :]] for row in (columns, *rows))
    note = (
        "Mean r over both sets and all dimensions. r is Rprop, b bidirectional, "
        "nn feed-forward and rnn a plain RNN."
    )
    return ResultTable("Table XI: networks", note, columns, rows)


def _sets(results: StudyResults) -> ResultTable:
    means = results.compare("r", [{**LSTM, "set": name} for name in SETS])
    rows = [
        [name, str(score.facts["features"]), beside(mean[0], BY_SET[name])]
        for name, mean in zip(SETS, means, strict=True)
        for score in results.where("r", {**LSTM, "set": name})[:1]
    ]
    note = "Mean r over the LSTMs. The paper's joint selections had 156 and 138 features."
    return ResultTable("Table XII: feature sets", note, ["Set", "Features selected", "r"], rows)


def _targets(results: StudyResults) -> ResultTable:
    keys = [key for key in BY_TARGETS if results.where("r", _with_targets(key))]
    means = results.compare("r", list(map(_with_targets, keys))) if keys else []
    rows = [[*key, beside(mean[0], BY_TARGETS[key])] for key, mean in zip(keys, means, strict=True)]
    note = "Mean r over the LSTMs that ran with every row's settings."
    return ResultTable("Table XIII: targets", note, ["Targets", "Selection", "r"], rows)


def _frames(results: StudyResults) -> ResultTable:
    rows = []
    for (count, marks), published in ON_FRAMES.items():
        for name in (f"T1 {marks}", f"T3 {marks}"):
            factors = {**FRAMES, **learner(name), "targets": count}
            means = [results.mean("r", {**factors, "dimension": d}) for d in FRAME_DIMENSIONS]
            if results.where("r", factors):
                rows.append([name, count, *map(beside, means, published)])
    note = "r at the last frame of each segment. The paper's networks are T1."
    return ResultTable("Table XVI: frames", note, ["Network", "Targets", *FRAME_DIMENSIONS], rows)
