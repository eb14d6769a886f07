"""A corpus's features as the papers' learners read them: in sequences, selected and normalised."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affect_sensing.errors import AffectError
from affect_sensing.stream import Floats
from affect_sensing.studies.corpus import SPLIT_NAMES, StudyCorpus
from affect_sensing.studies.trainer import StudyTrainer
from affect_sensing.support.files import fingerprint
from affect_sensing.training.dataset import Run, prepare_examples
from affect_sensing.training.encoder.preparing import prepare_features
from affect_sensing.training.examples import (
    COLUMNS,
    TRAIN,
    VALUES,
    Examples,
    Indices,
    Mask,
    StoredRows,
    in_pieces,
    store_rows,
)
from affect_sensing.training.fitting.trainer import SAMPLE_TAKES
from affect_sensing.training.standardising import standardise

BY_TAKE = ("rated", "corpus", "speaker", "fold", "group", "split", "copy", "weight")


@dataclass(frozen=True)
class StudyExamples:
    """A folder of examples in which each take is a whole sequence.

    The arrays have an entry for each dev and test segment, which are what is scored.
    """

    folder: Path
    identity: str
    rows: Indices
    """The row that holds the segment's estimate. With frames, that of its last frame."""
    targets: Floats
    splits: Indices
    groups: Indices
    clips: Indices
    training_targets: Floats
    """The targets of all the other segments."""

    def inputs_folder(self, trainer: StudyTrainer) -> Path:
        """Where ``write_inputs`` writes. Trainers that would write the same share it."""
        choices = trainer.recipe.normalisation, trainer.recipe.selection, trainer.selected_for()
        return self.folder / fingerprint(choices)

    def write_inputs(self, trainer: StudyTrainer) -> None:
        """Write the examples again, with their features selected and normalised."""
        examples, folder = Examples.open(self.folder), self.inputs_folder(trainer)
        count, by_speaker = len(examples.values), trainer.recipe.by_speaker
        folder.mkdir()
        (folder / COLUMNS).symlink_to(Path("..", COLUMNS))
        unselected = folder / "by-speaker.npy"
        if by_speaker:
            store_rows(unselected, count, normalise_speakers(examples, trainer))
            examples = replace(examples, values=StoredRows(unselected))
        rows, _ = examples.rows(np.flatnonzero(examples.split == TRAIN))
        rows = np.sort(np.random.default_rng(0).permutation(rows)[:SAMPLE_TAKES])
        found = trainer.fit_standardiser(examples, rows, rows)
        pieces = (examples.values[piece] for piece in in_pieces(np.arange(count)))
        inputs = (piece[:, found.columns] if by_speaker else found.apply(piece) for piece in pieces)
        store_rows(folder / VALUES, count, inputs)
        unselected.unlink(missing_ok=True)


def normalise_speakers(examples: Examples, trainer: StudyTrainer) -> Iterator[Floats]:
    """All the rows in blocks, each speaker's normalised by their own features and no labels."""
    speakers, owners = np.unique(examples.speaker[examples.takes], return_inverse=True)
    own_values = (examples.values[np.flatnonzero(owners == at)] for at in range(len(speakers)))
    means, scales = map(np.array, zip(*map(trainer.mean_and_scale, own_values), strict=True))
    for rows in in_pieces(np.arange(len(owners))):
        yield standardise(examples.values[rows], means[owners[rows]], scales[owners[rows]])


def prepare_sequences(run: Run, corpus: StudyCorpus, folder: Path) -> StudyExamples:
    """A session is one sequence, and so is a clip outside any. With frames, a turn is one."""
    folder.mkdir()
    ((features, parts),) = prepare_features(run, [corpus.part], {folder: ()})
    identity = prepare_examples(run, features, parts, folder / "clips")
    clips = Examples.open(folder / "clips")
    for split in SPLIT_NAMES.keys() - set(clips.split.tolist()):
        raise AffectError(f"no speech was found for any {SPLIT_NAMES[split]} speaker")
    takes = clips.takes
    groups, splits = clips.group[takes], clips.split[takes]
    in_session = np.array([bool(group.session) for group in corpus.part.groups])[groups]
    if run.recipe.extractor.name == "frames":
        starts, counts = _write_frames(clips.values, folder / VALUES)
    else:
        starts = np.where(in_session, np.diff(groups, prepend=-1), np.diff(takes, prepend=-1)) != 0
        counts = np.ones(len(takes), np.int64)
        (folder / VALUES).symlink_to(Path("clips", VALUES))
    stops = np.cumsum(counts)
    first = (stops - counts)[starts]
    columns = {name: getattr(clips, name)[takes[starts]] for name in BY_TAKE}
    for name in ("targets", "durations", "ends", "clip"):
        columns[name] = np.repeat(getattr(clips, name), counts, axis=0)
    sequences = replace(clips, first=first, last=np.append(first[1:], stops[-1]) - 1, **columns)
    scored = splits != TRAIN
    return StudyExamples(
        folder=folder,
        identity=fingerprint(identity, sequences.save_columns(folder)),
        rows=stops[scored] - 1,
        targets=clips.targets[scored],
        splits=splits[scored],
        groups=groups[scored],
        clips=takes[scored],
        training_targets=clips.targets[~scored],
    )


def _write_frames(packed: Iterable[Floats], path: Path) -> tuple[Mask, Indices]:
    """Write a row for each frame. Return which segments start a turn, and how many each has."""
    from affect_sensing.studies.frames import unpack  # Only frames need openSMILE.

    starts, frames = zip(*map(unpack, packed), strict=True)
    # A turn too short for any frame still needs a row for its estimate.
    counts = np.maximum(list(map(len, frames)), starts)
    padded = (np.pad(f, ((0, n - len(f)), (0, 0))) for f, n in zip(frames, counts, strict=True))
    store_rows(path, int(counts.sum()), padded)
    return np.array(starts), counts
