"""What a source plugin is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import Field, field_validator

from affect_sensing.settings import Settings
from affect_sensing.stream import Floats, Marker

# The longest that a source should rest: short, so that one that stops is soon missed.
MAX_REST_SECONDS = 0.25


@dataclass(frozen=True)
class Block:
    """Audio as a source delivers it: frames by channels, from -1 to 1, at any rate.

    ``stamp_ns`` is the capture time of the first frame. Without it, a live source's blocks are
    stamped by their arrival, and a recording's by counting. Only a source that separates voices
    gives ``voice_id``.
    """

    samples: Floats
    rate: int
    stamp_ns: int | None = None
    voice_id: str = ""
    held: float = 0.0
    """Seconds for which the source has held it back."""

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate


Deliver = Callable[[Block | Marker], None]


class ChannelSettings(Settings):
    channel: str = "auto"

    @field_validator("channel")
    @classmethod
    def _is_a_channel(cls, channel: str) -> str:
        if channel not in ("auto", "mix") and not channel.isdecimal():
            raise ValueError(f"should be auto, mix or a channel's number from 0, not '{channel}'")
        return channel


class CaptureSettings(ChannelSettings):
    source: str = "microphone"
    source_options: dict[str, Any] = {}
    device: str = ""
    audio_topic: str = "audio/audio_stamped"
    chunk_duration: float = Field(0.032, ge=0.005, le=1)
    idle_wait: float = Field(0.25, ge=0, le=1)
    mute_while_speaking: bool = True
    echo_tail: float = Field(0.5, ge=0, le=10)


@dataclass(frozen=True)
class SourceContext:
    """What a source is given: the capture settings, the robot's clock, a log and the rclpy node."""

    settings: CaptureSettings
    now_ns: Callable[[], int]
    warn: Callable[[str], None]
    node: Any = None
    patience: Callable[[str], float] = lambda _voice_id: 0.0
    """How many more seconds of a voice's audio nothing is waiting for, so a source may rest."""


class Source(Protocol):
    """Created as ``Source(context, **options)``."""

    live: bool
    """False for a recording, which can wait until someone listens."""

    def run(self, deliver: Deliver) -> None:
        """Call ``deliver`` with each block, from any thread. Return at the end, or once closed.

        It runs on a thread of its own. If a live source raises, it is closed and made anew.
        """

    def close(self) -> None:
        """Release the device and make ``run`` return. Called once, from any thread."""
