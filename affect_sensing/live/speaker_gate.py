"""Lets through the speaker ids whose stamps fit the audio's clock."""

from collections import deque
from collections.abc import Callable

from affect_sensing.stream import SECOND_NS, Piece, Speaker
from affect_sensing.turns.speaker_ids import (
    MAX_EARLY_SECONDS,
    MAX_ID_LENGTH,
    MAX_IDS,
    MAX_LATE_SECONDS,
)


def id_fault(speaker: Speaker, now_ns: int) -> str:
    """Why an id that arrives at this time of the audio's clock is refused, or "" if it is not."""
    ahead = (speaker.stamp_ns - now_ns) / SECOND_NS
    if len(speaker.voice_id) > MAX_ID_LENGTH:
        return f"it is longer than {MAX_ID_LENGTH} characters"
    if -MAX_LATE_SECONDS <= ahead <= MAX_EARLY_SECONDS:
        return ""
    when, limit = ("future", MAX_EARLY_SECONDS) if ahead > 0 else ("past", MAX_LATE_SECONDS)
    return (
        f"its stamp is {abs(ahead):,.0f} s in the {when}, and the limit is {limit} s. "
        "Stamp it on the same clock as the audio"
    )


class SpeakerGate:
    """Stands before a process's first stage. A driver's clock need not be the robot's, ``now_ns``.

    An id without a stamp gets the present time.
    """

    def __init__(self, now_ns: Callable[[], int], refuse: Callable[[str], None]) -> None:
        self._now_ns, self._refuse = now_ns, refuse
        self._offset_ns: int | None = None
        self._waiting: deque[tuple[Speaker, int]] = deque(maxlen=MAX_IDS)

    @property
    def audio_now_ns(self) -> int | None:
        """The present on the audio's clock, once any audio has come."""
        return None if self._offset_ns is None else self._now_ns() + self._offset_ns

    def screen(self, piece: Piece) -> list[Piece]:
        """What is to go on in the piece's place."""
        if isinstance(piece, Speaker):
            self._waiting.append((piece, self._now_ns()))
            return [] if self._offset_ns is None else self._admit(self._offset_ns)
        if (stamp_ns := getattr(getattr(piece, "segment", piece), "stamp_ns", None)) is None:
            return [piece]
        self._offset_ns = stamp_ns - self._now_ns()
        return [*self._admit(self._offset_ns), piece]

    def _admit(self, offset_ns: int) -> list[Piece]:
        admitted: list[Piece] = []
        while self._waiting:
            speaker, arrival_ns = self._waiting.popleft()
            now_ns = arrival_ns + offset_ns
            speaker = Speaker(speaker.stamp_ns or now_ns, speaker.voice_id)
            # A driver that starts late may count its stamps from when the id was sent.
            if (fault := id_fault(speaker, now_ns)) and id_fault(speaker, self.audio_now_ns or 0):
                self._refuse(fault)
            else:
                admitted.append(speaker)
        return admitted
