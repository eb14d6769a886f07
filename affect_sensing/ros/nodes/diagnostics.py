"""The nodes' health on /diagnostics."""

import socket
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue

from affect_sensing.ros import topics
from affect_sensing.ros.messages import to_header

OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR
PERIOD_SECONDS = 0.9
NAME_PREFIX = "affect_sensing: "


@dataclass(frozen=True)
class Health:
    level: bytes
    message: str
    values: dict[str, Any]

    def adding(self, **values: Any) -> "Health":
        return replace(self, values=self.values | values)

    def at_least(self, level: bytes, message: str) -> "Health":
        return replace(self, level=level, message=message) if level > self.level else self


class Diagnostics:
    """Publishes a status for each of a process's nodes: every second, and at once on a change."""

    def __init__(self, nodes: Sequence[Any]) -> None:
        self._nodes = nodes
        self._publisher = nodes[0].create_publisher(DiagnosticArray, topics.DIAGNOSTICS, 10)
        self._published_at, self._cpu_seconds = time.monotonic(), time.process_time()
        self._levels: list[bytes] = []

    def update(self) -> None:
        healths = [node.health() for node in self._nodes]
        levels = [health.level for health in healths]
        now, cpu_seconds = time.monotonic(), time.process_time()
        if levels == self._levels and now - self._published_at < PERIOD_SECONDS:
            return
        for node, health, level in zip(self._nodes, healths, self._levels, strict=False):
            if health.level > level:
                node.log_fault(health.message, health.level)
        share = (cpu_seconds - self._cpu_seconds) / max(now - self._published_at, 1e-3)
        self._levels, self._published_at, self._cpu_seconds = levels, now, cpu_seconds
        if not self._publisher.get_subscription_count():
            return
        statuses = [
            _status(node.get_fully_qualified_name(), health.adding(process_cpu_share=share))
            for node, health in zip(self._nodes, healths, strict=True)
        ]
        header = to_header(self._nodes[0].get_clock().now().nanoseconds)
        self._publisher.publish(DiagnosticArray(header=header, status=statuses))


def status_name(node_name: str) -> str:
    # An aggregator reads a slash as a level of its tree.
    return NAME_PREFIX + node_name.strip("/").replace("/", " ")


def node_of(name: str) -> str | None:
    """The full name of the node that has this status, if it is one of ours."""
    words = name.removeprefix(NAME_PREFIX)
    return None if words == name else "/" + words.replace(" ", "/")


def _status(node_name: str, health: Health) -> DiagnosticStatus:
    values = [
        KeyValue(key=key, value=f"{value:.3f}" if isinstance(value, float) else str(value))
        for key, value in health.values.items()
    ]
    return DiagnosticStatus(
        level=health.level,
        name=status_name(node_name),
        message=health.message,
        hardware_id=socket.gethostname(),
        values=values,
    )
