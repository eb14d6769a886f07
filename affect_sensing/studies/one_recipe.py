"""A study of a user's own recipe, which may hold what a saved model could not."""

from dataclasses import dataclass

from affect_sensing.errors import AffectError
from affect_sensing.studies.cast import Cast
from affect_sensing.studies.grid import Trial
from affect_sensing.studies.results import Results
from affect_sensing.studies.tables import Table, every_score
from affect_sensing.training.recipe import FittingSettings, NetworkSettings, Recipe


@dataclass(frozen=True)
class OneRecipe:
    recipe: Recipe

    def __post_init__(self) -> None:
        recipe = self.recipe
        shaped = (recipe.network, recipe.fitting) != (NetworkSettings(), FittingSettings())
        baseline = recipe.baseline
        levelled = baseline and baseline.kind == "svr" and "levels" in baseline.model_fields_set
        spread = "spread" in recipe.targets.model_fields_set and recipe.targets.spread
        faults = {
            "augmentation.copies, as it hears each clip as recorded": recipe.augmentation.copies,
            "corpus_directions, as it has one corpus": recipe.corpus_directions,
            "emotion_weights, as it counts every clip alike": recipe.emotion_weights,
            "network or fitting beside a baseline": recipe.baseline and shaped,
            "targets.spread beside a baseline": baseline and spread,
            "baseline.levels with svr": levelled,
            "a step over 1 s with frames": recipe.by_frame and recipe.segments.step > 1,
        }
        if found := [fault for fault, applies in faults.items() if applies]:
            raise AffectError(f"a study cannot honour {'; or '.join(found)}")

    def trials(self, cast: Cast) -> list[Trial]:
        if self.recipe.by_speaker and not cast.part.corpus.knows_speakers:
            raise AffectError(f"{self.recipe.normalisation} needs a corpus that names its speakers")
        targets = self.recipe.targets
        known = [name for name in cast.dimensions if name in targets.dimensions]
        if not known:
            raise AffectError(f"the corpus has labels only for {', '.join(cast.dimensions)}")
        changes = {"targets": targets.model_copy(update={"dimensions": known})}
        return [Trial({"recipe": self.recipe.name}, self.recipe.model_copy(update=changes))]

    def tables(self, cast: Cast, results: Results) -> list[Table]:
        return [every_score(results)]
