"""Notices that a driver's bytes are not in the PCM format that was stated."""

import math
import re

from affect_sensing.errors import counted
from affect_sensing.stream import MAX_GAP_NS, SECOND_NS

USUAL_RATES = (8_000, 11_025, 16_000, 22_050, 24_000, 32_000, 44_100, 48_000, 96_000)
USUAL_CHANNEL_FACTORS = (2, 4, 6, 8, 1 / 2, 1 / 4, 1 / 6, 1 / 8)
# A wait for longer than this many messages last is a pause in the stream, and not its pace.
PAUSE_MESSAGES = 3

MP3_SEARCH_BYTES = 8192
MP3_FRAMES = 4
# A Layer III frame's header: the sync bits, the MPEG version, and a valid bit rate's index.
_MP3_HEADER = re.compile(rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb][\x10-\xef]")
_MPEG_1_KBITS = (0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
_MPEG_2_KBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160)


def looks_like_mp3(data: bytes) -> bool:
    """Whether several frames follow one another, each where the header before it says."""
    following = {}
    for header in _MP3_HEADER.finditer(data):
        _, second, third = header[0]
        version, kbits, rate = second >> 3 & 3, third >> 4, third >> 2 & 3
        if rate < 3:
            hertz = (44_100, 48_000, 32_000)[rate] // {3: 1, 2: 2, 0: 4}[version]
            size = 144 * _MPEG_1_KBITS[kbits] if version == 3 else 72 * _MPEG_2_KBITS[kbits]
            following[header.start()] = header.start() + 1000 * size // hertz + (third >> 1 & 1)
    starts = set(following)
    for _ in range(MP3_FRAMES - 1):
        starts = {following[start] for start in starts} & following.keys()
    return bool(starts)


class Pace:
    """How many seconds of audio, as stated, come in a second of the stamps or the arrivals.

    ``ratio`` is 1 until two windows in a row, each of so many ``seconds`` of audio, show the pace
    of another usual format. It goes back to 1 with a window that is nearer to that.
    """

    def __init__(self, rate: int, seconds: float, tolerance: float, least_ratio: float = 1) -> None:
        self.ratio = 1.0
        ratios = [*(other / rate for other in USUAL_RATES), *USUAL_CHANNEL_FACTORS]
        self._ratios = [1.0, *(each for each in ratios if max(each, 1 / each) > least_ratio)]
        self.window, self._tolerance = seconds, tolerance
        self._seconds = self._previous = 0.0
        self._start_ns = self._first_arrival_ns = 0
        self._pause_at_ns, self._has_paused = math.inf, False

    def add(self, time_ns: int, arrival_ns: int, seconds: float) -> None:
        """Take a message's stamp, or else its arrival, then its arrival and its stated length."""
        self._has_paused |= time_ns > self._pause_at_ns
        self._pause_at_ns = time_ns + PAUSE_MESSAGES * seconds * SECOND_NS + MAX_GAP_NS
        if self._seconds >= self.window:
            self._judge(time_ns - self._start_ns, arrival_ns - self._first_arrival_ns)
            self._seconds, self._has_paused = 0.0, False
        if not self._seconds:
            self._start_ns, self._first_arrival_ns = time_ns, arrival_ns
        self._seconds += seconds

    def _judge(self, span_ns: int, arrivals_ns: int) -> None:
        measured = self._seconds * SECOND_NS / max(span_ns, 1)
        by_arrival = self._seconds * SECOND_NS / max(arrivals_ns, 1)
        nearest = min(self._ratios, key=lambda ratio: abs(measured / ratio - 1))
        # A driver may pause between turns, and a simulation's clock may run slow.
        is_excused = self._has_paused if nearest < 1 else by_arrival < math.sqrt(measured)
        found = nearest if abs(measured / nearest - 1) < self._tolerance and not is_excused else 0.0
        if nearest == 1 or (found and found == self._previous):
            self.ratio = nearest
        self._previous = found


def describe_pace(ratio: float, rate: int, channels: int) -> str:
    """Name the formats that would give this ``Pace.ratio``."""
    likely = [f"{other:,} Hz" for other in USUAL_RATES if round(rate * ratio) == other]
    if abs(channels * ratio - (count := round(channels * ratio))) < 1e-6:
        likely.append(counted(count, "channel"))
    return (
        f"it comes at {ratio:.3g} times the pace of the stated {rate:,} Hz and "
        f"{counted(channels, 'channel')}, so it probably has "
        f"{', or '.join(likely) or 'another sample format'}"
    )
