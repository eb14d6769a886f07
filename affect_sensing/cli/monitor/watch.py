"""What the monitor has heard. It never reads a clock: ``advance`` tells it the time."""

from collections import deque
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field, replace

from affect_sensing.stream import SECOND_NS, Reading, TurnEnd, TurnStart

OK, WARN, ERROR = 0, 1, 2
# The nodes report every second.
STALE_SECONDS = 4.0
MAX_HISTORY = 200
MAX_VOICES = 64


@dataclass(frozen=True)
class Place:
    """Where the monitor listens. The root namespace is empty, and any other starts with a slash."""

    namespace: str
    topic: str
    nodes: Sequence[str]
    domain: int
    local_only: bool


@dataclass(frozen=True)
class Report:
    """A node's status on /diagnostics."""

    namespace: str
    node: str
    level: int
    message: str
    values: Mapping[str, str]
    heard_at: float = 0.0


@dataclass(frozen=True)
class Heard:
    """An estimate, with what its message says of its segment."""

    voice_id: str
    turn_id: int
    stamp_ns: int
    duration: float
    end_of_turn: bool
    reading: Reading


@dataclass
class Voice:
    name: str
    turn_id: int = -1
    speaking: bool = False
    is_cut_off: bool = False
    start_ns: int | None = None
    seconds: float = 0.0
    """The length of its latest turn so far."""
    heard_at: float = 0.0
    reading: Reading | None = None
    history: deque[Reading | None] = field(default_factory=lambda: deque(maxlen=MAX_HISTORY))
    """The latest estimates, with None after each turn."""

    def begin(self, turn_id: int, start_ns: int | None) -> None:
        self.turn_id, self.start_ns, self.seconds = turn_id, start_ns, 0.0
        self.speaking, self.is_cut_off = True, False

    def mark_gap(self) -> None:
        if self.history and self.history[-1]:
            self.history.append(None)


class Watch:
    def __init__(self, place: Place, only_voice: str | None = None) -> None:
        self.place, self.only_voice = place, only_voice
        self.now = 0.0
        self.voices: dict[str, Voice] = {}
        """The one that was heard last comes last."""
        self.publishers: Set[bytes] = frozenset()
        self._reports: dict[tuple[str, str], Report] = {}
        self._shown = only_voice

    @property
    def shown(self) -> Voice | None:
        """The voice on the gauges."""
        return None if self._shown is None else self.voices.get(self._shown)

    @property
    def reports(self) -> list[Report]:
        """Those of the nodes in this namespace that are alive."""
        return [r for r in self._fresh() if r.namespace == self.place.namespace]

    @property
    def lost_nodes(self) -> set[str]:
        known = {node for namespace, node in self._reports if namespace == self.place.namespace}
        return known - {report.node for report in self.reports}

    @property
    def other_namespaces(self) -> list[str]:
        return sorted({report.namespace for report in self._fresh()} - {self.place.namespace})

    def value(self, key: str) -> str:
        """A value that one of the living nodes reports, or nothing."""
        return next((report.values[key] for report in self.reports if key in report.values), "")

    def advance(self, now: float, publishers: Set[bytes]) -> None:
        """``now`` counts seconds from the start, and ``publishers`` are those of the estimates."""
        was_estimating = self.value("delay_s")
        self.now = now
        has_restarted = self.publishers and publishers - self.publishers
        self.publishers = publishers
        # A killed estimator never ends its turns.
        if has_restarted or (was_estimating and not self.value("delay_s")):
            for voice in self.voices.values():
                if voice.speaking:
                    voice.speaking, voice.is_cut_off = False, True
                    voice.mark_gap()

    def hear_report(self, report: Report) -> None:
        self._reports[report.namespace, report.node] = replace(report, heard_at=self.now)

    def hear_turn(self, turn: TurnStart | TurnEnd) -> None:
        voice = self._voice(turn.voice_id)
        if isinstance(turn, TurnStart):
            voice.begin(turn.turn_id, turn.stamp_ns)
        else:
            voice.turn_id, voice.seconds = turn.turn_id, turn.duration
            voice.speaking = voice.is_cut_off = False
            # A late subscriber is sent the last turn, but none of its estimates.
            if turn.duration and not voice.history:
                voice.reading = turn.reading

    def hear_estimate(self, heard: Heard) -> float:
        """Return how many seconds into its turn the segment ends, as far as is known."""
        voice = self._voice(heard.voice_id)
        voice.reading = heard.reading
        voice.history.append(heard.reading)
        if heard.end_of_turn:
            voice.mark_gap()
        if heard.turn_id != voice.turn_id:
            # The two topics keep no order between them, so the next turn may have begun.
            if heard.end_of_turn and voice.speaking:
                return heard.duration
            voice.begin(heard.turn_id, None)
        if voice.start_ns is None:
            voice.start_ns = heard.stamp_ns - round(heard.duration * SECOND_NS)
        seconds = max(heard.duration, (heard.stamp_ns - voice.start_ns) / SECOND_NS)
        voice.seconds = max(voice.seconds, seconds)
        voice.speaking, voice.is_cut_off = not heard.end_of_turn, False
        return seconds

    def _fresh(self) -> list[Report]:
        return [r for r in self._reports.values() if self.now - r.heard_at < STALE_SECONDS]

    def _voice(self, name: str) -> Voice:
        # The gauges stay with a voice until its turn ends, or two at once would make them flicker.
        if self.only_voice is None and not (self.shown and self.shown.speaking):
            self._shown = name
        voice = self.voices[name] = self.voices.pop(name, Voice(name))
        voice.heard_at = self.now
        if len(self.voices) > MAX_VOICES:
            del self.voices[next(other for other in self.voices if other != self._shown)]
        return voice
