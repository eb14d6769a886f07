"""Stands in for a face tracker and a speech recogniser while the bundled sample plays.

docs/robots.md has the scene. A real robot publishes the same two messages.
"""

import signal

import rclpy
from affect_sensing_msgs.msg import Affect, Speaker, Turn
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String

LINES = (
    ("visitor_1", "Good morning, robot!"),
    ("visitor_2", "Could you please put that box down?"),
    ("visitor_1", "No!"),
    ("visitor_2", "I only wanted to help, and nobody has even thanked you for it."),
)
"""Who speaks each turn of the sample, and what they say. The last is shortened."""


def main() -> None:
    # rclpy's own Ctrl-C breaks into a message that is being handled. This one waits for its end.
    stops = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _frame: stops.append(caught))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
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
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stops:
        executor.spin_once(timeout_sec=0.2)
    rclpy.shutdown()


if __name__ == "__main__":
    main()
