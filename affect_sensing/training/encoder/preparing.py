"""Makes any network that a recipe's extractor needs."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from affect_sensing.features.extractor import EXTRACTOR
from affect_sensing.model.folder import FeatureSpec, checksum
from affect_sensing.training.dataset import DatasetPart, Run
from affect_sensing.training.encoder.export import write_encoder
from affect_sensing.training.encoder.pretrained import find_checkpoint, read_encoder


def prepare_features(
    run: Run, parts: Sequence[DatasetPart], omissions: Mapping[Path, Collection[int]]
) -> list[tuple[FeatureSpec, Sequence[DatasetPart]]]:
    """For each folder, features that have learned nothing from the corpora that it is to omit.

    With them come the parts, whose labels a teacher may have changed.
    """
    recipe = run.recipe
    if recipe.extractor.name != "whisper":
        return [(FeatureSpec(f, recipe.extractor, recipe.segments, None), parts) for f in omissions]
    checkpoint = find_checkpoint(run, recipe.encoder)
    encoders = [(read_encoder(checkpoint, max(recipe.encoder.layers)), list(parts))] * len(
        omissions
    )
    if recipe.fine_tuning.steps:
        from affect_sensing.training.encoder.fine_tuning import fine_tune  # Slow to load.

        encoders = fine_tune(run, checkpoint, parts, list(omissions.values()))
    prepared: list[tuple[FeatureSpec, Sequence[DatasetPart]]] = []
    for folder, (weights, taught) in zip(omissions, encoders, strict=True):
        write_encoder(weights, recipe.encoder.layers, folder / EXTRACTOR, recipe.encoder.stride)
        network = checksum(folder / EXTRACTOR)
        prepared.append((FeatureSpec(folder, recipe.extractor, recipe.segments, network), taught))
    return prepared
