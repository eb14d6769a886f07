"""Records a microphone array's own channels from PulseAudio, with its tools pactl and parec."""

import os
import re
import shutil
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from affect_sensing.stream import Floats

ANSWER_SECONDS = 2.0


@dataclass(frozen=True)
class PulseSource:
    name: str
    channel_map: str
    """The position of each channel, such as ``front-left,front-right``."""

    @property
    def channels(self) -> int:
        return self.channel_map.count(",") + 1


def has_tools() -> bool:
    return bool(shutil.which("pactl") and shutil.which("parec"))


def source_in_use() -> PulseSource | None:
    """The source that this process is recording from, if it is doing so through PulseAudio."""
    process = f'application.process.id = "{os.getpid()}"'
    streams = [entry for entry in _list("source-outputs") if process in entry]
    for entry in _list("sources") if streams else ():
        if entry.startswith(f"Source #{_field(streams[-1], 'Source')}\n"):
            return PulseSource(_field(entry, "Name"), _field(entry, "Channel Map"))
    return None


class ArrayStream:
    """Calls ``on_frames`` from a thread with each ``frames`` by channels, until it is closed."""

    def __init__(
        self, source: PulseSource, rate: int, frames: int, on_frames: Callable[[Floats], None]
    ) -> None:
        size = frames * source.channels * 4
        options = [f"--device={source.name}", "--format=float32le", f"--rate={rate}"]
        # With the source's own map, the server has nothing to mix.
        options += [f"--channels={source.channels}", f"--channel-map={source.channel_map}"]
        self._process = subprocess.Popen(
            ["parec", *options, f"--latency={size}", "--client-name=affect_sensing"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C should not look like an unplugged microphone.
        )

        def read() -> None:
            assert self._process.stdout
            with self._process.stdout as pipe:
                while len(data := pipe.read(size)) == size:
                    on_frames(np.frombuffer(data, "<f4").reshape(frames, -1))

        threading.Thread(target=read, name="parec", daemon=True).start()

    def close(self) -> None:
        self._process.kill()
        self._process.wait()


def _list(kind: str) -> list[str]:
    """A paragraph for each entry, and none if no server answers."""
    try:
        listing = subprocess.check_output(
            ["pactl", "list", kind],
            env=os.environ | {"LC_ALL": "C"},
            stderr=subprocess.DEVNULL,
            timeout=ANSWER_SECONDS,
        )
    except subprocess.SubprocessError:
        return []
    return os.fsdecode(listing).split("\n\n")


def _field(entry: str, name: str) -> str:
    match = re.search(rf"^\t{name}: (.*)$", entry, re.MULTILINE)
    return match[1] if match else ""
