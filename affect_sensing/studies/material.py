"""A corpus's features, arranged in the sequences that the papers' networks read."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from affect_sensing.errors import AffectError
from affect_sensing.model.card import FORMAT_VERSION, Card
from affect_sensing.model.folder import Model
from affect_sensing.stream import Floats
from affect_sensing.studies.cast import SPLIT_NAMES, Cast, as_parts
from affect_sensing.support.files import fingerprint
from affect_sensing.training.dataset import Run, prepare_examples
from affect_sensing.training.examples import ARRAYS, TRAIN, Examples, Indices, Mask
from affect_sensing.training.saving import write_card
from affect_sensing.training.whisper_encoder import write_extractor


@dataclass(frozen=True)
class Material:
    """Examples in which a take is a sequence, and ``corpus`` numbers its speaker.

    The other arrays describe the dev and test segments, which are what is scored.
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


def prepare_material(run: Run, cast: Cast, folder: Path) -> Material:
    """A session is one sequence, and so is a clip outside any. With frames, a turn is one."""
    identity = prepare_examples(run, _front_end(run, folder), as_parts(cast), folder / "clips")
    clips = Examples.open(folder / "clips")
    splits = np.array([group.split for group in cast.groups])[clips.corpus]
    for split in SPLIT_NAMES.keys() - set(splits.tolist()):
        raise AffectError(f"no speech was found for any {SPLIT_NAMES[split]} speaker")
    speakers = np.unique([group.speaker for group in cast.groups], return_inverse=True)[1]
    segments, owners = clips.rows(np.arange(len(clips.first)))
    groups = clips.corpus[owners]
    if run.recipe.by_frame:
        starts, counts = _write_frames(clips.values, folder / "values.npy")
    else:
        in_session = np.array([group.is_session for group in cast.groups])[groups]
        starts = np.where(in_session, np.diff(groups, prepend=-1), np.diff(owners, prepend=-1)) != 0
        counts = np.ones(len(segments), np.int64)
        (folder / "values.npy").symlink_to(Path("clips", "values.npy"))
    ends = np.cumsum(counts)
    first, takes = (ends - counts)[starts], owners[starts]
    sequences = replace(
        clips,
        durations=np.repeat(clips.durations, counts),
        targets=np.repeat(clips.targets, counts, axis=0),
        first=first,
        last=np.append(first[1:], ends[-1]) - 1,
        corpus=speakers[groups[starts]],
        split=splits[takes],
        **{name: getattr(clips, name)[takes] for name in ("rated", "copy", "weight")},
    )
    for name in ARRAYS:
        np.save(folder / f"{name}.npy", getattr(sequences, name))
    scored = splits[owners] != TRAIN
    return Material(
        folder=folder,
        identity=fingerprint(identity, [(g.speaker, g.split, g.is_session) for g in cast.groups]),
        rows=ends[scored] - 1,
        targets=clips.targets[scored],
        splits=splits[owners][scored],
        groups=groups[scored],
        clips=owners[scored],
        training_targets=clips.targets[~scored],
    )


def _front_end(run: Run, folder: Path) -> Model:
    recipe = run.recipe
    folder.mkdir()
    write_extractor(run, folder)
    settings = recipe.model_dump(include={"name", "extractor", "segments"})
    return Model(folder, write_card(Card(format_version=FORMAT_VERSION, **settings), folder))


def _write_frames(packed: Iterable[Floats], path: Path) -> tuple[Mask, Indices]:
    """Write a row for each frame. Return which segments start a turn, and how many each has."""
    from affect_sensing.studies.frames import CONTOURS, unpack  # Only frames need openSMILE.

    segments = [unpack(values) for values in packed]
    starts = np.array([starts_turn for starts_turn, _ in segments])
    # A turn too short for any frame still needs a row for its estimate.
    counts = np.maximum([len(frames) for _, frames in segments], starts)
    shape = (int(counts.sum()), len(CONTOURS))
    values = np.lib.format.open_memmap(path, "w+", np.float32, shape)
    for row, (_, frames) in zip(np.cumsum(counts) - counts, segments, strict=True):
        values[row : row + len(frames)] = frames
    return starts, counts
