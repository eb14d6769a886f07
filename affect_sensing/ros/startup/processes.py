"""Which processes a launcher starts, and what it does when one exits.

The launch file imports this, perhaps outside the nodes' environment, so it needs no library.
"""

import enum
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from affect_sensing.errors import AffectError
from affect_sensing.ros.arguments import (
    COMPOSED,
    NODES,
    NOT_PARAMETERS,
    SWITCHES,
    TRUTH,
    parse_namespace,
)

REFUSED = 1
"""The exit code for a fault in the set-up, which starting again would not mend."""
CRASHED = 70
MAX_RESTARTS = 5
WINDOW_SECONDS = 60
GRACE_SECONDS = 10.0
"""Once one process is done, the others have this long to finish before they are stopped."""


@dataclass(frozen=True)
class LaunchPlan:
    """The executables to start, and what each is given."""

    executables: tuple[str, ...]
    namespace: str
    """Empty for the root."""
    options: list[str]
    """The words before ``--ros-args``."""
    params_file: Path | None

    @property
    def ros_options(self) -> list[str]:
        """The words after ``--ros-args``."""
        return ["--params-file", str(self.params_file)] if self.params_file else []


def plan_launch(given: Mapping[str, str]) -> LaunchPlan:
    """Check the launch arguments that were given, and turn them into a plan.

    Only those become parameters, so that an argument's default never hides a file's value.
    """
    for name in SWITCHES:
        if given.get(name, "true").lower() not in TRUTH:
            raise AffectError(f"{name} should be true or false, not '{given[name]}'")
    path = Path(given["params_file"]).expanduser() if given.get("params_file") else None
    if path and not path.is_file():
        raise AffectError(f"params_file: {path} is not a file")
    return LaunchPlan(
        executables=(COMPOSED,) if TRUTH[given.get("composed", "true").lower()] else NODES,
        namespace=parse_namespace(given.get("namespace", "")),
        # Not as ROS parameters: those are read as YAML, which mangles a name like "take #2.wav".
        options=[
            "--follow-parent",
            *(f"--set={k}={v}" for k, v in given.items() if k not in NOT_PARAMETERS),
        ],
        params_file=path and path.resolve(),
    )


class AfterExit(enum.Enum):
    """What a launcher does once a process has exited."""

    FINISH = enum.auto()
    RESTART = enum.auto()
    FAIL = enum.auto()


class Restarts:
    """A process that is killed is started again, unless that keeps happening."""

    def __init__(self) -> None:
        self._times: dict[str, list[float]] = defaultdict(list)

    def after_exit(self, executable: str, code: int) -> AfterExit:
        """Record that ``executable`` exited with ``code``, and return what to do."""
        if code == 0:
            return AfterExit.FINISH
        now = time.monotonic()
        times = [then for then in self._times[executable] if now - then < WINDOW_SECONDS]
        self._times[executable] = [*times, now]
        hopeless = code == REFUSED or len(times) >= MAX_RESTARTS
        return AfterExit.FAIL if hopeless else AfterExit.RESTART
