"""What the rest of the robot says about who is talking. Both outlast a restart of the process."""

import time
from collections.abc import Callable

from std_msgs.msg import Bool, String

from affect_sensing.live.intake import Intake
from affect_sensing.ros import topics
from affect_sensing.ros.inputs.rcl import Receipt
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.ros.nodes.stage_node import AnyNode
from affect_sensing.ros.parameters.settings import DISCOVERY_SECONDS
from affect_sensing.turns.speaker_ids import MAX_ID_LENGTH


def follow_voice_id(node: AnyNode, intake: Intake) -> None:
    def hear(receipt: Receipt) -> None:
        text = receipt.decode().data
        if len(text) > MAX_ID_LENGTH:
            node.report(f"{topics.VOICE_ID} is longer than {MAX_ID_LENGTH} characters, and was cut")
        if (voice_id := text[:MAX_ID_LENGTH]) != intake.voice_id:
            node.host.saved.save(voice_id=voice_id)
            intake.set_voice(voice_id, receipt.arrival_ns)

    intake.set_voice(node.host.saved.restored.get("voice_id", ""), 0)
    MatchingSubscription(node, topics.VOICE_ID, [String], hear)


class RobotSpeaking:
    """The robot speaks while any publisher's latest word is true, unless that one is gone."""

    def __init__(self, node: AnyNode) -> None:
        self._node = node
        self._listeners: list[Callable[[bool, int], None]] = []
        # For each publisher that said true, the listed publishers that it may be.
        self._speakers: dict[str, list[str]] = dict(node.host.saved.restored.get("speakers", {}))
        self._trusted_until = time.monotonic() + 2 * DISCOVERY_SECONDS * bool(self._speakers)
        self._topic = MatchingSubscription(
            node, topics.ROBOT_SPEAKING, [Bool], self._hear, review_seconds=0
        )
        node.host.inbox.on_tick.append(self._forget_the_gone)
        node.get_logger().info(f"Will mute the input whenever {self._topic.name} is true")

    @property
    def is_speaking(self) -> bool:
        return bool(self._speakers)

    def tell(self, listener: Callable[[bool, int], None]) -> None:
        """Call it now and at each change, with whether the robot speaks and the steady time."""
        self._listeners.append(listener)
        listener(self.is_speaking, 0)

    def _hear(self, receipt: Receipt) -> None:
        speakers = self._speakers.copy()
        if not receipt.decode().data:
            speakers.pop(receipt.publisher, None)
        elif receipt.publisher not in speakers:
            # Some middlewares give a publisher one id in its messages and another in the list.
            listed = self._topic.publisher_ids()
            speakers[receipt.publisher] = sorted(listed & {receipt.publisher} or listed)
        self._update(speakers, receipt.arrival_ns)

    def _forget_the_gone(self) -> None:
        if not self._speakers or time.monotonic() < self._trusted_until:
            return
        listed, speakers = self._topic.publisher_ids(), {}
        for speaker, candidates in self._speakers.items():
            candidates_left = {speaker} & listed or set(candidates or listed) & listed
            if candidates_left:
                speakers[speaker] = sorted(candidates_left)
            else:
                self._node.get_logger().warning(f"{self._topic.name} lost a publisher")
        self._update(speakers, time.monotonic_ns())

    def _update(self, speakers: dict[str, list[str]], time_ns: int) -> None:
        if speakers != self._speakers:
            self._speakers = speakers
            for listener in self._listeners:
                listener(self.is_speaking, time_ns)
            self._node.host.saved.save(speakers=speakers)
