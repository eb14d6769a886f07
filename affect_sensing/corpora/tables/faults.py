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
    def __init__(self, path: Path) -> None:
        self._path = path
        self._listed: list[tuple[int, str]] = []
        self._alike: Counter[str] = Counter()
        self._count = 0

    def add(self, line: int, fault: str) -> None:
        """Line 0 stands for the whole table."""
        self._count += 1
        if not line or (len(self._listed) < MAX_LISTED and self._alike[fault] < MAX_ALIKE):
            self._alike[fault] += 1
            self._listed.append((line, fault))

    def note(self, remark: str) -> None:
        """Tell of something that is allowed, but may not be meant."""
        say(printable(f"{self._path}: {remark}"))

    def raise_any(self) -> None:
        lines = [
            f"{self._path}{f', line {line}' * bool(line)}: {fault}"
            for line, fault in sorted(self._listed, key=lambda listed: listed[0])
        ]
        if unlisted := self._count - len(lines):
            lines.append(f"and {unlisted:,} more")
        if self._count > 1:
            lines.insert(0, f"{self._path} has {self._count:,} faults")
        if lines:
            raise AffectError("\n".join(map(printable, lines)))


def quoted(text: str) -> str:
    return f"'{text[:MAX_QUOTED]}{'...' * (len(text) > MAX_QUOTED)}'"
