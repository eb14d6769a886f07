"""Takes the user's own columns from a table."""

import re
from itertools import count

from affect_sensing.analysis.columns import own_name
from affect_sensing.analysis.own_columns import value_key
from affect_sensing.corpora.tables.columns import meaning
from affect_sensing.corpora.tables.faults import quoted
from affect_sensing.corpora.tables.table import Row, Table
from affect_sensing.errors import AffectError
from affect_sensing.support.names import tidy

MAX_COLUMNS = 1000
# Such as text_en, rawText and Transcript 2, but not context or texture.
WORDS_HEADING = re.compile(r"(?i:transcri|(?<![a-z])texts?(?![a-z]))|Text(?![a-z])")


class CellReader:
    """Reads the columns that a table's layout has no use for. Nobody's words are among them."""

    def __init__(self, table: Table) -> None:
        # The other columns of an export are tiers, which hold what was said.
        others = [] if table.is_export else table.other_headings
        if len(others) > MAX_COLUMNS:
            raise AffectError(f"{table.path}: more than the limit of {MAX_COLUMNS:,} columns")
        self._faults = table.faults
        self._keys: dict[str, str] = {}
        self._spellings: dict[tuple[str, str], str] = {}
        self._respelt: set[str] = set()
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
        return {name: self._as_first_spelt(name, tidy(row[k])) for name, k in self._keys.items()}

    def _as_first_spelt(self, name: str, text: str) -> str:
        """So that another program finds the same groups in the results as ``--by`` does."""
        first = self._spellings.setdefault((name, value_key(text)), text)
        if first != text and name not in self._respelt:
            self._respelt.add(name)
            self._faults.note(
                f"in {quoted(name)}, each value keeps its first spelling, "
                f"so {quoted(text)} becomes {quoted(first)}"
            )
        return first
