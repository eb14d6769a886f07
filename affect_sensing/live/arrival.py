"""Capture times for live audio that comes with none."""

from affect_sensing.stream import MAX_GAP_NS, SECOND_NS

# Sound cards run within about 100 parts per million of the system clock.
MAX_DRIFT = 1e-3


class ArrivalClock:
    """Stamps blocks by counting time, and steers the count towards their earliest arrivals.

    A block can arrive late but never early. Lateness is jitter if later blocks catch up, and
    lost audio if they do not.
    """

    def __init__(self) -> None:
        self._latest_ns = self._expected_ns = self._arrival_ns = 0
        self._late_since_ns: int | None = None

    def stamp(self, arrival_ns: int, seconds: float) -> int:
        duration_ns = round(seconds * SECOND_NS)
        stamp_ns = arrival_ns - duration_ns
        if stamp_ns - self._expected_ns <= MAX_GAP_NS:
            self._late_since_ns = None
        elif self._late_since_ns is None:
            self._late_since_ns = arrival_ns
        lost = self._late_since_ns is not None and arrival_ns - self._late_since_ns > SECOND_NS
        clock_jumped = not 0 <= arrival_ns - self._arrival_ns <= 2 * SECOND_NS + duration_ns
        if self._arrival_ns and not lost and not clock_jumped:
            steered_ns = min(stamp_ns, self._expected_ns + round(duration_ns * MAX_DRIFT))
            stamp_ns = max(steered_ns, self._latest_ns)
        self._latest_ns, self._arrival_ns = stamp_ns, arrival_ns
        self._expected_ns = stamp_ns + duration_ns
        return stamp_ns
