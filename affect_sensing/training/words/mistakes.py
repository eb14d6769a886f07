"""Changes text as speakers and recognisers do."""

from collections.abc import Sequence
from random import Random

FILLERS = ("um", "uh", "er", "hmm")
FILLER_CHANCE = 0.04
# Tools that strip punctuation write "dont" or "don t".
APOSTROPHES = {"'": 0.75, "": 0.17, " ": 0.08}


def with_word_errors(text: str, share: float, others: Sequence[str], random: Random) -> str:
    """With each word, by this chance, either missing or replaced by one of ``others``."""
    words = []
    for word in text.split():
        if random.random() >= share:
            words.append(word)
        elif random.random() < 0.5:
            words.append(random.choice(others))
    return " ".join(words) or text


def as_recognised(text: str, share: float, others: Sequence[str], random: Random) -> str:
    """With word errors, and at times a hesitation or another way to write apostrophes."""
    words = with_word_errors(text, share, others, random).split()
    if random.random() < FILLER_CHANCE:
        words.insert(random.randrange(len(words)), random.choice(FILLERS))
    (apostrophe,) = random.choices(list(APOSTROPHES), list(APOSTROPHES.values()))
    return " ".join(words).replace("'", apostrophe)
