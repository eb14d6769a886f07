"""What a study is, and the study of a user's own recipe."""

from dataclasses import dataclass
from typing import Any, Protocol

from affect_sensing.errors import AffectError
from affect_sensing.studies.corpus import StudyCorpus
from affect_sensing.studies.recipe import StudyFittingSettings, StudyNetworkSettings, StudyRecipe
from affect_sensing.studies.results import Experiment, StudyResults
from affect_sensing.studies.tables import ResultTable, every_score
from affect_sensing.training.examples import TRAIN

# Neither paper gives a batch size. A small corpus still gets this many steps an epoch.
LEAST_STEPS = 12
MOST_CLIPS = 128
# Rprop takes one step for all batches, so their size is only a matter of speed and memory.
RPROP_CLIPS = 256
RPROP_SESSIONS = 8


class Study(Protocol):
    """The experiments to run on a corpus, and the tables to make of their results."""

    def experiments(self, corpus: StudyCorpus) -> list[Experiment]: ...

    def tables(self, corpus: StudyCorpus, results: StudyResults) -> list[ResultTable]: ...


@dataclass(frozen=True)
class StudySize:
    """How much of a paper's grid to run."""

    full: bool
    seeds: int
    max_epochs: int
    patience: int

    def fitting(self, corpus: StudyCorpus, optimiser: str, **changes: Any) -> dict[str, Any]:
        """The papers' way of fitting: squared error, a sequence to itself, and no averaging."""
        clips, sessions = min(MOST_CLIPS, 1 + len(corpus.clips(TRAIN)) // LEAST_STEPS), 1
        if optimiser == "rprop":
            clips, sessions = RPROP_CLIPS, RPROP_SESSIONS
        return {
            "networks": self.seeds,
            "max_epochs": self.max_epochs,
            "patience": self.patience,
            "optimiser": optimiser,
            "loss": "squared",
            "averaged_epochs": 0,
            "clips_in_sequence": 1,
            "batch_size": sessions if corpus.has_sessions else clips,
            **changes,
        }


def recipe_for(corpus: StudyCorpus, **settings: Any) -> StudyRecipe:
    """A recipe for this corpus, with these settings."""
    return StudyRecipe(name="study", corpora=[corpus.part.entry], **settings)


@dataclass(frozen=True)
class OneRecipe:
    """Scores one recipe, which may hold what a saved model could not."""

    recipe: StudyRecipe

    def __post_init__(self) -> None:
        recipe = self.recipe
        shaped = (recipe.network, recipe.fitting) != (
            StudyNetworkSettings(),
            StudyFittingSettings(),
        )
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

    def experiments(self, corpus: StudyCorpus) -> list[Experiment]:
        if self.recipe.by_speaker and not corpus.part.corpus.knows_speakers:
            raise AffectError(f"{self.recipe.normalisation} needs a corpus that names its speakers")
        targets = self.recipe.targets
        known = [name for name in corpus.dimensions if name in targets.dimensions]
        if not known:
            raise AffectError(f"the corpus has labels only for {', '.join(corpus.dimensions)}")
        changes = {"targets": targets.model_copy(update={"dimensions": known})}
        return [Experiment({"recipe": self.recipe.name}, self.recipe.model_copy(update=changes))]

    def tables(self, corpus: StudyCorpus, results: StudyResults) -> list[ResultTable]:
        return [every_score(results)]
