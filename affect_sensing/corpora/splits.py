"""Divides a corpus's speakers between training, development and test."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from affect_sensing.corpora.clips import OWN_SPLITS, Clip, Corpus, CorpusEntry
from affect_sensing.errors import AffectError, some_of, unknown
from affect_sensing.model.card import Card, TrainingCorpus
from affect_sensing.support.console import say
from affect_sensing.support.files import fingerprint
from affect_sensing.support.names import name_key

HELD_OUT_SHARE = 0.125
SPLITS = ("unseen", "test", "dev", "train", "all")
NAMES_SHOWN = 8

Item = TypeVar("Item")


def sample(items: Sequence[Item], count: int, seed: int = 0) -> list[Item]:
    """Up to so many, drawn at random. Every nth would fall in step with a corpus's names."""
    return [items[at] for at in np.random.default_rng(seed).permutation(len(items))[:count]]


def split_speakers(corpus: Corpus, entry: CorpusEntry) -> TrainingCorpus:
    """The corpus's train, dev and test speakers, as a model's card records them.

    The entry's lists come first, then the corpus's own, and the rest is drawn by name.
    A corpus with splits of its own gets no test speakers beyond those.
    """
    dev, test = entry.dev_speakers, entry.test_speakers
    speakers = set(corpus.speakers)
    named: set[str] = set()
    for speaker in [*(dev or []), *(test or [])]:
        if speaker not in speakers:
            raise AffectError(f"{entry.path}: {unknown('speaker', speaker, speakers)}")
        if speaker in named:
            raise AffectError(f"{entry.path}: the speaker '{speaker}' is listed twice")
        named.add(speaker)
    own = corpus.own_splits
    if own and test is None:
        test = sorted(own.get("test", set()) - named)
    if "dev" in own and dev is None:
        dev = sorted(own["dev"] - named) or None
    # Those whom the corpus puts in train are the last to be drawn.
    train = sorted(
        speakers - {*(dev or []), *(test or [])},
        key=lambda speaker: (speaker in own.get("train", ()), fingerprint(speaker)),
    )
    count = max(1, round(HELD_OUT_SHARE * len(train if own else speakers)))
    if dev is None and len(train) > count:
        dev, train = train[:count], train[count:]
    if test is None and len(train) > count:
        test, train = train[:count], train[count:]
    if not train:
        raise AffectError(f"{entry.path}: no speaker is left to train on")
    return TrainingCorpus(
        name=corpus.name,
        credit=corpus.credit,
        clips=len(corpus.clips),
        train_speakers=sorted(train),
        dev_speakers=sorted(dev or []),
        test_speakers=sorted(test or []),
    )


def split_for_adapting(corpus: Corpus, entry: CorpusEntry) -> TrainingCorpus:
    """The same with no dev split, and only the test speakers that the entry or the corpus names."""
    test = entry.test_speakers
    test = sorted(corpus.own_splits.get("test", ())) if test is None else test
    listed = entry.model_copy(update={"dev_speakers": [], "test_speakers": test})
    return split_speakers(corpus, listed)


def clips_in_split(corpus: Corpus, card: Card, split: str) -> list[Clip]:
    """The clips of a split: the corpus's own if it has that one, or else that of a model's card.

    ``unseen`` is everyone who took no part in training, early stopping or calibration. ``test``
    never holds anyone who did.
    """
    on_card, own = speakers_on_card(corpus, card), corpus.own_splits
    chosen = (own.get(split) or on_card[split]) if split in OWN_SPLITS else set(corpus.speakers)
    seen = chosen & (on_card["train"] | on_card["dev"]) if split in ("unseen", "test") else set()
    if seen and (corpus.is_users_own or split == "test"):
        advice = ". If these are other people, name the corpus: --option name=NAME"
        say(
            f"Left out, as the model '{card.name}' learned from speakers called: "
            + some_of(sorted(seen), NAMES_SHOWN)
            + advice * (corpus.is_users_own and corpus.knows_speakers)
        )
    chosen = chosen - seen
    if not chosen:
        raise AffectError(
            f"for the model '{card.name}', {corpus.name} has no {split} speakers. "
            "Use --split all to score everyone"
        )
    if split == "unseen" and "test" in own and chosen != own["test"]:
        say(f"To score just the test split that {corpus.name} lays down, use --split test")
    return [clip for clip in corpus.clips if clip.speaker in chosen]


def speakers_on_card(corpus: Corpus, card: Card) -> dict[str, set[str]]:
    """The corpus's speakers whom a model's card lists, under train, dev and test.

    A table without a name could be any that the card lists, so it counts as all of them.
    """
    records = [
        record
        for record in card.training_data
        if corpus.name in (record.name, record.name.partition(" ")[0])
    ]
    speakers, groups = corpus.speakers, {}
    for split in OWN_SPLITS:
        keys = {
            name_key(name) for record in records for name in getattr(record, f"{split}_speakers")
        }
        groups[split] = {speaker for speaker in speakers if name_key(speaker) in keys}
    return groups
