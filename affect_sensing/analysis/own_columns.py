"""The user's own columns, such as a study's conditions, which go with the rows of results."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import count

from affect_sensing.analysis.columns import own_name
from affect_sensing.corpora.tables.columns import meaning
from affect_sensing.corpora.tables.table import Row, Table
from affect_sensing.errors import AffectError

MAX_COLUMNS = 1000
# Such as text_en, rawText and Transcript 2, but not context or texture.
WORDS_HEADING = re.compile(r"(?i:transcri|(?<![a-z])texts?(?![a-z]))|Text(?![a-z])")

Cells = Mapping[str, str]
"""Text by the column's name."""
Values = dict[str, dict[str, str]]
"""By column, each ``value_key`` and its first spelling, in the order of the table."""


class CellReader:
    """Reads the columns that a table's layout has no use for. Nobody's words are among them."""

    def __init__(self, table: Table) -> None:
        # The other columns of an export are tiers, which hold what was said.
        others = [] if table.is_export else table.other_headings
        if len(others) > MAX_COLUMNS:
            raise AffectError(f"{table.path}: more than the limit of {MAX_COLUMNS:,} columns")
        self._keys: dict[str, str] = {}
        for heading in others:
            if meaning(heading) == "text" or WORDS_HEADING.search(heading):
                continue
            name = first = own_name(tidy(heading))
            for number in count(2):
                if name not in self._keys:
                    break
                name = f"{first}_{number}"
            self._keys[name] = table.take(heading)

    def cells(self, row: Row) -> dict[str, str]:
        return {name: tidy(row[key]) for name, key in self._keys.items()}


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


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))
