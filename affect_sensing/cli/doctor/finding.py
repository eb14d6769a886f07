"""What a check is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass

OK, NOTE, FAIL = "ok", "note", "FAIL"


@dataclass(frozen=True)
class Request:
    device: str = ""
    channel: str = "auto"
    seconds: int = 5
    model: str = "default"


@dataclass(frozen=True)
class Finding:
    """A note is about something optional, or something that the check could not decide."""

    verdict: str
    subject: str
    text: str
    remedy: str = ""
    items: Sequence[str] = ()
    """Shown a line each, under the text."""
