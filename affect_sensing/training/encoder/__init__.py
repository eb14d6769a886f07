"""Makes the network of an extractor that has one, before any features are extracted."""

from pathlib import Path

from affect_sensing.features.extractor import EXTRACTOR
from affect_sensing.model.folder import FeatureSpec, checksum
from affect_sensing.training.dataset import Run
from affect_sensing.training.encoder.whisper import read_encoder, write_encoder


def prepare_features(run: Run, folder: Path) -> FeatureSpec:
    """The recipe's features. Any network that their extractor needs is written to ``folder``."""
    recipe, network = run.recipe, None
    if recipe.extractor.name == "whisper":
        weights = read_encoder(recipe.encoder.source, run.locate(recipe.encoder.source))
        write_encoder(weights, recipe.encoder.layers, folder / EXTRACTOR)
        network = checksum(folder / EXTRACTOR)
    return FeatureSpec(folder, recipe.extractor, recipe.segments, network)
