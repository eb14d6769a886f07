"""What a study is, and the study of a user's own recipe."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from affect_sensing.errors import AffectError
from affect_sensing.studies.corpus import StudyCorpus
from affect_sensing.studies.recipe import StudyFittingSettings, StudyNetworkSettings, StudyRecipe
from affect_sensing.studies.results import Experiment, Factors, StudyResults
from affect_sensing.studies.tables import ResultTable, every_score
from affect_sensing.training.examples import TRAIN

# Neither paper gives a batch size. A small corpus still gets this many steps an epoch.
LEAST_STEPS = 12
MOST_CLIPS = 128
# Rprop takes one step for all batches, so their size is only a matter of speed and memory.
RPROP_CLIPS = 256
RPROP_SESSIONS = 8


@dataclass(frozen=True)
class Study(ABC):
    """The experiments to run on a corpus, and the tables to make of their results."""

    recipe: StudyRecipe
    """A paper's study takes only the corpus and the numbers of networks and epochs from it."""
    corpus: StudyCorpus
    full_grid: bool = True

    @abstractmethod
    def experiments(self) -> list[Experiment]: ...

    @abstractmethod
    def tables(self, results: StudyResults) -> list[ResultTable]: ...

    def experiment(self, factors: Factors, **settings: Any) -> Experiment:
        """One with these settings of a recipe."""
        return Experiment(
            factors, StudyRecipe(name="study", corpora=self.recipe.corpora, **settings)
        )

    def fitting(self, optimiser: str, **changes: Any) -> dict[str, Any]:
        """The papers' way of fitting: squared error, a sequence to itself, and no averaging."""
        clips, sessions = min(MOST_CLIPS, 1 + len(self.corpus.clips(TRAIN)) // LEAST_STEPS), 1
        if optimiser == "rprop":
            clips, sessions = RPROP_CLIPS, RPROP_SESSIONS
        return {
            **self.recipe.fitting.model_dump(include={"networks", "max_epochs", "patience"}),
            "optimiser": optimiser,
            "loss": "squared",
            "averaged_epochs": 0,
            "clips_in_sequence": 1,
            "batch_size": sessions if self.corpus.has_sessions else clips,
            **changes,
        }


class OneRecipe(Study):
    """Scores one recipe, which may hold what a saved model could not."""

    def experiments(self) -> list[Experiment]:
        recipe, corpus, baseline = self.recipe, self.corpus, self.recipe.baseline
        shaped = (recipe.network, recipe.fitting) != (
            StudyNetworkSettings(),
            StudyFittingSettings(),
        )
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
        if recipe.by_speaker and not corpus.part.corpus.knows_speakers:
            raise AffectError(f"{recipe.normalisation} needs a corpus that names its speakers")
        known = [name for name in corpus.dimensions if name in recipe.targets.dimensions]
        if not known:
            raise AffectError(f"the corpus has labels only for {', '.join(corpus.dimensions)}")
        changes = {"targets": recipe.targets.model_copy(update={"dimensions": known})}
        return [Experiment({"recipe": recipe.name}, recipe.model_copy(update=changes))]

    def tables(self, results: StudyResults) -> list[ResultTable]:
        return [every_score(results)]
