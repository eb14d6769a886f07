"""Where a report goes. It replaces an earlier report, and no other file."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.evaluation.report.table import COLUMNS
from affect_sensing.support.outputs import Output

PAGE_SUFFIXES = (".html", ".htm")
PAGE_IN_FOLDER = "report.html"
# What an earlier report's files have near their start.
PAGE_MARK = b'<meta name="generator" content="affect-sensing">'
TABLE_MARK = ",".join(COLUMNS).encode() + b"\n"
REPORT = Output("report", inputs_are="scored", marked_bytes=2048)


@dataclass(frozen=True)
class Destination:
    page: Path
    table: Path


def prepare_destination(path: Path, inputs: Sequence[Path]) -> Destination:
    """Make the folder and try it, so that a fault shows before the clips are scored."""
    path = path.expanduser()
    if path.suffix.lower() in PAGE_SUFFIXES:
        page = path
    elif path.is_dir() or not (path.suffix or path.exists()):
        page = path / PAGE_IN_FOLDER
    else:
        raise AffectError(f"{path}: --report takes a name that ends in .html, or a folder")
    destination = Destination(page, page.with_suffix(".csv"))
    marks = {destination.page: PAGE_MARK, destination.table: TABLE_MARK}
    REPORT.prepare(marks, inputs, prefix=f".{page.name}")  # It is written under a longer name.
    return destination
