"""Collects what is wrong with a table, so that all of it can be mended in one go."""

from collections import Counter
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.support.console import say
from affect_sensing.support.escaping import printable

MAX_LISTED = 1000
# A trace's thousands of rows can share one fault, and must not hide the others.
MAX_ALIKE = 100
MAX_QUOTED = 200


class Faults:
    """The faults of the table at ``path``, by line."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._listed: list[tuple[int, str]] = []
        self._alike: Counter[str] = Counter()
        self.count = 0
        self.guesses: list[str] = []
        """What had to be inferred to read the table, which may be the cause of a fault."""

    def add(self, line: int, fault: str) -> None:
        """Record a fault. Line 0 stands for the whole table."""
        self.count += 1
        if not line or (len(self._listed) < MAX_LISTED and self._alike[fault] < MAX_ALIKE):
            self._alike[fault] += 1
            self._listed.append((line, fault))

    def note(self, remark: str) -> None:
        """Tell of something that is allowed, but may not be meant."""
        say(f"{self._path}: {remark}")

    def raise_any(self) -> None:
        """Raise one ``AffectError`` that lists the faults so far, if there are any."""
        lines = [
            f"{self._path}{f', line {line}' * bool(line)}: {fault}"
            for line, fault in sorted(self._listed, key=lambda listed: listed[0])
        ]
        if unlisted := self.count - len(lines):
            lines.append(f"and {unlisted:,} more")
        if self.count > 1:
            lines.insert(0, f"{self._path} has {self.count:,} faults")
        if lines:
            raise self.error("\n".join(map(printable, lines)))

    def error(self, message: str) -> AffectError:
        """An error with this message, and a line for each of the guesses."""
        guesses = (printable(f"{self._path}: {guess}") for guess in self.guesses)
        return AffectError("\n".join([message, *guesses]))


def quoted(text: str) -> str:
    """A cell's text for a message, cut short if it is long."""
    return f"'{text[:MAX_QUOTED]}{'...' * (len(text) > MAX_QUOTED)}'"
