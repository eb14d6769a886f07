"""Measures how training's time and memory grow with the corpus.

Usage: AFFECT_SENSING_EXTRAS=train scripts/with-env python benchmarks/scaling.py [TIMES ...]

Feature extraction holds 100 clips at a time, so it is left out: the cache is filled with random
features instead. From there on this is ``train`` itself, for one epoch of one network.
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from affect_sensing.cli.output import write_table
from affect_sensing.corpora.clips import Clip, Corpus
from affect_sensing.corpora.labels import from_ratings
from affect_sensing.model.folder import load_model
from affect_sensing.settings import parse
from affect_sensing.stream import DIMENSIONS
from affect_sensing.support.workers import Workers
from affect_sensing.training import dataset
from affect_sensing.training.augmentation import DAMAGE
from affect_sensing.training.ensemble import Ensemble
from affect_sensing.training.examples import ShardEntry
from affect_sensing.training.fitting.epochs import fit_all
from affect_sensing.training.fitting.trainer import Trainer
from affect_sensing.training.recipe import Recipe
from affect_sensing.training.train import learned_dimensions

# About as many as the default recipe's corpora have.
CLIPS = 10_000
CLIPS_A_SPEAKER = 100
SEGMENTS = 3
FEATURES = 1024
RATERS = 9


def make_corpus(count: int, recording: Path) -> Corpus:
    random = np.random.default_rng(0)
    clips = []
    for index in range(count):
        ratings = random.uniform(-1, 1, (len(DIMENSIONS), RATERS)).tolist()
        labels = dict(zip(DIMENSIONS, map(from_ratings, ratings), strict=True))
        speaker = str(index // CLIPS_A_SPEAKER)
        clips.append(Clip(recording, speaker, labels, start=3 * index, end=3 * index + 3))
    return Corpus("made-up", "", clips)


def fill_cache(entries: list[ShardEntry], folder: Path) -> None:
    durations = np.tile(np.arange(1, SEGMENTS + 1, dtype=np.float32), CLIPS_A_SPEAKER)
    np.savez(
        folder / "shard.npz",
        values=np.random.default_rng(0).standard_normal((len(durations), FEATURES), np.float32),
        duration=durations,
        span=np.column_stack([0 * durations, durations]),
        take=np.arange(len(durations)) // SEGMENTS,
        clip=np.arange(len(durations)) // SEGMENTS,
        damage=np.zeros((len(durations), len(DAMAGE)), np.float32),
        warnings=np.full(CLIPS_A_SPEAKER, ""),
    )
    for entry in entries:
        entry.shard.path.parent.mkdir(parents=True, exist_ok=True)
        entry.shard.path.symlink_to(folder / "shard.npz")


def measure(times: int, results: "multiprocessing.Queue[list[str]]") -> None:
    model = load_model("default")
    settings = {name: model.card.recipe[name] for name in ("selection", "network", "fitting")}
    settings["fitting"] |= {"networks": 1, "max_epochs": 1}
    settings |= {"name": "scaling", "corpora": [{"path": "."}], "augmentation": {"copies": 2}}
    recipe = parse(Recipe, settings, "the benchmark")
    with tempfile.TemporaryDirectory() as name, Workers(1) as workers:
        folder = Path(name)
        (folder / "talk.wav").touch()
        run = dataset.Run(recipe, folder, folder, workers)
        corpus, entry = make_corpus(times * CLIPS, folder / "talk.wav"), recipe.corpora[0]
        part = dataset.make_part("made-up", entry, corpus, adapting=False)
        fill_cache(list(dataset.plan_shards(run, model.features, [part])), folder)
        began = time.process_time()
        identity = dataset.prepare_examples(run, model.features, [part], folder / "examples")
        ensemble = Ensemble(run, Trainer(recipe), folder / "examples", identity)
        fit_all(ensemble.fits, workers)
        learned_dimensions(ensemble, {})
        seconds = time.process_time() - began
    own, worker = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds += worker.ru_utime + worker.ru_stime
    gigabytes = max(own.ru_maxrss, worker.ru_maxrss) * 1024 / 1e9
    results.put([f"{times * CLIPS:,}", f"{seconds:.0f}", f"{gigabytes:.1f}"])


def main() -> None:
    context, rows = multiprocessing.get_context("spawn"), []
    for times in map(int, sys.argv[1:] or [1, 10]):
        # A process for each size, as peak memory never falls.
        results = context.Queue()
        process = context.Process(target=measure, args=(times, results))
        process.start()
        process.join()
        rows.append(results.get(timeout=1))
    write_table(["clips", "CPU seconds", "largest process, GB"], rows)


if __name__ == "__main__":
    main()
