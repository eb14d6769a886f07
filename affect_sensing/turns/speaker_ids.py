"""Who has been talking since when, from stamped ids that may come in any order."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

from affect_sensing.stream import Speaker, to_ns

MAX_ID_LENGTH = 256
MAX_IDS = 1000
MAX_LATE_SECONDS = 60
MAX_EARLY_SECONDS = 5
KEPT_NS = to_ns(MAX_LATE_SECONDS + MAX_EARLY_SECONDS)
"""For how long speech can still get another speaker."""
LEAD_NS = to_ns(0.75)
"""A turn starts before its speech, and a recogniser notices later still. An id that is stamped so
soon after the start names the whole turn."""


class SpeakerIds:
    """Each id holds until the next. An id with the stamp of another replaces it.

    After a refused id for somebody else, the speaker is unknown. The next good id takes that back,
    as far as its stamp reaches.
    """

    def __init__(self) -> None:
        self._stamps: list[int] = []
        self._ids: list[str] = []
        self._before = ""
        self._unknown_from_ns: int | None = None

    def add(self, speaker: Speaker) -> bool:
        """Return False if there are too many, so that the one that held most briefly had to go."""
        stamps, stamp_ns = self._stamps, speaker.stamp_ns
        if speaker.is_refused:
            if self._id_before(len(stamps)) in ("", speaker.voice_id):
                return True
            stamp_ns = self._unknown_from_ns = max([stamp_ns, *(at + 1 for at in stamps[-1:])])
        else:
            if stamps and stamp_ns < stamps[-1] == self._unknown_from_ns:
                del stamps[-1], self._ids[-1]
            self._unknown_from_ns = None
        place = slice(bisect_left(stamps, stamp_ns), bisect_right(stamps, stamp_ns))
        stamps[place] = [stamp_ns]
        self._ids[place] = ["" if speaker.is_refused else speaker.voice_id]
        if len(stamps) <= MAX_IDS:
            return True
        lengths = [later - earlier for earlier, later in pairwise(stamps)]
        briefest = lengths.index(min(lengths))
        del stamps[briefest], self._ids[briefest]
        return False

    def forget_before(self, stamp_ns: int) -> None:
        """The id that holds at this time goes on holding."""
        if count := bisect_left(self._stamps, stamp_ns):
            self._before = self._ids[count - 1]
            del self._stamps[:count], self._ids[:count]

    def go_back(self, stamp_ns: int) -> None:
        """Time has jumped back to here, so the ids of later times are void."""
        count = bisect_right(self._stamps, stamp_ns + to_ns(MAX_EARLY_SECONDS))
        del self._stamps[count:], self._ids[count:]

    def changes_within(self, start_ns: int, end_ns: int) -> bool:
        """Whether somebody else takes over a turn that began at ``start_ns``, by ``end_ns``."""
        first = bisect_right(self._stamps, start_ns + LEAD_NS)
        later = self._ids[first : bisect_right(self._stamps, end_ns)]
        return bool(later) and set(later) != {self._id_before(first)}

    def has_id_for(self, start_ns: int) -> bool:
        """Whether any id was given for the turn that began here, and not for an earlier one."""
        return bool(self._stamps) and self._stamps[-1] >= start_ns - LEAD_NS

    def parts(self, start_ns: int, end_ns: int) -> list[tuple[int, int, str]]:
        """A turn's parts, each with its start, end and speaker."""
        first, last = bisect_right(self._stamps, start_ns), bisect_left(self._stamps, end_ns)
        opener = self._id_before(first)
        if first < last and self._stamps[first] <= start_ns + LEAD_NS and self._ids[first]:
            opener = self._ids[first]
        edges = pairwise([start_ns, *self._stamps[first:last], end_ns])
        ids = [opener, *self._ids[first:last]]
        return [(*edge, voice_id) for edge, voice_id in zip(edges, ids, strict=True)]

    def _id_before(self, index: int) -> str:
        return self._ids[index - 1] if index else self._before
