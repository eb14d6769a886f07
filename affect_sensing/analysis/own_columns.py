"""The user's own columns, such as a study's conditions, which go with the rows of results."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

Cells = Mapping[str, str]
"""Text by the column's name."""
Values = dict[str, dict[str, str]]
"""By column, each ``value_key`` and its first spelling, in the order of the table."""


def values_of(rows: Iterable[Cells]) -> Values:
    values: Values = {}
    for row in rows:
        for name, text in row.items():
            values.setdefault(name, {}).setdefault(value_key(text), text)
    return values


def shared(rows: Iterable[Cells]) -> dict[str, str]:
    """The cells on which all of these rows agree. The others are left empty."""
    first, *others = list(rows) or [{}]
    return {
        name: text * all(value_key(other.get(name, "")) == value_key(text) for other in others)
        for name, text in first.items()
    }


def merged(general: Cells, particular: Cells) -> dict[str, str]:
    """The cells of both. The particular ones win, unless they are empty."""
    return {**general, **{name: text or general.get(name, "") for name, text in particular.items()}}


@lru_cache(maxsize=4096)
def value_key(text: str) -> str:
    """Equal for two spellings of a value, such as Calm and calm, or 2 and 2.0."""
    return re.sub(
        r"(?<=\d)[.,]0{1,2}$|(?<=\w)\.$", "", unicodedata.normalize("NFKC", text)
    ).casefold()
