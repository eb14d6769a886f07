"""What the rest of the robot says about who is talking."""

from std_msgs.msg import Bool, String

from affect_sensing.live.intake import Intake
from affect_sensing.ros import topics
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.ros.nodes.stage_node import StageNode

MAX_VOICE_ID = 256


def follow_voice_id(node: StageNode, intake: Intake) -> None:
    def hear(message: String) -> None:
        if len(message.data) > MAX_VOICE_ID:
            node.report(f"{topics.VOICE_ID} is longer than {MAX_VOICE_ID} characters, and was cut")
        intake.set_voice(message.data[:MAX_VOICE_ID])

    MatchingSubscription(node, topics.VOICE_ID, {String: hear}, depth=10, latched=True)


class RobotSpeaking:
    """Mutes the input from true until false, or until whoever said so is gone."""

    def __init__(self, node: StageNode, intake: Intake) -> None:
        self._node, self._intake = node, intake
        self._speakers: set[bytes] = set()
        self._subscription = MatchingSubscription(
            node, topics.ROBOT_SPEAKING, {Bool: self._hear}, depth=10, latched=True, vigilant=True
        )
        node.chores.append(self._check)
        node.get_logger().info(f"Will mute the input whenever {self._subscription.name} is true")

    def _hear(self, message: Bool) -> None:
        # rclpy does not say which publisher sent it, so any that is there now may be the one.
        self._speakers = self._subscription.publisher_ids()
        self._intake.set_robot_speaking(message.data)

    def _check(self) -> None:
        if self._subscription.fault:
            self._node.report(self._subscription.fault)
        if self._intake.robot_speaking:
            present = self._subscription.publisher_ids()
            self._speakers = self._speakers or present
            if not self._speakers & present:
                self._node.get_logger().warning(f"{self._subscription.name} lost its publisher")
                self._intake.set_robot_speaking(False)
