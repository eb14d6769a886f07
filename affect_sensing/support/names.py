"""Tells when two spellings are one name."""

import unicodedata

# Copying from a page, or a fixed-width export, leaves these.
INVISIBLE = dict.fromkeys(map(ord, "\0\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}"))


def name_key(name: str) -> str:
    """What two spellings of a name share: it ignores letter case, and a number's leading zeros."""
    return (name.lstrip("0") or "0") if name.isdecimal() else name.casefold()


def file_key(name: str) -> str:
    """The same for a file's name, in which systems differ in letter case and in accents' form."""
    return unicodedata.normalize("NFC", name).casefold()


def tidy(text: str) -> str:
    """A cell's text with single spaces, and without what cannot be seen."""
    return unicodedata.normalize("NFC", " ".join(text.translate(INVISIBLE).split()))
