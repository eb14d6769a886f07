"""The ids that a bag holds, replayed among its audio."""

import re
from collections import deque
from collections.abc import Callable, Iterator

from affect_sensing.analysis.bags.storage import SPEAKER, Bag
from affect_sensing.audio.source import Block
from affect_sensing.errors import counted
from affect_sensing.live.recognisers import STRING
from affect_sensing.live.speaker_gate import id_fault
from affect_sensing.stream import SECOND_NS, Speaker, to_ns
from affect_sensing.turns.speaker_ids import KEPT_NS, MAX_ID_LENGTH


class BagVoices:
    """Reads ``affect/voice_id`` and ``affect/speaker`` from the topics with these names, if any."""

    def __init__(self, bag: Bag, audio: str, voice_ids: str | None, speakers: str | None) -> None:
        tracked = re.fullmatch(r"/humans/voices/([^/]+)/audio", audio)
        self._voice_id, self._topic = tracked[1] if tracked else "", speakers
        named = bag.messages([voice_ids] if voice_ids and not tracked else [], [STRING])
        self._names = deque((time_ns, each.data[:MAX_ID_LENGTH]) for time_ns, _, each in named)
        self._speakers: deque[tuple[int, Speaker]] = deque()
        for time_ns, _, each in bag.messages([speakers] if speakers else [], [SPEAKER]):
            stamp_ns = each.header.stamp.sec * SECOND_NS + each.header.stamp.nanosec
            self._speakers.append((time_ns, Speaker(stamp_ns, each.voice_id)))
        self._refused, self._fault = 0, ""

    def voice_of(self, block: Block) -> str:
        """The voice id that held when the block was recorded. Blocks come in order."""
        while self._names and self._names[0][0] <= block.arrival_ns:
            self._voice_id = self._names.popleft()[1]
        return self._voice_id

    def speakers_for(self, block: Block, origin_ns: int) -> Iterator[Speaker]:
        """The ids that could concern the block, however late they were recorded.

        Their stamps count from ``origin_ns``, which is on the audio's clock.
        """
        offset_ns = (block.stamp_ns or 0) + to_ns(block.duration) - block.arrival_ns
        while self._speakers and self._speakers[0][0] <= block.arrival_ns + KEPT_NS:
            time_ns, speaker = self._speakers.popleft()
            stamp_ns = speaker.stamp_ns or time_ns + offset_ns
            if fault := id_fault(Speaker(stamp_ns, speaker.voice_id), time_ns + offset_ns):
                self._refused, self._fault = self._refused + 1, self._fault or fault
                yield Speaker(time_ns + offset_ns - origin_ns, speaker.voice_id, is_refused=True)
            else:
                yield Speaker(stamp_ns - origin_ns, speaker.voice_id)

    def report(self, warn: Callable[[str], None]) -> None:
        if self._refused:
            warn(
                f"refused {counted(self._refused, 'id')} on {self._topic}. The first: {self._fault}"
            )
