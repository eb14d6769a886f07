"""Puts ids and words on the audio's clock, and marks the ids that do not fit it as refused."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from affect_sensing.live.audio_clock import AudioClock
from affect_sensing.stream import SECOND_NS, Piece, RobotSpeech, Speaker, Transcript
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

    An id without a stamp gets the present time, and so do words and the robot's speech.
    """

    def __init__(self, now_ns: Callable[[], int], refuse: Callable[[str], None]) -> None:
        self.clock, self._refuse = AudioClock(now_ns), refuse
        self._waiting: deque[tuple[Speaker, int]] = deque(maxlen=MAX_IDS)

    def screen(self, piece: Piece) -> list[Piece]:
        """What is to go on in the piece's place."""
        if isinstance(piece, Speaker):
            self._waiting.append((piece, self.clock.robot_ns()))
            return self._admit()
        if isinstance(piece, Transcript | RobotSpeech):
            now_ns = self.clock.now_ns
            is_too_early = now_ns is None and isinstance(piece, Transcript)
            return [] if is_too_early else [replace(piece, stamp_ns=now_ns or 0)]
        self.clock.follow(piece)
        return [*self._admit(), piece]

    def _admit(self) -> list[Piece]:
        admitted: list[Piece] = []
        while self._waiting and self.clock.offset_ns is not None:
            speaker, arrival_ns = self._waiting.popleft()
            now_ns = arrival_ns + self.clock.offset_ns
            speaker = Speaker(speaker.stamp_ns or now_ns, speaker.voice_id)
            # A driver that starts late may count its stamps from when the id was sent.
            if (fault := id_fault(speaker, now_ns)) and id_fault(speaker, self.clock.now_ns or 0):
                self._refuse(fault)
                speaker = Speaker(now_ns, speaker.voice_id, is_refused=True)
            admitted.append(speaker)
        return admitted
