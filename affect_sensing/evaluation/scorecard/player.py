"""Plays clips and streams to one model, in the workers."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.scoring import Prediction, predict_clips
from affect_sensing.model.folder import Model
from affect_sensing.support.console import progress
from affect_sensing.support.workers import Workers

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


class Player:
    """Keeps the prediction for each whole, clean clip, as many rows need the same ones."""

    def __init__(self, model: Model, workers: Workers) -> None:
        self.model, self._workers = model, workers
        self._predictions: dict[Path, Prediction] = {}

    def predict(self, clips: Sequence[Clip]) -> list[Prediction]:
        new = [clip for clip in clips if clip.path not in self._predictions]
        for prediction in predict_clips(self.model.folder, new, self._workers):
            self._predictions[prediction.clip.path] = prediction
        return [self._predictions[clip.path] for clip in clips]

    def play(self, stream: Callable[[Path, Job], Outcome], jobs: Sequence[Job]) -> list[Outcome]:
        """Call ``stream`` with the model's folder and each job."""
        outcomes = self._workers.map(partial(stream, self.model.folder), jobs)
        return list(progress(outcomes, "Scoring", len(jobs)))
