"""Lets a recording's results wait for their speaker, as nobody is waiting for them."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from affect_sensing.stream import Speaker, TurnEnd

Item = TypeVar("Item")


def with_settled_ids(results: Iterable[Item]) -> Iterator[Item]:
    """Give each turn's last ``Speaker`` before its other results, and leave out the guesses."""
    speaker: list[Item] = []
    held: list[Item] = []
    for result in results:
        if isinstance(result, Speaker):
            speaker = [result]
            continue
        held.append(result)
        if isinstance(result, TurnEnd):
            yield from speaker + held
            speaker, held = [], []
    yield from speaker + held
