"""Pushes hours of speech, noise and silence through the live nodes, faster than real time.

Usage: scripts/with-env python benchmarks/soak.py [--hours 24]

A 48 kHz driver feeds the composed nodes. The same audio goes through the first three stages here,
which gives the turn, index and stamp of every estimate that must arrive.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rclpy
import soxr
from affect_sensing_msgs.msg import Affect
from audio_common_msgs.msg import AudioDataStamped, AudioInfo

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.files import read_mono
from affect_sensing.audio.source import Block
from affect_sensing.features.loudness import Loudness
from affect_sensing.features.segments import Segmenter, SegmentSettings
from affect_sensing.pipeline import Chain
from affect_sensing.ros import topics
from affect_sensing.ros.messages import stamp_of, to_header
from affect_sensing.stream import SAMPLE_RATE, SECOND_NS, Features, Floats, Segment
from affect_sensing.turns.taking import TurnSettings, TurnTaker

SAMPLE = Path(__file__).parents[1] / "samples" / "conversation.flac"
RATE = 48_000
ORIGIN_NS = 1_000_000 * SECOND_NS
MAX_AHEAD_SECONDS = 40
MAX_GROWTH_MB = 5
MAX_DRIFT_MS = 10


def scenes() -> Iterator[Floats]:
    """Without end: talk, a long monologue, talk in noise, noise alone and digital silence."""
    random = np.random.default_rng(0)
    talk = soxr.resample(read_mono(SAMPLE), SAMPLE_RATE, RATE)
    monologue = np.tile(talk[8 * RATE : round(15.4 * RATE)], 8)
    hiss = random.normal(0, 1, 40 * RATE).astype(np.float32)
    while True:
        speech = monologue if random.random() < 0.1 else talk[random.integers(8 * RATE) :]
        noise = np.resize(hiss, len(speech)) * random.choice([0, 0.001, 0.005])
        yield speech * random.uniform(0.05, 1) + noise
        yield hiss[: random.integers(RATE, len(hiss))] * random.choice([0, 0.001, 0.03])


def seconds_of_pcm() -> Iterator[np.ndarray]:
    rest = np.zeros(0, "<i2")
    for scene in scenes():
        rest = np.concatenate([rest, (scene * 32_767).astype("<i2")])
        while len(rest) >= RATE:
            yield rest[:RATE]
            rest = rest[RATE:]


def memory_mb(process: "subprocess.Popen[bytes]") -> float:
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


class Soak:
    def __init__(self, nodes: "subprocess.Popen[bytes]") -> None:
        self.matched = 0
        self.drift_ms = 0.0
        self._nodes = nodes
        self._due: deque[Segment] = deque()
        segmenter = Segmenter(Loudness(Path()), SegmentSettings())
        self._reference = Chain(Capture(), TurnTaker(TurnSettings())).then(segmenter)
        self._node = rclpy.create_node("soak")
        self._node.create_subscription(Affect, topics.ESTIMATE, self._check, topics.STREAM)
        self._audio = self._node.create_publisher(
            AudioDataStamped, "audio/audio_stamped", topics.STREAM
        )
        info = self._node.create_publisher(AudioInfo, "audio/audio_info", topics.LATCHED)
        info.publish(
            AudioInfo(channels=1, sample_rate=RATE, sample_format="S16LE", coding_format="wave")
        )
        while not (self._audio.get_subscription_count() and info.get_subscription_count()):
            self._check_alive()
            time.sleep(0.1)
        time.sleep(4)  # Until the nodes have found this subscriber too.

    def send(self, second: int, pcm: np.ndarray) -> None:
        stamp_ns = ORIGIN_NS + second * SECOND_NS
        self._expect(self._reference.push(Block(pcm.astype(np.float32) / 32_768, RATE, stamp_ns)))
        message = AudioDataStamped(header=to_header(stamp_ns))
        message.audio.data.frombytes(pcm.tobytes())
        self._audio.publish(message)
        self._wait_for(stamp_ns - MAX_AHEAD_SECONDS * SECOND_NS)

    def finish(self) -> None:
        self._expect(self._reference.flush())
        self._wait_for(sys.maxsize)
        rclpy.spin_once(self._node, timeout_sec=3)  # Anything more is one too many.

    def _expect(self, events: list[object]) -> None:
        self._due += [event.segment for event in events if isinstance(event, Features)]

    def _wait_for(self, stamp_ns: int) -> None:
        deadline = time.monotonic() + 60
        while self._due and self._due[0].stamp_ns < stamp_ns:
            self._check_alive()
            if time.monotonic() > deadline:
                sys.exit(f"lost: {self._due[0]}")
            rclpy.spin_once(self._node, timeout_sec=1)

    def _check(self, affect: Affect) -> None:
        due = self._due.popleft() if self._due else None
        place = (affect.turn_id, affect.segment_index, affect.end_of_turn)
        if due is None or place != (due.turn_id, due.index, due.end_of_turn):
            sys.exit(f"lost or repeated: expected {due}, but heard {place}")
        self.matched += 1
        self.drift_ms = max(self.drift_ms, abs(stamp_of(affect.header) - due.stamp_ns) / 1e6)

    def _check_alive(self) -> None:
        if self._nodes.poll() is not None:
            sys.exit("the nodes have exited")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    length = round(parser.parse_args().hours * 3600)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ.setdefault("ROS_DOMAIN_ID", "101")
    command = [sys.executable, "-m", "affect_sensing.ros.main", "affect_nodes", "--follow-parent"]
    # The feed runs far ahead on purpose, which a busy machine would take for starvation.
    with subprocess.Popen([*command, "--set=source=topic", "--set=max_delay=60"]) as nodes:
        try:
            rclpy.init()
            soak, began = Soak(nodes), time.monotonic()
            memory = []
            for second, pcm in zip(range(1, length + 1), seconds_of_pcm(), strict=False):
                soak.send(second, pcm)
                if second % 3600 == 0 or second == length:
                    memory.append(memory_mb(nodes))
                    print(
                        f"{second / 3600:4.1f} h: {memory[-1]:.1f} MB, {soak.matched} estimates",
                        flush=True,
                    )
            soak.finish()
        finally:
            nodes.terminate()
    growth, speed = max(memory) - memory[0], length / (time.monotonic() - began)
    print(f"{soak.matched} estimates, none lost or repeated, at {speed:.0f} times real time")
    print(f"Memory grew by {growth:.1f} MB after the first hour")
    print(f"Stamps drifted by at most {soak.drift_ms:.3f} ms")
    sys.exit(growth >= MAX_GROWTH_MB or soak.drift_ms >= MAX_DRIFT_MS)


if __name__ == "__main__":
    main()
