"""Publishes a voice's id on ``upset`` once that voice has sounded upset for a few seconds."""

import math
from contextlib import suppress

import rclpy
from affect_sensing_msgs.msg import Affect
from rclpy.executors import ExternalShutdownException
from std_msgs.msg import String

THRESHOLDS = {"valence_below": -0.35, "intensity_above": -0.65, "seconds": 3.0}
FORGET_SECONDS = 10.0


class UpsetRule:
    """Upset speech fills a voice's count of seconds, and other speech drains it."""

    def __init__(self) -> None:
        self.voices: dict[str, tuple[float, float, bool]] = {}  # Last heard, count, announced.

    def fires(
        self, affect: Affect, valence_below: float, intensity_above: float, seconds: float
    ) -> bool:
        end = affect.header.stamp.sec + affect.header.stamp.nanosec / 1e9
        start = end - affect.duration
        # A long silence, or a clock that jumps back, starts a voice afresh.
        earliest, latest = start - FORGET_SECONDS, end + FORGET_SECONDS
        self.voices = {name: v for name, v in self.voices.items() if earliest < v[0] < latest}
        last, count, announced = self.voices.get(affect.voice_id, (start, 0.0, False))
        new_speech = max(0.0, end - max(start, last))  # Segments overlap.
        if new_speech < 0.9 and not affect.end_of_turn:
            return False  # Judge about once a second: a turn's first syllable alone says little.
        upset = affect.valence.value < valence_below and affect.intensity.value > intensity_above
        count = min(count + new_speech, seconds) if upset else max(count - new_speech, 0.0)
        fires: bool = upset and count >= seconds and not announced
        self.voices[affect.voice_id] = (end, count, fires or (announced and count > 0))
        return fires


def main() -> None:
    rclpy.init()
    node, rule = rclpy.create_node("upset_behaviour"), UpsetRule()
    node.declare_parameters("", list(THRESHOLDS.items()))
    publisher, log = node.create_publisher(String, "upset", 10), node.get_logger()

    def on_affect(affect: Affect) -> None:
        if math.isnan(affect.valence.value + affect.intensity.value):
            log.warning("The model lacks valence or intensity, so nobody sounds upset", once=True)
        elif rule.fires(affect, **{name: node.get_parameter(name).value for name in THRESHOLDS}):
            log.info(f"Someone sounds upset: voice {affect.voice_id!r}, turn {affect.turn_id}")
            publisher.publish(String(data=affect.voice_id))  # Or react here: stop, or apologise.

    estimates = node.create_subscription(Affect, "affect/estimate", on_affect, 100)
    log.info(f"Listening to {estimates.topic_name}")
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(node)


if __name__ == "__main__":
    main()
