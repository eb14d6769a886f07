"""What the monitor has heard. It never reads a clock: ``advance`` tells it the time."""

from collections import deque
from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from affect_sensing.cli.monitor.people import People
from affect_sensing.stream import (
    SECOND_NS,
    Estimate,
    Finding,
    MoodChange,
    Reading,
    TurnEnd,
    TurnStart,
    to_ns,
)

OK, WARN, ERROR = 0, 1, 2
# The nodes report every second.
STALE_SECONDS = 4.0
# A status may have been overtaken by the summaries and moods of so many seconds.
OVERTAKEN_SECONDS = 2.0
MAX_HISTORY = 200
MAX_VOICES = 64


@dataclass(frozen=True)
class ReportedStatus:
    """A node's latest status on /diagnostics."""

    namespace: str
    node: str
    level: int
    message: str
    values: Mapping[str, str]
    heard_at: float

    @property
    def fault(self) -> str:
        """The value of a ``Fault``, or empty when all is well."""
        return self.values.get("fault", "")


@dataclass
class VoiceState:
    """One voice's latest turn and estimates."""

    name: str
    turn_id: int = -1
    speaking: bool = False
    is_cut_off: bool = False
    start_ns: int | None = None
    end_ns: int | None = None
    seconds: float = 0.0
    """The length of its latest turn so far."""
    heard_at: float = 0.0
    reading: Reading | None = None
    history: deque[Reading | None] = field(default_factory=lambda: deque(maxlen=MAX_HISTORY))
    """The latest estimates, with None after each turn."""

    def begin(self, turn_id: int, start_ns: int | None) -> None:
        self.turn_id, self.start_ns, self.seconds = turn_id, start_ns, 0.0
        self.speaking, self.is_cut_off, self.end_ns = True, False, None

    def mark_gap(self) -> None:
        if self.history and self.history[-1]:
            self.history.append(None)


class MonitorState:
    """The nodes' statuses and each voice's estimates. Times are seconds from the monitor's start.

    ``namespace`` is empty for the root, and otherwise starts with a slash. ``topic`` is the full
    name of the estimates' topic, and ``only_voice`` is a voice to keep on the gauges.
    """

    def __init__(self, namespace: str, topic: str, domain: int, only_voice: str | None) -> None:
        self.namespace, self.topic, self.domain = namespace, topic, domain
        self.only_voice = only_voice
        self.now = 0.0
        self.voices: dict[str, VoiceState] = {}
        """The one that was heard last comes last."""
        self.people = People()
        self.publishers: Set[bytes] = frozenset()
        self._statuses: dict[tuple[str, str], ReportedStatus] = {}
        self._shown = only_voice

    @property
    def shown(self) -> VoiceState | None:
        """The voice on the gauges."""
        return None if self._shown is None else self.voices.get(self._shown)

    @property
    def is_anyone_speaking(self) -> bool:
        return any(voice.speaking for voice in self.voices.values())

    @property
    def statuses(self) -> list[ReportedStatus]:
        """Those of the nodes in this namespace that are alive."""
        return [s for s in self._fresh() if s.namespace == self.namespace]

    @property
    def lost_nodes(self) -> set[str]:
        """The nodes in this namespace that have stopped reporting."""
        known = {node for namespace, node in self._statuses if namespace == self.namespace}
        return known - {status.node for status in self.statuses}

    @property
    def other_namespaces(self) -> list[str]:
        """Where else nodes are alive."""
        return sorted({status.namespace for status in self._fresh()} - {self.namespace})

    def value(self, key: str) -> str:
        """A value that one of the living nodes reports, or an empty string."""
        return next((status.values[key] for status in self.statuses if key in status.values), "")

    def advance(self, now: float, publishers: Set[bytes]) -> None:
        """Set the time, and the ids of those that now publish estimates."""
        was_estimating, was_interpreting = self.value("delay_s"), self.value("people")
        self.now = now
        # A killed interpreter never ends its moods.
        if was_interpreting and not self.value("people"):
            self.people = People()
        has_restarted = self.publishers and publishers - self.publishers
        self.publishers = publishers
        # A killed estimator never ends its turns.
        if has_restarted or (was_estimating and not self.value("delay_s")):
            for voice in self.voices.values():
                if voice.speaking:
                    voice.speaking, voice.is_cut_off = False, True
                    voice.mark_gap()

    def add_status(self, name: str, level: int, message: str, values: Mapping[str, str]) -> None:
        """Record the status of the node with this full name."""
        namespace, _, node = name.rpartition("/")
        status = ReportedStatus(namespace, node, level, message, values, self.now)
        self._statuses[namespace, node] = status
        if namespace == self.namespace and values.get("people") == "0":
            self.people.forget_before(self.now - OVERTAKEN_SECONDS)

    def add_finding(self, found: Finding) -> None:
        if isinstance(found, MoodChange):
            self.people.add_mood(found, self.now)
            return
        with_audio = {n for n, v in self.voices.items() if n and (v.history or v.speaking)}
        self.people.add_summary(found, self.now, with_audio)
        name = self.only_voice
        if name and name not in with_audio:
            # Estimates carry no id from affect/speaker, so the gauges get that person's last turn.
            person = self.people.by_name().get(name)
            if turn := person and person.last_turn:
                end = TurnEnd(turn.stamp_ns, turn.turn_id, turn.duration, turn.reading, name)
                self.add_turn(end)
            else:
                self.voices.pop(name, None)

    def add_turn(self, turn: TurnStart | TurnEnd) -> None:
        voice = self._voice(turn.voice_id)
        if isinstance(turn, TurnStart):
            voice.begin(turn.turn_id, turn.stamp_ns)
        else:
            voice.turn_id, voice.seconds, voice.end_ns = turn.turn_id, turn.duration, turn.stamp_ns
            voice.speaking = voice.is_cut_off = False
            # A late subscriber is sent the last turn, but none of its estimates.
            if turn.duration and not voice.history:
                voice.reading = turn.reading

    def add_estimate(self, estimate: Estimate) -> float:
        """Record it, and return how many seconds into its turn it ends, as far as is known."""
        segment = estimate.segment
        voice = self._voice(segment.voice_id)
        voice.reading = estimate.reading
        voice.history.append(estimate.reading)
        if segment.end_of_turn:
            voice.mark_gap()
        if segment.turn_id != voice.turn_id:
            # The two topics keep no order between them, so the next turn may have begun.
            if segment.end_of_turn and voice.speaking:
                return segment.duration
            voice.begin(segment.turn_id, None)
        if voice.start_ns is None:
            voice.start_ns = segment.stamp_ns - to_ns(segment.duration)
        seconds = max(segment.duration, (segment.stamp_ns - voice.start_ns) / SECOND_NS)
        voice.seconds = max(voice.seconds, seconds)
        voice.speaking, voice.is_cut_off = not segment.end_of_turn, False
        return seconds

    def _fresh(self) -> list[ReportedStatus]:
        return [s for s in self._statuses.values() if self.now - s.heard_at < STALE_SECONDS]

    def _voice(self, name: str) -> VoiceState:
        # The gauges stay with a voice until its turn ends, or two at once would make them flicker.
        if self.only_voice is None and not (self.shown and self.shown.speaking):
            self._shown = name
        voice = self.voices[name] = self.voices.pop(name, VoiceState(name))
        voice.heard_at = self.now
        if len(self.voices) > MAX_VOICES:
            del self.voices[next(other for other in self.voices if other != self._shown)]
        return voice
