"""Reacts when someone starts to sound upset, and when that is over."""

from contextlib import suppress

import rclpy
from affect_sensing_msgs.msg import Mood
from rclpy.executors import ExternalShutdownException
from std_msgs.msg import String

THRESHOLDS = ("valence_below", "intensity_above", "seconds")


def main() -> None:
    rclpy.init()
    node = rclpy.create_node(
        "upset_behaviour", automatically_declare_parameters_from_overrides=True
    )
    publisher, log = node.create_publisher(String, "upset", 10), node.get_logger()
    for name in filter(node.has_parameter, THRESHOLDS):
        log.warning(f"{name} has no effect here. Set upset_{name} on affect_interpreter")

    def on_mood(mood: Mood) -> None:
        if mood.mood != "upset":
            return
        if mood.active:
            log.info(f"Someone sounds upset: voice {mood.voice_id!r}, strength {mood.strength:.2f}")
            publisher.publish(String(data=mood.voice_id))  # Or react here: stop, or apologise.
        else:
            # They have calmed down, fallen silent or been forgotten. Carry on here.
            log.info(f"No longer upset: voice {mood.voice_id!r}")

    moods = node.create_subscription(Mood, "affect/mood", on_mood, 100)
    log.info(f"Listening to {moods.topic_name}")
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
