"""The two files of a report or a study: a page to read, and a table beside it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.support.files import fingerprint, write_together
from affect_sensing.support.outputs import Output

SEAL = b"<!-- affect-sensing "


@dataclass(frozen=True)
class ResultFiles:
    """Unasked, they replace only results for the same ``subject`` that nobody has edited since.

    ``overwrite`` lets them replace any earlier results, but still no other file.
    """

    output: Output
    marks: Mapping[Path, bytes]
    """The page and then the table, each with what an earlier one has near its start."""
    inputs: Sequence[Path]
    subject: object
    """What the results are about. It is kept only as part of a checksum on the page's last line."""
    overwrite: bool

    def check(self) -> None:
        """Make the folder, and fail now if ``write`` would."""
        page, table = self.marks
        # A file is first written under a longer name.
        self.output.prepare(self.marks, self.inputs, prefix=f".{page.name}")
        old_page, old_table = (path.read_bytes() if path.exists() else b"" for path in self.marks)
        untouched = old_page == self._sealed(old_page.rpartition(SEAL)[0], old_table)
        if (old_page or old_table) and not (untouched or self.overwrite):
            raise AffectError(
                f"{page} and {table.name} hold other results, or were edited. "
                f"Choose another --{self.output.option}, or replace them with --overwrite"
            )

    def write(self, page: bytes, table: bytes) -> None:
        """Write both or neither. The page is HTML or Markdown."""
        self.check()
        write_together(dict(zip(self.marks, (self._sealed(page, table), table), strict=True)))

    def _sealed(self, page: bytes, table: bytes) -> bytes:
        return page + SEAL + f"{fingerprint(self.subject, page, table)} -->\n".encode()
