"""A file that a command writes replaces an earlier one of its kind, and no other file."""

import hashlib
import os
import re
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.errors import AffectError

SEAL = "checksum="
SEAL_DIGITS = 16


def sealed(text: str) -> str:
    """The text with its own checksum after the first ``SEAL``, so that any edit shows."""
    return text.replace(SEAL, SEAL + _checksum(text.encode()), 1)


@dataclass(frozen=True)
class Output:
    """A kind of file that a command writes, such as a plot. A mark in it shows its origin."""

    option: str
    """The option's name without its dashes, which is also the word for what it writes."""
    inputs_are: str
    """What happens to the command's inputs, such as "scored"."""
    marked_bytes: int
    """An earlier output has its mark within this many bytes of its start."""
    is_edited: bool = False
    """Whether users edit such a file. Unasked, it is then replaced only if ``sealed`` and whole."""

    def prepare(
        self,
        marks: Mapping[Path, bytes],
        inputs: Iterable[Path],
        prefix: str = "",
        *,
        overwrite: bool = False,
    ) -> None:
        """Make the files' folders and try them, so that a fault shows before the work.

        The trial file's name starts with ``prefix``. ``overwrite`` gives up a user's edits.
        """
        taken = {_identity(path) for path in inputs if os.path.exists(path)}  # noqa: PTH110
        try:
            for path, mark in marks.items():
                if path.exists() and (reason := self._objection(path, mark, taken)):
                    raise self._refusal(path, reason)
                if self.is_edited and not overwrite and (reason := _sign_of_edits(path)):
                    raise self._refusal(path, reason, ", or replace it with --overwrite")
            for path in {each.parent: each for each in marks}.values():
                path.parent.mkdir(parents=True, exist_ok=True)
                tempfile.NamedTemporaryFile(prefix=prefix, dir=path.parent).close()
        except OSError as error:
            reason = "not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise AffectError(f"cannot write the {self.option} {path}: {reason}") from None

    def _refusal(self, path: Path, reason: str, other_remedy: str = "") -> AffectError:
        return AffectError(
            f"the {self.option} would replace {path}, which {reason}. "
            f"Choose another --{self.option}{other_remedy}"
        )

    def _objection(self, path: Path, mark: bytes, taken: set[tuple[int, int]]) -> str | None:
        if _identity(path) in taken:
            return f"is being {self.inputs_are}"
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(self.marked_bytes)
            if mark in start or not start:
                return None if os.access(path, os.W_OK) else "is read-only"
        return f"is not from an earlier {self.option}"


def _sign_of_edits(path: Path) -> str | None:
    if not (content := path.exists() and path.read_bytes()):
        return None
    if not (found := re.search(f"{SEAL}([0-9a-f]{{{SEAL_DIGITS}}})".encode(), content)):
        return "you may have edited"
    is_intact = found[1].decode() == _checksum(content[: found.start(1)] + content[found.end(1) :])
    return None if is_intact else "has been edited"


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:SEAL_DIGITS]


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
