"""Joins takes into the sequences that the estimator will meet."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from affect_sensing.training.examples import Examples, Indices, Mask
from affect_sensing.training.recipe import FittingSettings

# Segments in a batch when nothing is learned, so that a few long takes cannot fill the memory.
SCORING_ROWS = 4096


@dataclass(frozen=True)
class SequenceBatch:
    """Sequences padded to one length. ``rows`` and ``takes`` list only the real segments."""

    present: Mask
    """Sequences by steps. True where there is a segment."""
    rows: Indices
    takes: Indices

    @classmethod
    def of(cls, examples: Examples, sequences: Sequence[Indices]) -> "SequenceBatch":
        """Each sequence is the takes that are heard one after the other."""
        joined = np.concatenate(sequences)
        counts = examples.last[joined] - examples.first[joined] + 1
        lengths = np.add.reduceat(counts, np.cumsum([0, *map(len, sequences[:-1])]))
        return cls(np.arange(lengths.max()) < lengths[:, None], *examples.rows(joined))


def training_batches(
    examples: Examples, takes: Indices, settings: FittingSettings, random: np.random.Generator
) -> Iterator[SequenceBatch]:
    """One epoch, drawn by weight. A sequence starts with a clear memory, and then keeps it.

    Its takes are drawn apart, so mood and speaker change without warning.
    """
    weights = examples.weight[takes].astype(np.float64)
    copies = len(np.unique(examples.copy[takes]))
    size = settings.batch_size * settings.clips_in_sequence
    # Drawn all at once, as each draw reads every weight.
    shape = -(-len(takes) // (size * copies)), size
    for drawn in random.choice(takes, shape, p=weights / weights.sum()):
        yield SequenceBatch.of(examples, list(drawn.reshape(settings.batch_size, -1)))


def scoring_batches(examples: Examples, takes: Indices) -> Iterator[SequenceBatch]:
    """Each take alone, from a clear memory."""
    longest = int((examples.last[takes] - examples.first[takes]).max()) + 1
    size = max(1, SCORING_ROWS // longest)
    for first in range(0, len(takes), size):
        yield SequenceBatch.of(examples, list(takes[first : first + size, None]))
