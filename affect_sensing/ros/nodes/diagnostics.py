"""The nodes' faults, in the log and on /diagnostics."""

import socket
import threading
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from affect_sensing.live.faults import Fault
from affect_sensing.ros import topics
from affect_sensing.ros.messages import to_header
from affect_sensing.support.escaping import printable

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
ERRORS = {Fault.TRANSITION_FAILED, Fault.SOURCE_FAILED, Fault.PLUGIN_FAILED, Fault.NO_AUDIO}
PERIOD_SECONDS = 0.9
NAME_PREFIX = "affect_sensing: "
LINGER_SECONDS = 5
# A fault whose text keeps changing may fill only so many lines of the log in that time.
MAX_RECENT_LINES = 8


@dataclass(frozen=True)
class Problem:
    """A fault, in words for a person. ``cause`` is another problem's message that explains it."""

    fault: Fault
    message: str
    cause: str = ""

    @property
    def level(self) -> bytes:
        return ERROR if self.fault in ERRORS else WARN  # type: ignore[no-any-return]

    @property
    def text(self) -> str:
        return printable(f"{self.message}: {self.cause}" if self.cause else self.message)


def worst(problems: Iterable[Problem]) -> Problem | None:
    return min(problems, key=lambda problem: list(Fault).index(problem.fault), default=None)


class ProblemLog:
    """Keeps a node's latest problem of each kind for a few seconds, and logs it that seldom."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger
        self._lock = threading.Lock()
        self._reported: dict[Fault, tuple[Problem, float]] = {}
        self._logged_at: dict[str, float] = {}

    def recent(self) -> list[Problem]:
        since = time.monotonic() - LINGER_SECONDS
        return [problem for problem, at in self._reported.copy().values() if at > since]

    def report(self, problem: Problem) -> None:
        self._reported[problem.fault] = problem, time.monotonic()
        self.log(problem)

    def log(self, problem: Problem) -> None:
        with self._lock:
            now = time.monotonic()
            recent = {text: at for text, at in self._logged_at.items() if now - at < LINGER_SECONDS}
            if problem.text in recent or len(recent) >= MAX_RECENT_LINES:
                return
            self._logged_at = recent | {problem.text: now}
        # rclpy fixes one severity for each line that logs.
        if problem.level == ERROR:
            self._logger.error(problem.text)
        else:
            self._logger.warning(problem.text)


class Diagnostics:
    """Publishes a status for each of a process's nodes: every second, and at once on a change."""

    def __init__(self, nodes: Sequence[Any]) -> None:
        self._nodes = nodes
        self._publisher = nodes[0].create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)
        self._published_at, self._cpu_seconds = time.monotonic(), time.process_time()
        self._faults: list[set[Fault]] = [set() for _ in nodes]

    def update(self) -> None:
        problems = [node.problems() for node in self._nodes]
        faults = [{problem.fault for problem in each} for each in problems]
        now = time.monotonic()
        if faults == self._faults and now - self._published_at < PERIOD_SECONDS:
            return
        for node, present, known in zip(self._nodes, problems, self._faults, strict=True):
            for problem in present:
                if problem.fault not in known:
                    node.problem_log.log(problem)
        cpu_seconds = time.process_time()
        share = (cpu_seconds - self._cpu_seconds) / max(now - self._published_at, 1e-3)
        self._faults, self._published_at, self._cpu_seconds = faults, now, cpu_seconds
        if self._publisher.get_subscription_count():
            pairs = zip(self._nodes, map(worst, problems), strict=True)
            statuses = [_status(node, problem, share) for node, problem in pairs]
            header = to_header(self._nodes[0].get_clock().now().nanoseconds)
            self._publisher.publish(DiagnosticArray(header=header, status=statuses))


def node_name(endpoint: Any) -> str:
    """The full name of the node that has a listed publisher."""
    return f"{endpoint.node_namespace.rstrip('/')}/{endpoint.node_name}"


def status_name(full_name: str) -> str:
    # An aggregator reads a slash as a level of its tree.
    return NAME_PREFIX + full_name.strip("/").replace("/", " ")


def node_of(name: str) -> str | None:
    """The full name of the node that has this status, if it is one of ours."""
    words = name.removeprefix(NAME_PREFIX)
    return None if words == name else "/" + words.replace(" ", "/")


def _status(node: Any, problem: Problem | None, cpu_share: float) -> DiagnosticStatus:
    values = node.measures() | {
        "process_cpu_share": cpu_share,
        "fault": problem.fault.value if problem else "",
        "cause": printable(problem.cause) if problem else "",
    }
    return DiagnosticStatus(
        level=problem.level if problem else OK,
        name=status_name(node.get_fully_qualified_name()),
        message=problem.text if problem else "running" if node.is_active else "inactive",
        hardware_id=socket.gethostname(),
        values=[
            KeyValue(key=key, value=f"{value:.3f}" if isinstance(value, float) else str(value))
            for key, value in values.items()
        ],
    )
