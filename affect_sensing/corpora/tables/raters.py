"""Finds the columns of a table that has one for each rater, such as ``Arousal_R1``."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

RATERS = "rater annotator listener judge coder evaluator labeler labeller worker"
_TITLES = "|".join([*RATERS.split(), "observer", "expert", "reviewer"])
# Such as R1, Ann 2, Coder A and Rater Anna.
TITLED = re.compile(rf"(?:r|a|c|j|ann|obs) \d+|(?:{_TITLES}) .+")
# Words that make a column something other than one person's ratings.
NOT_RATERS = re.compile(
    r"sd|std|stdev|var|variance|spread|se|sem|ci|z|median|min|max|sum|total|count|n|raters|all"
    r"|consensus|gold|final|overall|icc|alpha|kappa|agreement|diff|difference|range|raw|norm"
    r"|conf|confidence|certainty|derived|label|lowest|highest|ending|change|words|text|voice|face"
    r"|model|pred|predicted|prediction|estimate|self|notes?|comments?|rt|db|hz|low|high"
    r"|pre|post|before|after|baseline|t|time|day|week|trial|session|block|round"
)
MAX_WORDS = 8

Words = Sequence[str]


@dataclass(frozen=True)
class RaterHeading:
    """What a column rates, and the words that say whose ratings they are."""

    rating: str
    words: Words

    @property
    def rater(self) -> str:
        return re.sub(r" (?=\d)", "", " ".join(self.words))

    @property
    def is_titled(self) -> bool:
        return bool(TITLED.fullmatch(" ".join(self.words).lower()))


def split_heading(words: Words, ratings: Mapping[str, str]) -> RaterHeading | None:
    """If the words start or end with one of the ``ratings``, the others may name a rater."""
    for cut in range(len(words) - 1, 0, -1) if len(words) <= MAX_WORDS else ():
        for subject, rest in ((words[:cut], words[cut:]), (words[-cut:], words[:-cut])):
            if rating := ratings.get("".join(subject).lower()):
                found = RaterHeading(rating, rest)
                is_initial = found.is_titled and len(rest) == 2 and len(rest[1]) == 1
                is_other = any(NOT_RATERS.fullmatch(word.lower()) for word in rest)
                return found if is_initial or not is_other else None
    return None


def choose_raters(
    headings: Mapping[int, RaterHeading], plain: Collection[str], means: Collection[str]
) -> dict[int, RaterHeading]:
    """Those of the headings, by their places, that leave no doubt that they are raters'.

    ``plain`` has the ratings that also have a column with no rater, and ``means`` those of them
    whose heading says that it is a mean.
    """
    by_rating = defaultdict(list)
    for index, heading in headings.items():
        by_rating[heading.rating].append(index)
    chosen = []
    for rating, places in by_rating.items():
        titled = [index for index in places if headings[index].is_titled]
        numbered = [index for index in places if headings[index].rater.isdecimal()]
        if len(titled) > (rating in plain):
            chosen += titled
        elif len(numbered) > 1 and (rating not in plain or rating in means):
            chosen += numbered
        elif len(places) > 1 and not plain:  # Any word could be a name.
            chosen += places
    return {index: headings[index] for index in sorted(chosen)}
