"""What a process of nodes leaves for its successor, in case it is killed."""

import fcntl
import hashlib
import json
import os
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

MAX_AGE_SECONDS = 60


class SavedState:
    """A few values in a file that only its owner can read. It holds no audio and no estimate.

    ``restored`` has the values of a process with the same ``name`` and the same parent, if that
    one was running within the last minute. Without a usable file, nothing is kept.
    """

    def __init__(self, name: str) -> None:
        folder = os.environ.get("XDG_RUNTIME_DIR") or tempfile.gettempdir()
        digest = hashlib.sha256(f"{os.getuid()} {name}".encode()).hexdigest()[:16]
        self._path = Path(folder, f"affect_sensing-{digest}.json")
        self._lock = threading.Lock()
        self._file: int | None = None
        self.restored: dict[str, Any] = {}
        self.other_process: int | None = None
        """The id of a running process that has the same name."""
        with suppress(OSError):
            self._open()
        self._values = self.restored | {"parent": os.getppid(), "process": os.getpid()}
        self.save()

    def save(self, **values: Any) -> None:
        """Any thread may call this, with values that JSON can hold."""
        with self._lock, suppress(OSError):
            self._values |= values
            if self._file is not None:
                # One write, and only the first line counts, so a kill cannot tear it.
                size = os.pwrite(self._file, f"{json.dumps(self._values)}\n".encode(), 0)
                os.ftruncate(self._file, size)

    def touch(self) -> None:
        """Show that the process is still running."""
        if self._file is not None:
            with suppress(OSError):
                os.utime(self._file)

    def discard(self) -> None:
        if self._file is not None:
            self._path.unlink(missing_ok=True)

    def _open(self) -> None:
        file = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        status, found = os.fstat(file), {}
        if status.st_uid != os.getuid():
            return
        with suppress(ValueError):
            found = json.loads(os.read(file, status.st_size).partition(b"\n")[0])
        self.other_process = found.get("process")
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        self._file, self.other_process = file, None
        if found.get("parent") == os.getppid() and time.time() - status.st_mtime < MAX_AGE_SECONDS:
            self.restored = found
