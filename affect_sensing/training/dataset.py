"""A recipe's corpora, split by speaker and turned into examples."""

import errno
import glob
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count
from pathlib import Path
from typing import Any

from affect_sensing.corpora.clips import Clip, Corpus, CorpusEntry, read_corpus
from affect_sensing.corpora.splits import NAMES_SHOWN, split_for_adapting, split_speakers
from affect_sensing.errors import AffectError, counted
from affect_sensing.evaluation.acoustics import read_noise
from affect_sensing.evaluation.scoring import card_scores, predict_clips
from affect_sensing.model.card import TrainingCorpus
from affect_sensing.model.folder import FeatureSpec
from affect_sensing.support.console import progress, say
from affect_sensing.support.files import fingerprint
from affect_sensing.support.workers import Workers
from affect_sensing.training.augmentation import Surroundings
from affect_sensing.training.cache import CLIPS_IN_SHARD, SCRATCH, Shard, protect_cache
from affect_sensing.training.examples import DEV, TRAIN, ShardEntry, gather
from affect_sensing.training.recipe import RECORDINGS, Recipe

OVERLAPPING_CLIPS = 40


@dataclass(frozen=True)
class Run:
    """A recipe, the folder that its paths start from, and the means to carry it out."""

    recipe: Recipe
    data: Path
    cache: Path
    workers: Workers

    def locate(self, path: str) -> Path:
        return self.data.expanduser() / Path(path).expanduser()

    def surroundings(self) -> Surroundings:
        """The files that the recipe's augmentation lists, by name or by a pattern such as ``*``."""
        lists = (getattr(self.recipe.augmentation, kind) for kind in RECORDINGS)
        found = [[file for name in names for file in self._matching(name)] for names in lists]
        for file in chain(*found):
            read_noise(file)  # A bad file should fail here, not in every worker.
        return Surroundings(**dict(zip(RECORDINGS, found, strict=True)), talkers=())

    def _matching(self, pattern: str) -> list[Path]:
        if (path := self.locate(pattern)).exists():
            return [path]
        # Path.glob takes no absolute pattern.
        own, root = str(Path(pattern).expanduser()), self.data.expanduser()
        names = glob.glob(own, root_dir=root)  # noqa: PTH207
        return [self.locate(name) for name in sorted(names)] or [path]

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """Make the cache ready, and give an empty folder in it that is deleted afterwards."""
        protect_cache(self.cache)
        # After Ctrl-C, a worker may still be writing there.
        folder = tempfile.TemporaryDirectory(dir=self.cache / SCRATCH, ignore_cleanup_errors=True)
        with folder as name:
            try:
                yield Path(name)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    error.filename = error.filename or str(self.cache)  # Writing names no file.
                raise


@dataclass(frozen=True)
class ClipGroup:
    """One speaker's clips, or those of them that are in one fold or one session."""

    speaker: str
    clips: list[Clip]
    split: int = TRAIN
    fold: int = 0
    session: str = ""

    @cached_property
    def pieces(self) -> list[Clip]:
        """The clips, with the long ones cut into the pieces that training takes."""
        return [piece for clip in self.clips for piece in clip.training_pieces()]


@dataclass(frozen=True)
class DatasetPart:
    """One of a recipe's corpora. Examples are made of its ``groups``."""

    title: str
    entry: CorpusEntry
    corpus: Corpus
    speakers: TrainingCorpus
    groups: list[ClipGroup]

    def test_scores(self, model: Path, workers: Workers) -> dict[str, Any]:
        """The card's entry for this corpus's test speakers, if it has any."""
        clips = [clip for clip in self.corpus.clips if clip.speaker in self.speakers.test_speakers]
        labelled = [clip for clip in clips if clip.labels or clip.emotion]
        scores = card_scores(predict_clips(model, labelled, workers))
        return {f"{self.title}, test speakers": scores} if scores else {}


def by_speaker(clips: Iterable[Clip]) -> dict[str, list[Clip]]:
    """Each speaker's clips, with the speakers in alphabetical order."""
    found = defaultdict(list)
    for clip in clips:
        found[clip.speaker].append(clip)
    return dict(sorted(found.items()))


def make_part(title: str, entry: CorpusEntry, corpus: Corpus, *, adapting: bool) -> DatasetPart:
    """Split a corpus. Adapting leaves every speaker out in turn, so it sets none aside for dev."""
    speakers = (split_for_adapting if adapting else split_speakers)(corpus, entry)
    clips, splits = by_speaker(corpus.clips), (speakers.train_speakers, speakers.dev_speakers)
    groups = [ClipGroup(name, clips[name], at) for at in (TRAIN, DEV) for name in splits[at]]
    say(
        f"{corpus.name}: {counted(speakers.clips, 'clip')}. Speakers: {len(splits[TRAIN])} "
        f"train, {len(splits[DEV])} dev, {len(speakers.test_speakers)} test"
    )
    return DatasetPart(title, entry, corpus, speakers, groups)


