"""The composed nodes in a process of their own, at real-time pace, seen by a subscriber."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from signal import SIGKILL, SIGTERM
from typing import Any

import feeds
import numpy as np
import rclpy
import signals
from affect_sensing_msgs.msg import Affect
from timing import Table, cpu_seconds, peak_memory_mb

from affect_sensing.ros import topics
from affect_sensing.ros.messages import stamp_of
from affect_sensing.stream import Floats

SPEECH_SECONDS = 60
OTHER_SECONDS = 15
# For discovery, and for the segments to reach their full length.
SETTLING_SECONDS = 6
SPARE_SECONDS = 20
NODES = ("-m", "affect_sensing.ros.main", "affect_nodes")
DELAY_COLUMNS = ("delay ms: median", "95th")


@dataclass(frozen=True)
class Run:
    start_seconds: float
    core_share: float
    peak_mb: float
    delays_ms: list[float]

    @property
    def delays(self) -> list[str]:
        return [f"{delay:.0f}" for delay in np.percentile(self.delays_ms, [50, 95])]


def tables(scale: float) -> Iterator[Table]:
    long, short = max(SPEECH_SECONDS * scale, 3), max(OTHER_SECONDS * scale, 3)
    sources = {"file": feeds.file, "topic": feeds.topic}
    if shutil.which("pulseaudio"):
        sources["microphone"] = feeds.microphone
    cases = {name: (feed, long, {}) for name, feed in sources.items()}
    cases["topic, 10 ms chunks"] = (partial(feeds.topic, chunk=160), short, {})
    if "microphone" in sources:
        cases["microphone, 256 ms chunks"] = (feeds.microphone, short, {"chunk_duration": 0.256})
    if not rclpy.ok():
        rclpy.init()
    rows, talk = [], {}
    for name, (feed, seconds, parameters) in cases.items():
        talk[name] = run = measure(feed, signals.speech, seconds, **parameters)
        quiet = measure(feed, signals.quiet_room, short, **parameters)
        shares = (f"{each.core_share:.2%}" for each in (run, quiet))
        start = (run.start_seconds + quiet.start_seconds) / 2
        rows.append([name, *shares, *run.delays, f"{run.peak_mb:.0f}", f"{start:.2f}"])
    yield (
        "The composed nodes with the default model, by source: the share of a core",
        ["", "speech", "quiet", *DELAY_COLUMNS, "peak MB", "start s"],
        rows,
    )

    one, eight = (measure(partial(feeds.voices, count=n), signals.speech, short) for n in (1, 8))
    quarters = measure(feeds.topic, signals.speech, short, step=0.25)
    yield (
        "More voices, and a shorter step, from topics",
        ["", "times the CPU", "MB more", "estimates a second", *DELAY_COLUMNS],
        [
            [
                name,
                f"{more.core_share / less.core_share:.2f}",
                f"{more.peak_mb - less.peak_mb:.0f}",
                f"{len(more.delays_ms) / short:.1f}",
                *more.delays,
            ]
            for name, more, less in [
                ("8 voices against 1", eight, one),
                ("0.25 s step against 1 s", quarters, talk["topic"]),
            ]
        ],
    )


def check(log: bytes | None, estimates: int, speech_seconds: float) -> None:
    """Nodes that get no audio, or drop some, would look cheap."""
    if log:
        sys.exit(f"the nodes complained:\n{log.decode()}")
    if estimates < speech_seconds - 2:
        sys.exit(f"only {estimates} estimates came in {speech_seconds:g} s")


def measure(
    feed: Callable[..., Any],
    signal: Callable[[float], Floats],
    seconds: float,
    program: Sequence[str] = NODES,
    **parameters: float,
) -> Run:
    node, delays_ms = rclpy.create_node("benchmark"), []

    def hear(affect: Affect) -> None:
        if not affect.end_of_turn:  # That one waits for the pause that ends the turn.
            delays_ms.append((time.time_ns() - stamp_of(affect.header)) / 1e6)

    def listen(seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            rclpy.spin_once(node, timeout_sec=left)

    node.create_subscription(Affect, topics.ESTIMATE, hear, topics.RESULTS)
    command = [sys.executable, *program, "--follow-parent"]
    with feed(node, signal(SETTLING_SECONDS + seconds + SPARE_SECONDS)) as source:
        command += [f"--set={name}={value}" for name, value in (source | parameters).items()]
        began = time.monotonic()
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as nodes:
            try:
                if not any("Listening" in line for line in nodes.stderr):
                    sys.exit(f"the nodes did not start: {' '.join(command)}")
                start_seconds = time.monotonic() - began
                os.set_blocking(nodes.stderr.fileno(), False)
                read_log = nodes.stderr.buffer.read
                listen(SETTLING_SECONDS)
                delays_ms.clear()
                read_log()
                used = cpu_seconds(nodes.pid)
                listen(seconds)
                core_share = (cpu_seconds(nodes.pid) - used) / seconds
                check(read_log(), len(delays_ms), seconds if signal is signals.speech else 0)
                run = Run(start_seconds, core_share, peak_memory_mb(nodes.pid), delays_ms)
            finally:
                nodes.send_signal(SIGTERM if program is NODES else SIGKILL)
    node.destroy_node()
    return run
