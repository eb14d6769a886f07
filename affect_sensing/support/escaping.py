"""Makes users' text safe to show. The launchers import it, so it needs no library."""

import unicodedata


def printable(text: str) -> str:
    """Escape what would act on a terminal, and the stray bytes of a file name."""
    return "".join(
        ascii(letter)[1:-1] if unicodedata.category(letter) in ("Cc", "Cs") else letter
        for letter in text
    )


def printable_lines(text: str) -> str:
    """The same for a message that may have several lines."""
    return "\n".join(map(printable, text.split("\n")))


def shortened(text: str, limit: int) -> str:
    """Printable, in so many letters. Ids and paths tend to differ at their ends, so those stay."""
    text, head = printable(text), (limit - 2) // 2
    return text if len(text) <= limit else f"{text[:head]}..{text[head + 2 - limit :]}"
