"""Faults that a user can mend, and the wording that messages share."""

import difflib
from collections.abc import Iterable


class AffectError(Exception):
    """A fault in the input or the set-up. Its message is shown with no traceback."""


def unknown(what: str, name: str, choices: Iterable[str]) -> str:
    """Say that a name is unknown, with the nearest choice and all the others."""
    names = sorted(choices)
    nearest = difflib.get_close_matches(name, names, n=1)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return f"unknown {what} '{name}'.{hint} Choices: {', '.join(names) or 'none'}"


def counted(count: int, noun: str) -> str:
    """Such as "1 clip" or "1,200 clips"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Iterable[str], shown: int) -> str:
    """The first few names, and a count of the rest."""
    listed = list(names)
    more = f" and {len(listed) - shown:,} more" if len(listed) > shown else ""
    return ", ".join(listed[:shown]) + more


def first_line(error: BaseException) -> str:
    """Shorten a library's error to fit in a one-line message."""
    return next(iter(str(error).strip().splitlines()), type(error).__name__)
