"""Stands in for a face tracker and a speech recogniser while the bundled sample plays.

docs/robots.md has the scene. A real robot publishes the same two messages.
"""

from contextlib import suppress

import rclpy
from affect_sensing_msgs.msg import Affect, Speaker, Turn
from rclpy.executors import ExternalShutdownException
from std_msgs.msg import String

LINES = (
    ("visitor_1", "Good morning, robot!"),
    ("visitor_2", "Could you please put that box down?"),
    ("visitor_1", "No!"),
    ("visitor_2", "I only wanted to help, and nobody has even thanked you for it."),
)
"""Who speaks each turn of the sample, and what they say. The last is shortened."""


def main() -> None:
    rclpy.init()
    node = rclpy.create_node("two_visitors")
    speakers = node.create_publisher(Speaker, "affect/speaker", 10)
    transcripts = node.create_publisher(String, "transcript", 10)

    def on_turn(turn: Turn) -> None:
        if turn.speaking and turn.turn_id < len(LINES):
            # The stamp says when this visitor began to talk.
            speakers.publish(Speaker(header=turn.header, voice_id=LINES[turn.turn_id][0]))

    def on_estimate(estimate: Affect) -> None:
        # Like many recognisers, this one has the words before the turn is over.
        if estimate.segment_index == 0 and estimate.turn_id < len(LINES):
            transcripts.publish(String(data=LINES[estimate.turn_id][1]))

    turns = node.create_subscription(Turn, "affect/turn", on_turn, 10)
    node.create_subscription(Affect, "affect/estimate", on_estimate, 10)
    node.get_logger().info(f"Listening to {turns.topic_name}")
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
