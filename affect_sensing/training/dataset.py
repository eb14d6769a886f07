"""A recipe's corpora, split by speaker and turned into examples."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.corpora.clips import Clip, Corpus, read_corpus
from affect_sensing.corpora.splits import NAMES_SHOWN, split_for_adapting, split_speakers
from affect_sensing.errors import AffectError
from affect_sensing.model.card import TrainingCorpus
from affect_sensing.model.folder import Model, checksum
from affect_sensing.support.console import progress, say
from affect_sensing.support.escaping import printable
from affect_sensing.support.files import fingerprint
from affect_sensing.support.workers import Workers
from affect_sensing.training.augmentation import Surroundings, read_noise
from affect_sensing.training.examples import DEV, TRAIN, Source, gather
from affect_sensing.training.feature_cache import CLIPS_IN_SHARD, Shard, extract
from affect_sensing.training.recipe import CorpusEntry, Recipe

OVERLAPPING_CLIPS = 40


@dataclass(frozen=True)
class Run:
    """A recipe, the folder that its paths start from, and the means to carry it out."""

    recipe: Recipe
    data: Path
    cache: Path
    workers: Workers

    def locate(self, path: str) -> Path:
        return self.data / Path(path).expanduser()


@dataclass(frozen=True)
class Part:
    """One of a recipe's corpora."""

    title: str
    entry: CorpusEntry
    corpus: Corpus
    speakers: TrainingCorpus


def read_parts(run: Run, *, adapting: bool = False) -> list[Part]:
    """Adapting leaves every speaker out in turn, so it sets none aside for dev."""
    parts: list[Part] = []
    owners: dict[Path, int] = {}
    for index, entry in enumerate(run.recipe.corpora):
        corpus = read_corpus(run.locate(entry.path), entry.reader, entry.options)
        speakers = (split_for_adapting if adapting else split_speakers)(corpus, entry)
        say(
            f"{corpus.name}: {speakers.clips} clips. Speakers: {len(speakers.train_speakers)} "
            f"train, {len(speakers.dev_speakers)} dev, {len(speakers.test_speakers)} test"
        )
        for clip in corpus.clips:
            if owners.setdefault(clip.path.resolve(), index) != index:
                raise AffectError(f"{clip.path} is in two of the recipe's corpora")
        repeated = any(part.corpus.name == corpus.name for part in parts)
        parts.append(Part(corpus.name + f" {index + 1}" * repeated, entry, corpus, speakers))
    if not adapting and not any(part.speakers.dev_speakers for part in parts):
        raise AffectError(
            "training needs a dev speaker as well as a training speaker. "
            "Give at least two speakers, or two files if no speakers are named, "
            "or adapt a model with --from default"
        )
    return parts


def prepare_examples(run: Run, front_end: Model, parts: Sequence[Part], folder: Path) -> str:
    """Extract what the cache lacks, gather it all in ``folder``, and return its fingerprint."""
    front_end.create_segmenter()  # A bad extractor should fail here, not in every worker.
    sources = [
        s for index, part in enumerate(parts) for s in sources_of(run, front_end, index, part)
    ]
    missing = [source.shard for source in sources if not source.shard.path.exists()]
    say(f"Features: {len(sources) - len(missing)} of {len(sources)} parts are in {run.cache}")
    list(progress(run.workers.map(extract, missing), "Extracting features", len(missing)))
    gather(sources, folder)
    _name_unheard(sources)
    clips = [clip for part in parts for clip in part.corpus.clips]
    # A trace can change while its mean over the clip does not.
    traced = [checksum(folder / "targets.npy")] if any(clip.traces for clip in clips) else []
    return fingerprint(
        [(s.shard.path.name, s.corpus, s.split, s.weights) for s in sources],
        [clip.labels for clip in clips],
        *traced,
    )


def _name_unheard(sources: Sequence[Source]) -> None:
    unheard = [
        clip for source in sources if not source.shard.copy for clip in source.shard.unheard()
    ]
    if unheard:
        names = ", ".join(list(dict.fromkeys(clip.path.name for clip in unheard))[:NAMES_SHOWN])
        say(printable(f"Clips in which no speech was found: {len(unheard):,}, such as in {names}"))


def sources_of(run: Run, front_end: Model, index: int, part: Part) -> Iterator[Source]:
    augmentation = run.recipe.augmentation
    noises = [run.locate(noise) for noise in augmentation.noises]
    for noise in noises:
        read_noise(noise)
    by_speaker: dict[str, list[Clip]] = defaultdict(list)
    for clip in part.corpus.clips:
        by_speaker[clip.speaker] += clip.training_pieces()
    training = part.speakers.train_speakers
    roles = dict.fromkeys(training, TRAIN) | dict.fromkeys(part.speakers.dev_speakers, DEV)
    emphasis = run.recipe.emotion_weights
    talkers = [clip for speaker in training for clip in by_speaker[speaker]]
    passed = 0
    for speaker, role in roles.items():
        own = range(passed, passed + len(by_speaker[speaker]) * (role == TRAIN))
        passed = own.stop
        surroundings = Surroundings(noises, _some_others(talkers, own))
        for copy in range(augmentation.copies + 1):
            for first in range(0, len(by_speaker[speaker]), CLIPS_IN_SHARD):
                clips = by_speaker[speaker][first : first + CLIPS_IN_SHARD]
                shard = Shard(front_end, clips, copy, augmentation, surroundings, run.cache)
                weights = [part.entry.weight * emphasis.get(clip.emotion, 1) for clip in clips]
                yield Source(shard, index, role, weights)


def _some_others(talkers: Sequence[Clip], own: range) -> list[Clip]:
    """Evenly spaced clips from outside ``own``. Listing all others would take quadratic time."""
    count = len(talkers) - len(own)
    places = range(0, count, 1 + count // OVERLAPPING_CLIPS)
    return [talkers[place + len(own) * (place >= own.start)] for place in places]
