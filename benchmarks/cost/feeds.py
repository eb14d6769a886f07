"""The ways in which audio reaches the live nodes. Each gives the parameters that select it."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import soundfile
from audio_common_msgs.msg import AudioDataStamped, AudioInfo
from hri_msgs.msg import IdsList
from rclpy.node import Node

from affect_sensing.audio.formats import info_topic
from affect_sensing.ros import topics
from affect_sensing.ros.inputs import hri
from affect_sensing.ros.messages import to_header
from affect_sensing.stream import SAMPLE_NS, SAMPLE_RATE, SECOND_NS, Floats

Parameters = Iterator[dict[str, object]]
CHUNK = 512


@contextmanager
def file(_node: Node, audio: Floats) -> Parameters:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "audio.wav"
        soundfile.write(path, audio, SAMPLE_RATE)
        yield {"source": path, "discovery_wait": 0, "subscriber_timeout": 0}


@contextmanager
def microphone(node: Node, audio: Floats) -> Parameters:
    """The tests' virtual microphone, which PortAudio reaches through ALSA and PulseAudio."""
    sys.path.append(str(Path(__file__).parents[2] / "test"))
    from sound_server import SoundServer

    with closing(SoundServer()) as server, file(node, audio) as recording:
        server.start()
        with mock.patch.dict(os.environ, server.environment):
            player = subprocess.Popen(["paplay", "--device=room", str(recording["source"])])
            try:
                yield {"source": "microphone"}
            finally:
                player.terminate()
                player.wait()


@contextmanager
def topic(node: Node, audio: Floats, chunk: int = CHUNK) -> Parameters:
    with _driver(node, ["audio/audio_stamped"], audio, chunk):
        yield {"source": "topic"}


@contextmanager
def voices(node: Node, audio: Floats, count: int) -> Parameters:
    names = [f"voice{index}" for index in range(count)]
    tracked = node.create_publisher(IdsList, hri.TRACKED, topics.LATCHED)
    tracked.publish(IdsList(ids=names))
    with _driver(node, [hri.voice_topic(name, "audio") for name in names], audio, CHUNK):
        yield {"source": "voices"}


@contextmanager
def _driver(node: Node, names: Sequence[str], audio: Floats, chunk: int) -> Iterator[None]:
    """Publishes 16-bit audio on each topic, each at another place in the recording."""
    info = AudioInfo(
        channels=1, sample_rate=SAMPLE_RATE, sample_format="S16LE", coding_format="wave"
    )
    streams: list[tuple[Any, np.ndarray]] = []
    for index, name in enumerate(names):
        node.create_publisher(AudioInfo, info_topic(name), topics.LATCHED).publish(info)
        pcm = (np.roll(audio, index * SAMPLE_RATE // 3) * 32_767).astype("<i2")
        streams.append((node.create_publisher(AudioDataStamped, name, topics.STREAM), pcm))
    stopped = threading.Event()

    def play() -> None:
        began_ns = time.time_ns()
        for first in range(0, len(audio), chunk):
            due_ns = began_ns + (first + chunk) * SAMPLE_NS
            if stopped.wait((due_ns - time.time_ns()) / SECOND_NS):
                return
            for publisher, pcm in streams:
                message = AudioDataStamped(header=to_header(began_ns + first * SAMPLE_NS))
                message.audio.data.frombytes(pcm[first : first + chunk].tobytes())
                publisher.publish(message)

    thread = threading.Thread(target=play)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
