"""What each special mechanism saves, against the plain way of doing its job."""

import importlib.util
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import feeds
import rclpy
import signals
from live_nodes import NODES, OTHER_SECONDS, measure
from timing import Table

VARIANTS = ["single_threaded_executor", "events_executor", "no_rests", "no_gathering"]
CASES = {
    "32 ms chunks, speech": (feeds.topic, signals.speech),
    "32 ms chunks, quiet": (feeds.topic, signals.quiet_room),
    "10 ms chunks, speech": (partial(feeds.topic, chunk=160), signals.speech),
}


def tables(scale: float) -> Iterator[Table]:
    if not rclpy.ok():
        rclpy.init()
    programs = {"as shipped": NODES}
    for variant in VARIANTS:
        if variant != "events_executor" or importlib.util.find_spec("rclpy.experimental"):
            programs[variant.replace("_", " ")] = [
                str(Path(__file__).parent / "without.py"),
                variant,
            ]
    seconds = max(OTHER_SECONDS * scale, 3)
    rows = [
        [name, *(f"{measure(*case, seconds, program).core_share:.2%}" for case in CASES.values())]
        for name, program in programs.items()
    ]
    yield "The composed nodes on a topic: the share of a core", ["", *CASES], rows
