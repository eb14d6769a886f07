"""Takes the user's own columns from a table."""

import re
from itertools import count

from affect_sensing.analysis.columns import own_name
from affect_sensing.corpora.tables.columns import meaning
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
