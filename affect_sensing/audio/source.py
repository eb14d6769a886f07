"""What a source plugin is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import Field, field_validator

from affect_sensing.settings import Settings
from affect_sensing.stream import Floats, Marker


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
    arrival_ns: int = 0
    """When it reached the source, by ``time.monotonic_ns``, if it is not delivered at once."""
    lost: float = 0.0
    """Seconds of audio that are known to be missing just before it."""

    @property
    def duration(self) -> float:
        return len(self.samples) / self.rate


Deliver = Callable[[Block | Marker], float | None]
"""Returns the seconds for which the next audio is not needed. A source may rest for that long."""


class ChannelSettings(Settings):
    channel: str = Field("auto", description="A channel's number from 0, mix or auto.")

    @field_validator("channel")
    @classmethod
    def _is_a_channel(cls, channel: str) -> str:
        if channel not in ("auto", "mix") and not channel.isdecimal():
            raise ValueError(f"should be auto, mix or a channel's number from 0, not '{channel}'")
        return channel


class CaptureSettings(ChannelSettings):
    source: str = Field(
        "microphone", description="microphone, topic, voices, an audio file or a plugin's name."
    )
    source_options: dict[str, Any] = Field({}, description="An option of the source plugin.")
    device: str = Field("", description="Part of a microphone's name. Empty for the default one.")
    audio_topic: str = Field("audio/audio_stamped", description="What the topic source reads.")
    chunk_duration: float = Field(
        0.032, ge=0.005, le=1, description="Seconds that a microphone or file delivers at once."
    )
    idle_wait: float = Field(
        0.25, ge=0, le=1, description="Seconds for which audio is gathered between turns."
    )
    mute_while_speaking: bool = Field(
        True, description="Whether to ignore the input while robot_speaking is true."
    )
    echo_tail: float = Field(
        0.5, ge=0, le=10, description="Seconds for which the input stays muted afterwards."
    )


@dataclass(frozen=True)
class SourceContext:
    """What a source is given: the capture settings, the robot's clock, a log and the rclpy node."""

    settings: CaptureSettings
    now_ns: Callable[[], int]
    warn: Callable[[str], None]
    node: Any = None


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
