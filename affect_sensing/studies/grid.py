"""Runs a study's experiments, and keeps each finished fit's estimates so that it can resume."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affect_sensing.stream import DIMENSIONS, Floats
from affect_sensing.studies.baselines import fit_and_predict
from affect_sensing.studies.corpus import StudyCorpus
from affect_sensing.studies.examples import StudyExamples, prepare_sequences
from affect_sensing.studies.results import Experiment, StudyResults, score_experiment
from affect_sensing.studies.trainer import StudyTrainer
from affect_sensing.support.console import progress, say
from affect_sensing.support.files import fingerprint, replacing
from affect_sensing.training.cache import OWNER_ONLY, STUDIES
from affect_sensing.training.dataset import Run
from affect_sensing.training.examples import DEV, OUTPUTS, TRAIN, Examples
from affect_sensing.training.fitting.epochs import NetworkFit, fitting_device
from affect_sensing.training.standardising import Standardiser

# Raise this when a change to this package makes old estimates unfit to reuse.
STUDY_VERSION = 1


@dataclass(frozen=True)
class StudyFit:
    """One network, or one baseline, and the file for its estimates."""

    examples: StudyExamples
    trainer: StudyTrainer
    seed: int
    estimates: Path

    def write_inputs(self) -> None:
        self.examples.write_inputs(self.trainer)

    def run(self) -> None:
        """Fit, and write the ``outputs`` for the scored rows, the ``features`` and ``epochs``."""
        recipe, folder = self.trainer.recipe, self.examples.inputs_folder(self.trainer)
        examples, checkpoint = Examples.open(folder), self.estimates.with_suffix(".safetensors")
        train, dev = (np.flatnonzero(examples.split == split) for split in (TRAIN, DEV))
        scored = np.flatnonzero(examples.split != TRAIN)
        rows, features, epochs = examples.rows(scored)[0], examples.values.shape[1], 0
        if recipe.baseline:
            outputs: Floats = np.full((len(rows), OUTPUTS), np.nan, np.float32)
            for at in map(DIMENSIONS.index, recipe.targets.dimensions):
                outputs[:, at] = fit_and_predict(recipe.baseline, examples, at, train, scored)
        else:
            zeros, columns = np.zeros((1, features), np.float32), self.trainer.target_columns()
            as_is = Standardiser(np.arange(features), zeros[0], zeros[0] + 1, nuisances=zeros[:0])
            fit = NetworkFit(
                folder, train, dev, as_is, self.trainer, self.seed, checkpoint, columns
            )
            while not fit.is_done():
                fit.run_epoch()
            with fitting_device() as device:
                outputs = fit.predict(fit.best_network().to(device), examples, scored)
            epochs = fit.progress().best_epoch
        with replacing(self.estimates, OWNER_ONLY) as scratch:
            kept = outputs[np.searchsorted(rows, self.examples.rows)]
            np.savez(scratch, outputs=kept, features=features, epochs=epochs)
        checkpoint.unlink(missing_ok=True)


def run_grid(run: Run, corpus: StudyCorpus, experiments: Sequence[Experiment]) -> StudyResults:
    """Fit what the cache lacks, and score each experiment by the mean of its seeds' outputs."""
    with run.scratch() as scratch:
        prepared: dict[str, StudyExamples] = {}
        plans = []
        for recipe in (experiment.recipe for experiment in experiments):
            key = fingerprint(recipe.model_dump(include={"extractor", "encoder", "segments"}))
            if key not in prepared:
                own_run = replace(run, recipe=recipe)
                prepared[key] = prepare_sequences(own_run, corpus, scratch / key)
            plans.append(_plan(StudyTrainer(recipe), prepared[key], run.cache))
        fits = {fit.estimates: fit for plan in plans for fit in plan}
        pending = [fit for path, fit in fits.items() if not path.exists()]
        say(f"Fits: {len(fits) - len(pending)} of {len(fits)} are in {run.cache}")
        firsts = {fit.examples.inputs_folder(fit.trainer): fit for fit in pending}.values()
        written = run.workers.map(StudyFit.write_inputs, firsts)
        list(progress(written, "Selecting features", len(firsts)))
        list(progress(run.workers.map(StudyFit.run, pending), "Fitting", len(pending)))
    scores = []
    for experiment, plan in zip(experiments, plans, strict=True):
        saved = [dict(np.load(fit.estimates)) for fit in plan]
        average = {name: np.mean([each[name] for each in saved], axis=0) for name in saved[0]}
        facts = {name: round(float(average[name])) for name in ("features", "epochs")}
        scores += score_experiment(experiment, average["outputs"], plan[0].examples, facts)
    return StudyResults(scores, plans[0][0].examples)


def _plan(trainer: StudyTrainer, examples: StudyExamples, cache: Path) -> list[StudyFit]:
    recipe = trainer.recipe
    name = fingerprint(STUDY_VERSION, examples.identity, trainer.identity())
    seeds = range(recipe.seed, recipe.seed + (1 if recipe.baseline else recipe.fitting.networks))
    return [StudyFit(examples, trainer, s, cache / STUDIES / f"{name}-{s}.npz") for s in seeds]
