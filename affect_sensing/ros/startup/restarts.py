"""The exit codes of the nodes' processes, and what a launcher does about each.

The launch file imports this, perhaps outside the nodes' environment, so it needs no library.
"""

import enum
import time

REFUSED = 1
"""The exit code for a fault in the set-up, which starting again would not mend."""
CRASHED = 70
MAX_RESTARTS = 5
WINDOW_SECONDS = 60
GRACE_SECONDS = 10.0
"""Once one process is done, the others have this long to finish before they are stopped."""


class AfterExit(enum.Enum):
    """What a launcher does once a process has exited."""

    FINISH = enum.auto()
    RESTART = enum.auto()
    FAIL = enum.auto()


class Restarts:
    """A process that is killed is started again, unless that keeps happening."""

    def __init__(self) -> None:
        self._times: dict[str, list[float]] = {}

    def after_exit(self, executable: str, code: int) -> AfterExit:
        """Record that ``executable`` exited with ``code``, and return what to do."""
        if code == 0:
            return AfterExit.FINISH
        now = time.monotonic()
        times = [then for then in self._times.get(executable, []) if now - then < WINDOW_SECONDS]
        self._times[executable] = [*times, now]
        hopeless = code == REFUSED or len(times) >= MAX_RESTARTS
        return AfterExit.FAIL if hopeless else AfterExit.RESTART
