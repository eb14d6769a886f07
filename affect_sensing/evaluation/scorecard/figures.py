"""Takes a model's figures on the public corpora, all through the streaming pipeline."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from affect_sensing.corpora.clips import Clip, read_corpus
from affect_sensing.corpora.readers.files import audio_by_stem
from affect_sensing.corpora.readers.meetings import read_marks
from affect_sensing.errors import AffectError
from affect_sensing.evaluation.metrics import area_under_curve, is_hit, mean
from affect_sensing.evaluation.scorecard import streams
from affect_sensing.evaluation.scoring import SEXES, Prediction, by_sex, card_scores, predict_clips
from affect_sensing.model.folder import Model
from affect_sensing.stream import DIMENSIONS, Reading
from affect_sensing.support.console import progress
from affect_sensing.support.workers import Workers

TEST_ACTORS = ("1010", "1019", "1029", "1035", "1048", "1054", "1067", "1074", "1086")
TEST_MEETINGS = ("dev00", "dev01", "trn04", "trn07", "trn08", "tst00", "tst01")
UNSEEN_NOISES = ("rain", "train", "wind")
SILENT_NOISES = ("boat", "city", "fireplace", *UNSEEN_NOISES)
VOICED_NOISES = {"Café talk": "coffee-shop", "Singing": "music-song"}
NOISE_LEVELS_DB = (-40, -30, -20)
RAVDESS_TARGETS = dict(zip(DIMENSIONS, (0.96, 0.84, 0.91, 0.97, 0.87), strict=True))
PROBES = 40

Moves = NDArray[np.float64]


@dataclass(frozen=True)
class Figure:
    """A measured value. It meets its target if it lies from ``low`` to ``high``."""

    test: str
    value: float
    low: float = -math.inf
    high: float = math.inf

    def target(self) -> str:
        """In words. Empty if there is none."""
        low, high = self.low, self.high
        if math.isfinite(low):
            return f"{low:g} to {high:g}" if math.isfinite(high) else f"at least {low:g}"
        return f"at most {high:g}" if math.isfinite(high) else ""

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "-"
        number = str(self.value) if isinstance(self.value, int) else f"{self.value:.3f}"
        return number if self.low <= self.value <= self.high else f"{number} miss"


class Scorecard:
    """The tests for one model. ``data`` holds crema-d, emodb, ravdess, meetings and noise."""

    def __init__(self, model: Model, data: Path, workers: Workers) -> None:
        self._model, self._data, self._workers = model, data, workers
        self._noises = audio_by_stem(data / "noise")
        if missing := {*SILENT_NOISES, *VOICED_NOISES.values()} - set(self._noises):
            raise AffectError(f"{data / 'noise'} lacks: {', '.join(sorted(missing))}")
        self._actors = [c for c in self._clips("crema-d") if c.speaker in TEST_ACTORS]
        if not self._actors:
            raise AffectError(f"{data / 'crema-d'} has none of the actors {', '.join(TEST_ACTORS)}")
        self._clean = predict_clips(model.folder, self._actors, workers)

    def figures(self) -> Iterator[Figure]:
        yield from self._crema_d()
        yield from self._emodb()
        yield from self._ravdess()
        yield from self._changes()
        yield from self._contexts()
        yield from self._ordinary_talk()
        yield from self._noise()

    def _clips(self, corpus: str) -> list[Clip]:
        return read_corpus(self._data / corpus, corpus).clips

    def _map(self, stream: Callable[..., Any], jobs: Sequence[Any], *fixed: Any) -> list[Any]:
        outcomes = self._workers.map(partial(stream, self._model.folder, *fixed), jobs)
        return list(progress(outcomes, "Scoring", len(jobs)))

    def _crema_d(self) -> Iterator[Figure]:
        scores = card_scores(self._clean)
        intensity = partial(_pick, scores, "intensity")
        yield Figure("CREMA-D: coverage", intensity("coverage"), 0.98)
        yield Figure("CREMA-D: intensity CCC", intensity("ccc"), 0.82)
        yield Figure("CREMA-D: intensity r", intensity("r"))
        yield Figure("CREMA-D: r of intensity's spread", intensity("spread_r"), 0.36)
        said = [p.reading["intensity"] for p in self._clean if p.reading]
        labels = [p.clip.labels["intensity"].mean for p in self._clean if p.reading]
        hits = is_hit([each.value for each in said], labels)
        confidences = np.array([each.confidence for each in said])
        auc = area_under_curve(confidences[hits], confidences[~hits])
        yield Figure("CREMA-D: confidence tells hits from misses, AUC", auc, 0.63)
        yield from _sex_figures("CREMA-D: intensity", "intensity", _scores_by_sex(self._clean))

    def _emodb(self) -> Iterator[Figure]:
        """A model that was trained on EmoDB carries the scores of its recipe without it."""
        card = self._model.card
        if any(corpus.name == "emodb" for corpus in card.training_data):
            everyone, new, *sexes = (
                card.scores.get(f"emodb left out{group}", {})
                for group in ("", ", test speakers", *(f", {name}" for name in SEXES))
            )
        else:
            predictions = predict_clips(self._model.folder, self._clips("emodb"), self._workers)
            everyone = new = card_scores(predictions)
            sexes = _scores_by_sex(predictions)
        yield Figure("EmoDB left out: coverage", _pick(everyone, "activation", "coverage"), 0.98)
        for name, target in (("activation", 0.82), ("valence", 0.5)):
            title = f"EmoDB left out: {name}"
            yield Figure(f"{title} CCC", _pick(everyone, name, "ccc"), target)
            gap = _pick(new, name, "confidence") - _pick(new, name, "hit_rate")
            yield Figure(f"{title} confidence less hit rate", gap, -0.08, 0.08)
            yield from _sex_figures(title, name, sexes)

    def _ravdess(self) -> Iterator[Figure]:
        predictions = predict_clips(self._model.folder, self._clips("ravdess"), self._workers)
        scores = card_scores(predictions)
        yield Figure("RAVDESS: coverage", _pick(scores, "activation", "coverage"), 0.98)
        for name, target in RAVDESS_TARGETS.items():
            yield Figure(f"RAVDESS: {name} AUC", _pick(scores, name, "auc"), target)

    def _changes(self) -> Iterator[Figure]:
        clips, half = self._actors, len(self._actors) // 2
        jobs = [(n, clip, clips[(n + half) % len(clips)]) for n, clip in enumerate(clips)]
        noises = [self._noises[name] for name in UNSEEN_NOISES]
        quieter = self._map(streams.changed_clip, jobs, "quieter", noises)
        room = self._map(streams.changed_clip, jobs, "room", noises)
        moves = _moves([p.reading for p in self._clean], [p.reading for p in quieter])
        yield Figure("20 dB quieter: coverage", mean([bool(p.reading) for p in quieter]), 0.98)
        yield Figure("20 dB quieter: share that move by under 0.1", mean(moves < 0.1), 0.95)
        yield Figure("Room and noise: coverage", mean([bool(p.reading) for p in room]), 0.98)
        before, after = card_scores(self._clean), card_scores(room)
        for name in ("intensity", "activation", "valence"):
            fall = _pick(before, name, "ccc") - _pick(after, name, "ccc")
            yield Figure(f"Room and noise: fall in {name} CCC", fall, high=0.04)
        harder = {"clean": self._clean, "room and noise": room}
        for change in ("short", "overlapped"):
            harder[change] = self._map(streams.changed_clip, jobs[::4], change, noises)
        for condition, predictions in harder.items():
            yield _confidence(condition, [p.reading for p in predictions])

    def _contexts(self) -> Iterator[Figure]:
        heard = [prediction for prediction in self._clean if prediction.reading]
        chosen = heard[:: max(1, len(heard) // PROBES)]
        probes = [prediction.clip for prediction in chosen]
        angry = [clip for clip in self._actors if clip.emotion == "anger"]
        contexts: dict[str, list[Any]] = {"a minute of anger": [], "another speaker": []}
        for n, probe in enumerate(probes):
            others = [clip for clip in self._actors if clip.speaker != probe.speaker]
            contexts["a minute of anger"].append((_lasting(angry, 60, 7 * n), [probe]))
            contexts["another speaker"].append((_lasting(others, 15, 17 * n), [probe]))
        contexts["an hour of talk"] = [(_lasting(self._actors, 3600, 0), probes)]

        def readings(jobs: Sequence[Any]) -> list[Reading | None]:
            return [each for found in self._map(streams.after_context, jobs) for each in found]

        alone, bare = readings([([], [probe]) for probe in probes]), [p.reading for p in chosen]
        yield from _move_figures("Silence added around a clip", _moves(bare, alone))
        for context, jobs in contexts.items():
            yield from _move_figures(f"After {context}", _moves(alone, readings(jobs)), high=0.15)

    def _ordinary_talk(self) -> Iterator[Figure]:
        marks = [m for m in read_marks(self._data / "meetings") if m.path.stem in TEST_MEETINGS]
        paths = sorted({mark.path for mark in marks})
        found = self._map(streams.heard_frames, [Clip(path, "", {}) for path in paths])
        readings = [reading for _, estimates in found for reading in estimates]
        for name in ("activation", "power", "valence"):
            middle = float(np.median([reading[name].value for reading in readings] or math.nan))
            yield Figure(f"Meetings: median {name}", middle, -0.2, 0.2)
        yield _confidence("meetings", readings)
        speech = []
        for path, (heard, _) in zip(paths, found, strict=True):
            marked = np.zeros(len(heard), bool)
            for mark in marks:
                marked[streams.frame_span(mark.start, mark.end)] |= mark.path == path
            speech += heard[marked].tolist()
        yield Figure("Meetings: share of speech in a segment", mean(speech), 0.95)
        inside, total = np.sum(self._map(streams.clip_speech_heard, self._actors[::4]), axis=0)
        yield Figure("CREMA-D: share of speech in a segment", float(inside / total), 0.95)

    def _noise(self) -> Iterator[Figure]:
        jobs = [(self._noises[name], level) for name in SILENT_NOISES for level in NOISE_LEVELS_DB]
        found = self._map(streams.noise_estimates, [(None, -math.inf), *jobs])
        yield Figure("Silence, machines, weather: estimates", sum(len(r) for r, _ in found), high=0)
        for title, name in VOICED_NOISES.items():
            ((readings, seconds),) = self._map(streams.noise_estimates, [(self._noises[name], -30)])
            yield Figure(f"{title}: estimates a minute", 60 * len(readings) / seconds)
            yield _confidence(title.lower(), readings)


def _pick(scores: dict[str, Any], dimension: str, measure: str) -> float:
    return float(scores.get(dimension, {}).get(measure, math.nan))


def _scores_by_sex(predictions: Sequence[Prediction]) -> list[dict[str, Any]]:
    return [card_scores(group) for group in by_sex(predictions).values()]


def _sex_figures(title: str, dimension: str, scores: Sequence[dict[str, Any]]) -> Iterator[Figure]:
    women, men = (_pick(group, dimension, "ccc") for group in scores)
    yield Figure(f"{title} CCC, women", women)
    yield Figure(f"{title} CCC, men", men)
    yield Figure(f"{title} CCC, women less men", women - men, -0.08, 0.08)


def _moves(before: Sequence[Reading | None], after: Sequence[Reading | None]) -> Moves:
    """For each clip that was heard both times, how far its most changed dimension moved."""
    pairs = [(old, new) for old, new in zip(before, after, strict=True) if old and new]
    changes = [abs(old[name].value - new[name].value) for old, new in pairs for name in DIMENSIONS]
    return np.asarray(np.fmax.reduce(np.reshape(changes, (-1, len(DIMENSIONS))), axis=1))


def _move_figures(title: str, moves: Moves, high: float = math.inf) -> Iterator[Figure]:
    for measure, share in (("median", 0.5), ("95th percentile", 0.95), ("largest", 1.0)):
        move = float(np.quantile(moves, share)) if len(moves) else math.nan
        yield Figure(f"{title}: {measure} move", move, high=high)


def _confidence(condition: str, readings: Sequence[Reading | None]) -> Figure:
    confidences = [d.confidence for reading in readings if reading for d in reading.values()]
    return Figure(f"Mean confidence: {condition}", mean(confidences))


def _lasting(clips: Sequence[Clip], seconds: float, skip: int) -> list[Clip]:
    """Clips in order, from the one at ``skip`` and round again, until they fill the time."""
    chosen: list[Clip] = []
    while seconds > 0:
        chosen.append(clips[(skip + len(chosen)) % len(clips)])
        seconds -= chosen[-1].duration() + 1
    return chosen