def read_parts(run: Run, *, adapting: bool = False) -> list[DatasetPart]:
    """Read and split each of the recipe's corpora."""
    parts: list[DatasetPart] = []
    owners: dict[Path, int] = {}
    for index, entry in enumerate(run.recipe.corpora):
        corpus = read_corpus(run.locate(entry.path), entry.reader, entry.options)
        for clip in corpus.clips:
            if owners.setdefault(clip.path.resolve(), index) != index:
                raise AffectError(f"{clip.path} is in two of the recipe's corpora")
        repeated = any(part.corpus.name == corpus.name for part in parts)
        title = f"{corpus.name} {index + 1}" if repeated else corpus.name
        parts.append(make_part(title, entry, corpus, adapting=adapting))
    if not adapting and not any(part.speakers.dev_speakers for part in parts):
        raise AffectError(
            "training needs a dev speaker as well as a training speaker. "
            "Give at least two speakers, or two files if no speakers are named, "
            "or adapt a model with --from default"
        )
    return parts


def prepare_examples(
    run: Run, features: FeatureSpec, parts: Sequence[DatasetPart], folder: Path
) -> str:
    """Extract what the cache lacks, gather it all in ``folder``, and return its fingerprint."""
    features.create_segmenter()  # A bad extractor should fail here, not in every worker.
    entries = list(plan_shards(run, features, parts))
    shards = [entry.shard for entry in entries]
    missing = [shard for shard in shards if not shard.path.exists()]
    say(f"Features: {len(shards) - len(missing)} of {counted(len(shards), 'part')} in {run.cache}")
    list(progress(run.workers.map(Shard.extract, missing), "Extracting features", len(missing)))
    for shard in shards:
        shard.log_warnings()
    checksum = gather(entries, folder)
    if unheard := [clip for shard in shards if not shard.copy for clip in shard.unheard()]:
        names = ", ".join(list(dict.fromkeys(clip.path.name for clip in unheard))[:NAMES_SHOWN])
        say(f"Clips in which no speech was found: {len(unheard):,}, such as in {names}")
    return fingerprint([shard.path.name for shard in shards], checksum)


def plan_shards(
    run: Run, features: FeatureSpec, parts: Sequence[DatasetPart]
) -> Iterator[ShardEntry]:
    """The shards of every copy of every group, in order."""
    augmentation, emphasis = run.recipe.augmentation, run.recipe.emotion_weights
    around = run.surroundings()
    speakers: dict[tuple[int, str], int] = defaultdict(count().__next__)
    numbers = count()
    for index, part in enumerate(parts):
        copies = augmentation.copies if part.entry.copies is None else part.entry.copies
        # More copies of a corpus are no reason to draw it more often.
        weight = part.entry.weight * (augmentation.copies + 1) / (copies + 1)
        for group, talkers in zip(part.groups, _other_talkers(part.groups), strict=True):
            columns = {"corpus": index, "speaker": speakers[index, group.speaker]}
            columns |= {"fold": group.fold, "group": next(numbers), "split": group.split}
            own = replace(around, talkers=talkers)
            for copy in range(copies + 1):
                for first in range(0, len(group.pieces), CLIPS_IN_SHARD):
                    clips = group.pieces[first : first + CLIPS_IN_SHARD]
                    shard = Shard(features, clips, copy, augmentation, own, run.cache)
                    weights = [weight * emphasis.get(clip.emotion, 1) for clip in clips]
                    yield ShardEntry(shard, columns, first, weights)


def _other_talkers(groups: Sequence[ClipGroup]) -> Iterator[list[Clip]]:
    """For each group, evenly spaced clips of the other training groups in its fold.

    Listing all the others would take quadratic time.
    """
    pools: dict[int, list[Clip]] = defaultdict(list)
    places = []
    for group in groups:
        first = len(pools[group.fold])
        pools[group.fold] += group.pieces if group.split == TRAIN else []
        places.append(range(first, len(pools[group.fold])))
    for group, own in zip(groups, places, strict=True):
        others = len(pool := pools[group.fold]) - len(own)
        chosen = range(0, others, 1 + others // OVERLAPPING_CLIPS)
        yield [pool[at + len(own) * (at >= own.start)] for at in chosen]
