"""Reacts when someone starts to sound upset, and when that is over."""

import signal

import rclpy
from affect_sensing_msgs.msg import Mood
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from std_msgs.msg import String


def main() -> None:
    # rclpy's own Ctrl-C breaks into a message that is being handled. This one waits for its end.
    stops = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda caught, _frame: stops.append(caught))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node("upset_behaviour")
    publisher, log = node.create_publisher(String, "upset", 10), node.get_logger()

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
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not stops:
        executor.spin_once(timeout_sec=0.2)
    rclpy.shutdown()


if __name__ == "__main__":
    main()
