"""Runs every trial of a study, and keeps each finished fit's estimates so that it can resume."""

import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affect_sensing.stream import Floats
from affect_sensing.studies.baselines import fit_and_predict
from affect_sensing.studies.cast import Cast
from affect_sensing.studies.feature_choice import FeatureChoice, write_choice
from affect_sensing.studies.material import Material, prepare_material
from affect_sensing.studies.results import Results, Score, score_trial
from affect_sensing.support.console import progress, say
from affect_sensing.support.files import fingerprint, replacing
from affect_sensing.training.dataset import Run
from affect_sensing.training.ensemble import CHECKPOINT_VERSION, INPUT_CHOICES
from affect_sensing.training.examples import DEV, TRAIN, Examples, Indices
from affect_sensing.training.fitting import Fit, predict_on_device, run_epoch
from affect_sensing.training.inputs import Inputs
from affect_sensing.training.network import OUTPUTS, target_columns
from affect_sensing.training.recipe import Recipe

# Raise this when a change to this package makes old estimates unfit to reuse.
STUDY_VERSION = 1


@dataclass(frozen=True)
class Trial:
    """One place in the grid: what the tables call it, and how it is made."""

    factors: Mapping[str, str]
    recipe: Recipe


@dataclass(frozen=True)
class Job:
    """One network, or one baseline."""

    features: FeatureChoice
    seed: int
    scored_rows: Indices
    estimates: Path


def run_grid(run: Run, cast: Cast, trials: Sequence[Trial]) -> Results:
    run.cache.mkdir(parents=True, exist_ok=True)
    # After Ctrl-C, a worker may still be writing there.
    with tempfile.TemporaryDirectory(dir=run.cache, ignore_cleanup_errors=True) as scratch:
        materials: dict[str, Material] = {}
        for trial in trials:
            if (name := _front_end(trial)) not in materials:
                folder = Path(scratch, name)
                materials[name] = prepare_material(replace(run, recipe=trial.recipe), cast, folder)
        plans = [_jobs(trial, materials[_front_end(trial)], run.cache) for trial in trials]
        jobs = {job.estimates: job for plan in plans for job in plan}
        pending = [job for path, job in jobs.items() if not path.exists()]
        say(f"Fits: {len(jobs) - len(pending)} of {len(jobs)} are in {run.cache}")
        choices = {job.features.folder: job.features for job in pending}.values()
        list(progress(run.workers.map(write_choice, choices), "Selecting features", len(choices)))
        list(progress(run.workers.map(_run_job, pending), "Fitting", len(pending)))
    return Results(
        [
            score
            for trial, plan in zip(trials, plans, strict=True)
            for score in _scores(trial, plan, materials[_front_end(trial)])
        ],
        materials[_front_end(trials[0])],
    )


def _front_end(trial: Trial) -> str:
    return fingerprint(trial.recipe.model_dump(include={"extractor", "encoder", "segments"}))


def _jobs(trial: Trial, material: Material, cache: Path) -> list[Job]:
    recipe = trial.recipe
    choices = recipe.model_dump(include=INPUT_CHOICES | {"network", "fitting", "baseline"})
    del choices["fitting"]["networks"]  # More seeds build on those that are done.
    name = fingerprint(STUDY_VERSION, CHECKPOINT_VERSION, material.identity, choices)
    features = FeatureChoice(material.folder, recipe)
    count = 1 if recipe.baseline else recipe.fitting.networks
    return [
        Job(features, seed, material.rows, cache / "studies" / f"{name}-{seed}.npz")
        for seed in range(recipe.seed, recipe.seed + count)
    ]


def _run_job(job: Job) -> None:
    recipe, examples = job.features.recipe, Examples.open(job.features.folder)
    train, scored = np.flatnonzero(examples.split == TRAIN), np.flatnonzero(examples.split != TRAIN)
    rows, _ = examples.rows(scored)
    checkpoint, epochs = job.estimates.with_suffix(".safetensors"), 0
    if recipe.baseline:
        outputs = np.full((len(rows), OUTPUTS), np.nan, np.float32)
        means_only = recipe.targets.model_copy(update={"spread": False})
        for column in target_columns(means_only):
            outputs[:, column] = fit_and_predict(recipe.baseline, examples, column, train, scored)
    else:
        fit = _fit(job, examples, train, checkpoint)
        while not fit.is_done():
            run_epoch(fit)
        outputs, epochs = predict_on_device(fit, examples, scored), fit.standing().best_epoch
    with replacing(job.estimates) as scratch:
        kept = outputs[np.searchsorted(rows, job.scored_rows)]
        np.savez(scratch, outputs=kept, features=examples.values.shape[1], epochs=epochs)
    checkpoint.unlink(missing_ok=True)


def _fit(job: Job, examples: Examples, train: Indices, checkpoint: Path) -> Fit:
    recipe, count = job.features.recipe, examples.values.shape[1]
    zeros: Floats = np.zeros((1, count), np.float32)
    return Fit(
        examples=job.features.folder,
        train=train,
        dev=np.flatnonzero(examples.split == DEV),
        inputs=Inputs(np.arange(count), mean=zeros[0], scale=zeros[0] + 1, nuisances=zeros[:0]),
        network=recipe.network,
        settings=recipe.fitting,
        seed=job.seed,
        checkpoint=checkpoint,
        columns=target_columns(recipe.targets),
    )


def _scores(trial: Trial, jobs: Sequence[Job], material: Material) -> list[Score]:
    fits = []
    for job in jobs:
        with np.load(job.estimates) as saved:
            fits.append(dict(saved))
    average = {name: np.mean([fit[name] for fit in fits], axis=0) for name in fits[0]}
    facts = {name: round(float(average[name])) for name in ("features", "epochs")}
    return score_trial(trial.factors, trial.recipe, average["outputs"], material, facts)
