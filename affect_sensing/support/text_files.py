"""Reads text as users save it."""

from pathlib import Path

from affect_sensing.errors import AffectError

MAX_BYTES = 256 * 2**20
# Unicode, and the code pages in which Excel saves a plain CSV file.
ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "mac-roman"),
    *("cp932", "cp949", "gb18030"),
]


def decode(path: Path, max_bytes: int = MAX_BYTES, remedy: str = "UTF-8 text") -> tuple[str, str]:
    """A file's text, and the name of its encoding. ``remedy`` is what else to save it as."""
    import chardet  # A robot that reads no such file need not have it.

    try:
        check_size(path, path.stat().st_size, max_bytes)
        data = path.read_bytes()
    except OSError as error:
        raise AffectError(f"{path}: {error.strerror}") from None
    found = chardet.detect(data, max_bytes=max_bytes, include_encodings=ENCODINGS)
    encoding = found["encoding"] or "utf-8"
    try:
        return data.decode(encoding), encoding.lower()
    except UnicodeDecodeError:
        raise AffectError(f"{path}: not text in a known encoding. Save it as {remedy}") from None


def check_size(path: Path, size: int, max_bytes: int) -> None:
    """Refuse a file that has, or unpacks to, too many bytes."""
    if size > max_bytes:
        raise AffectError(f"{path}: larger than the limit of {max_bytes // 2**20} MB")
