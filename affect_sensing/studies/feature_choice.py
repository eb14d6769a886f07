"""Selects and normalises the features once, for all the trials that share them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affect_sensing.stream import Floats
from affect_sensing.support.files import fingerprint
from affect_sensing.training.examples import ARRAYS, TRAIN, Examples, in_pieces
from affect_sensing.training.inputs import LIMIT, SAMPLE_TAKES, fit_inputs, normaliser
from affect_sensing.training.recipe import Normalisation, Recipe


@dataclass(frozen=True)
class FeatureChoice:
    material: Path
    recipe: Recipe

    @property
    def folder(self) -> Path:
        """Examples whose values are ready for a learner."""
        recipe = self.recipe
        dimensions = recipe.targets.dimensions if recipe.select_for == "targets" else None
        return self.material / fingerprint(recipe.normalisation, recipe.selection, dimensions)


def write_choice(choice: FeatureChoice) -> None:
    examples, recipe, folder = Examples.open(choice.material), choice.recipe, choice.folder
    folder.mkdir()
    if recipe.by_speaker:
        values = _new_values(folder / "by-speaker.npy", examples.values.shape)
        normalise_speakers(examples, recipe.normalisation, values)
        examples = replace(examples, values=values)
    rows, _ = examples.rows(np.flatnonzero(examples.split == TRAIN))
    rows = np.sort(np.random.default_rng(0).permutation(rows)[:SAMPLE_TAKES])
    inputs = fit_inputs(examples, rows, rows, recipe)
    chosen = _new_values(folder / "values.npy", (len(examples.values), len(inputs.columns)))
    for piece in in_pieces(np.arange(len(chosen))):
        raw = examples.values[piece]
        chosen[piece] = raw[:, inputs.columns] if recipe.by_speaker else inputs.apply(raw)
    (folder / "by-speaker.npy").unlink(missing_ok=True)
    for name in (f"{array}.npy" for array in ARRAYS):
        (folder / name).symlink_to(Path("..", name))


def normalise_speakers(examples: Examples, method: Normalisation, result: Floats) -> None:
    """Normalise each speaker by their own features, which takes none of their labels."""
    for speaker in np.unique(examples.corpus):
        rows, _ = examples.rows(np.flatnonzero(examples.corpus == speaker))
        centre, scale = normaliser(values := examples.values[rows], method)
        result[rows] = np.clip((values - centre) * scale, -LIMIT, LIMIT)


def _new_values(path: Path, shape: tuple[int, ...]) -> Floats:
    return np.asarray(np.lib.format.open_memmap(path, "w+", np.float32, shape))
