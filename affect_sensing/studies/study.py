"""What a study is."""

from dataclasses import dataclass
from typing import Any, Protocol

from affect_sensing.studies.cast import Cast
from affect_sensing.studies.grid import Trial
from affect_sensing.studies.results import Results
from affect_sensing.studies.tables import Table
from affect_sensing.training.examples import TRAIN
from affect_sensing.training.recipe import Recipe

# Neither paper gives a batch size. A small corpus still gets this many steps an epoch.
LEAST_STEPS = 12
MOST_CLIPS = 128
# Rprop takes one step for all batches, so their size is only a matter of speed and memory.
RPROP_CLIPS = 256
RPROP_SESSIONS = 8


class Study(Protocol):
    def trials(self, cast: Cast) -> list[Trial]: ...

    def tables(self, cast: Cast, results: Results) -> list[Table]: ...


@dataclass(frozen=True)
class Size:
    """How much of a paper's grid to run."""

    full: bool
    seeds: int
    max_epochs: int
    patience: int

    def fitting(self, cast: Cast, optimiser: str, **changes: Any) -> dict[str, Any]:
        """The papers' way of fitting: squared error, a sequence to itself, and no averaging."""
        clips, sessions = min(MOST_CLIPS, 1 + len(cast.clips(TRAIN)) // LEAST_STEPS), 1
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
            "batch_size": sessions if cast.has_sessions else clips,
            **changes,
        }


def recipe_for(cast: Cast, **settings: Any) -> Recipe:
    return Recipe(name="study", corpora=[cast.part.entry], **settings)
