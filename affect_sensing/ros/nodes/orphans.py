"""Ends the turns that a killed estimator had announced, of which its successor knows nothing."""

import math
import time
from dataclasses import dataclass

from affect_sensing_msgs.msg import Turn

from affect_sensing.ros import topics
from affect_sensing.ros.messages import stamp_of
from affect_sensing.ros.nodes.stage_node import StageNode
from affect_sensing.ros.parameters.settings import DISCOVERY_SECONDS
from affect_sensing.stream import Cut, Marker, TurnStart

RESEND_SECONDS = 1.0


@dataclass
class _OpenTurn:
    start: TurnStart
    announcers: set[bytes]
    due: float = math.inf
    """When to send it again. Never, unless it is an orphan."""


class OrphanedTurns:
    """Watches affect/turn from the feature node. When another estimator appears there, each turn
    that was open is sent again, empty, until that one has ended it."""

    def __init__(self, node: StageNode) -> None:
        self._node = node
        self._topic = node.resolve_topic_name(topics.TURN)
        self._open: dict[tuple[str, int], _OpenTurn] = {}
        node.inbox.subscribe(Turn, topics.TURN, self._hear, topics.RESULTS)
        node.chores.append(self._check)

    def _hear(self, turn: Turn) -> None:
        key = (turn.voice_id, turn.turn_id)
        if turn.speaking:
            start = TurnStart(stamp_of(turn.header), turn.turn_id, turn.voice_id)
            self._open.setdefault(key, _OpenTurn(start, self._node.publisher_ids(self._topic)))
        else:
            self._open.pop(key, None)
            self._check()

    def _check(self) -> None:
        if not self._open:
            return
        present, now = self._node.publisher_ids(self._topic), time.monotonic()
        for turn in self._open.values():
            if present - turn.announcers:
                # Subscribers that have not yet found the new estimator would miss the end.
                turn.due = min(turn.due, now + DISCOVERY_SECONDS)
        # An orphan waits for its voice to pause, as it would cut a live turn short.
        talking = {turn.start.voice_id for turn in self._open.values() if turn.due == math.inf}
        for turn in self._open.values():
            if turn.due <= now and turn.start.voice_id not in talking:
                turn.due = now + RESEND_SECONDS
                with self._node.lock:
                    self._node.output(turn.start)
                    self._node.output(Marker(Cut.BREAK, turn.start.voice_id))
