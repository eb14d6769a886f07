"""The experiments of Eyben, Wöllmer and Schuller 2012."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from affect_sensing.studies.corpus import StudyCorpus
from affect_sensing.studies.results import Experiment, Factors
from affect_sensing.studies.study import StudySize, recipe_for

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


def experiments_2012(corpus: StudyCorpus, size: StudySize) -> list[Experiment]:
    """The small grid tries every network with all targets, and varies the rest on ``T2 r``."""
    counts = TARGETS if corpus.has_spread else ("1", "5")
    most = counts[-1]
    frame_networks = [f"{'T1' if size.full else 'T3'} {marks}" for marks in FRAME_MARKS]
    if size.full:
        joint = list(product(NETWORKS, counts))
    else:
        joint = [*product(NETWORKS, [most]), *product(["T2 r"], counts)]
        joint += product(["T2 r nn", "T2 r rnn"], ["1"])
    own = product(LSTMS if size.full else ["T2 r"], [n for n in counts if n in ("1", "2")])
    on_segments = [
        *((learner(name), count, "joint") for name, count in joint),
        *((learner(name), count, "own") for name, count in own),
        (SVR, "1", "joint"),
    ]
    places = [(features, "segments", *place) for features in SETS for place in on_segments]
    for name in frame_networks:
        places.append(("A", "segments", learner(name), "5", "joint"))
        places += [("A", "frames", learner(name), n, "none") for n in ["5", "1"][: 1 + size.full]]
    grid = [
        {"set": features, "input": unit, **network, "targets": count, "selection": selection}
        for features, unit, network, count, selection in places
    ]
    distinct = {tuple(factors.values()): factors for factors in grid}.values()
    return [
        experiment for factors in distinct for experiment in _experiments(corpus, size, factors)
    ]


def _experiments(corpus: StudyCorpus, size: StudySize, factors: Factors) -> Iterator[Experiment]:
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
        settings["fitting"] = size.fitting(
            corpus, factors["optimiser"], stop_on="correlation", **batch
        )
    alone = [[name] for name in corpus.dimensions if name in FRAME_DIMENSIONS or not by_frame]
    for dimensions in alone if factors["targets"] in ("1", "2") else [corpus.dimensions]:
        targets = {"dimensions": dimensions, "spread": factors["targets"] in ("2", "10")}
        yield Experiment(factors, recipe_for(corpus, targets=targets, **settings))
