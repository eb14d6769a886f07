"""Gathers what a user should know of a recording's audio."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from affect_sensing.audio.channels import Downmixer
from affect_sensing.audio.meter import Meter
from affect_sensing.audio.source import Block
from affect_sensing.stream import Marker

Piece = TypeVar("Piece", bound=Block | Marker)


class InputMonitor:
    """Notes damage, clipping and the channels that ``channel`` comes to, as the audio passes."""

    def __init__(self, channel: str) -> None:
        self._meter = Meter()
        self._used: set[str] = set()
        self._downmixer = Downmixer(channel, self._meter, self._used.add)
        self._warnings: dict[str, None] = {}

    @property
    def channels_used(self) -> list[str]:
        """Phrases such as ``"channel 0 of 2"``. Mono gives none."""
        return sorted(self._used)

    def watch(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """Hand on a recording's pieces, or a turn's."""
        self._downmixer.reset()
        for piece in pieces:
            if isinstance(piece, Block):
                self._downmixer.push(piece.samples, piece.rate)
            yield piece
        self._downmixer.flush()
        self._meter.flush()

    def warn(self, text: str) -> None:
        """Add a warning, unless it has been given already."""
        self._warnings[text] = None

    def warnings(self) -> list[str]:
        if not (seconds := self._meter.clipped_seconds):
            return list(self._warnings)
        clipping = f"the audio is clipping in {seconds:.1f} s, which can distort the estimates"
        return [*self._warnings, clipping]
