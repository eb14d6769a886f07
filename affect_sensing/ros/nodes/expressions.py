"""Each voice's estimates as a ROS4HRI expression."""

import math
import time
from collections import deque
from typing import Any

from affect_sensing.conversation.labels import UNSURE, label
from affect_sensing.model.average import WholeTurn
from affect_sensing.model.card import LabelRule
from affect_sensing.ros import topics
from affect_sensing.ros.inputs import hri
from affect_sensing.ros.inputs.inbox import Unattended
from affect_sensing.ros.messages import to_header
from affect_sensing.ros.nodes.stage_node import AnyNode
from affect_sensing.stream import Estimate, Marker, Result, TurnEnd, TurnStart

LINGER_SECONDS = 0.5


class Expressions:
    def __init__(self, node: AnyNode) -> None:
        self._node, self._group = node, Unattended()
        self.rule: LabelRule | None = None
        self._turns: dict[str, WholeTurn] = {}
        self._publishers: dict[str, Any] = {}
        self._retired: deque[tuple[float, Any]] = deque()
        node.host.inbox.on_tick.append(self._destroy_retired)

    def follow(self, result: Result | Marker) -> None:
        if isinstance(result, TurnStart):
            self._publisher_for(result.voice_id)
        elif isinstance(result, Estimate):
            self._publish(result)
        elif isinstance(result, TurnEnd):
            self._turns.pop(result.voice_id, None)
        elif isinstance(result, Marker) and result.kind.forgets:
            for voice in list(filter(result.concerns, self._publishers)):
                self._retired.append((time.monotonic(), self._publishers.pop(voice)))

    def _publisher_for(self, voice_id: str) -> Any:
        """Made as a turn starts, it is matched by the first estimate."""
        name = voice_id or hri.ANONYMOUS
        if voice_id not in self._publishers and hri.is_valid_id(name):
            topic = hri.voice_topic(name, "expression")
            self._publishers[voice_id] = self._node.create_publisher(
                hri.Expression, topic, topics.RESULTS, callback_group=self._group
            )
        return self._publishers.get(voice_id)

    def _publish(self, estimate: Estimate) -> None:
        arousal, valence = estimate.reading["activation"], estimate.reading["valence"]
        publisher = self._publisher_for(estimate.voice_id)
        if publisher and math.isfinite(arousal.value + valence.value):
            expression = hri.Expression(
                header=to_header(estimate.segment.stamp_ns),
                expression=self._name(estimate),
                valence=float(valence.value),
                arousal=float(arousal.value),
                confidence=float(min(arousal.confidence, valence.confidence)),
            )
            publisher.publish(expression)

    def _name(self, estimate: Estimate) -> str:
        """The label of the turn so far. ROS4HRI has no word for unsure, so that is empty."""
        if not self.rule:
            return ""
        turn = self._turns.setdefault(estimate.voice_id, WholeTurn())
        if not estimate.is_preview:
            turn.add(estimate)
        name = label(self.rule, turn.result())[0]
        return "" if name == UNSURE else name

    def _destroy_retired(self) -> None:
        """Only once the last message has gone."""
        while self._retired and time.monotonic() - self._retired[0][0] > LINGER_SECONDS:
            self._node.destroy_publisher(self._retired.popleft()[1])
