"""Files that are written whole or not at all, under names that follow from their inputs."""

import hashlib
import json
import os
import signal
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path


def fingerprint(*parts: object) -> str:
    """24 hexadecimal digits that are equal only for equal parts."""
    text = json.dumps(parts, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def file_identity(path: Path) -> tuple[str, int, int]:
    """A file's real path, size and time of change."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns


@contextmanager
def replacing(path: Path, mode: int = 0o666) -> Iterator[Path]:
    """Give a scratch path to write, which takes the place of ``path`` only on success.

    A link is followed. A new file gets ``mode`` less the umask, and an old one keeps its own.
    """
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{os.getpid()}-{path.name[-50:]}")
    try:
        scratch.touch(mode)
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        yield scratch
        flush_to_disk(scratch)
        scratch.replace(target)
    except OSError as error:
        if error.errno and error.filename in (None, str(scratch)):  # A full disk names no file.
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write all of these files, or leave them all as they were."""
    with uninterrupted(), ExitStack() as stack:
        for path, content in contents.items():
            scratch = stack.enter_context(replacing(path))
            scratch.write_bytes(content)
            flush_to_disk(scratch)


def flush_to_disk(path: Path) -> None:
    """Raise now what some file systems report late, such as a full disk."""
    with path.open("rb") as file:
        os.fsync(file.fileno())


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Ignore Ctrl-C and SIGTERM for a moment. Only the main thread can."""
    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield


def files_under(folder: Path) -> Iterator[Path]:
    """Every file that is not hidden, in a fixed order, through links too."""
    visited = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and Path(parent, name).resolve() not in visited
        )
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


@contextmanager
def temporary_files_together() -> Iterator[None]:
    """Keep all of the process's temporary files in one folder, which goes at the end.

    A library leaves its own behind if Ctrl-C comes while it makes or removes them.
    """
    with tempfile.TemporaryDirectory(prefix="affect-sensing-") as folder:
        usual, tempfile.tempdir = tempfile.tempdir, folder
        try:
            yield
        finally:
            tempfile.tempdir = usual
