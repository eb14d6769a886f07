"""One audio topic of any known driver, decoded."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from audio_common_msgs import msg

from affect_sensing.audio.formats import (
    FORMAT_WAIT_SECONDS,
    MAX_MESSAGE_BYTES,
    RESTART_SECONDS,
    Decoder,
    Format,
    driver_stamp,
    info_topic,
    read_info,
    unpack,
)
from affect_sensing.audio.source import MAX_REST_SECONDS, Deliver, SourceContext
from affect_sensing.errors import AffectError
from affect_sensing.ros.inputs.audio_messages import FORMAT_INSIDE, Stamped
from affect_sensing.ros.inputs.subscription import MatchingSubscription
from affect_sensing.stream import Cut, Marker

DEPTH = 1000
# The inbox's own rests are no pause of the driver's.
PAUSE_SECONDS = max(RESTART_SECONDS, 1.2 * MAX_REST_SECONDS)
NO_PUBLISHER_SECONDS = 5
FORMAT_PARAMETERS = (
    "set source_options.sample_format, .sample_rate and .channels, "
    "or source_options.coding_format: mp3"
)


def given_format(coding: str, sample_format: str, rate: int, channels: int) -> Format | None:
    """The format that a source's options state, which must be all of it or none."""
    if not (coding or sample_format or rate or channels):
        return None
    if coding in ("", "wave") and not (sample_format and rate and channels):
        raise AffectError(f"the audio's format is incomplete: {FORMAT_PARAMETERS}")
    return Decoder(Format(coding, sample_format, rate, channels)).format


class DriverStream:
    """The format is the one in the message, or else on audio_info, or else the one given."""

    def __init__(
        self,
        context: SourceContext,
        topic: str,
        given: Format | None,
        deliver: Deliver,
        voice_id: str = "",
    ) -> None:
        self._context, self._deliver, self._voice_id = context, deliver, voice_id
        self._given = self._format = given
        self._format_from: set[bytes] = set()
        self._info: MatchingSubscription | None = None
        self._heard_at = self._began = time.monotonic()
        self._decoder: Decoder | None = None
        self._early: deque[tuple[float, bytes, int | None]] = deque(maxlen=10 * DEPTH)
        self._early_bytes = 0
        self._subscriptions: list[MatchingSubscription] = []
        readers: dict[type, Callable[[Any], None]]
        if FORMAT_INSIDE:
            readers = {
                Stamped: lambda m: self._guard(
                    lambda: self._decode(*unpack(m.audio), driver_stamp(m))
                ),
                msg.Audio: lambda m: self._guard(lambda: self._decode(*unpack(m), None)),
            }
        else:
            readers = {
                Stamped: lambda m: self._on_bytes(bytes(m.audio.data), driver_stamp(m)),
                msg.AudioData: lambda m: self._on_bytes(bytes(m.data), None),
            }
        self._audio = MatchingSubscription(
            context.node, topic, readers, depth=DEPTH, patience=lambda: context.patience(voice_id)
        )
        self._name = self._audio.name
        self._info_name = info_topic(self._name)
        self._subscriptions.append(self._audio)
        if not FORMAT_INSIDE:
            readers = {msg.AudioInfo: self._on_info}
            self._info = MatchingSubscription(
                context.node, self._info_name, readers, depth=1, latched=True
            )
            self._subscriptions.append(self._info)

    def check(self) -> None:
        for subscription in self._subscriptions:
            if subscription.fault:
                self._context.warn(subscription.fault)
        if not self._audio.publishers and time.monotonic() - self._began > NO_PUBLISHER_SECONDS:
            known = self._context.node.get_topic_names_and_types()
            others = [name for name, types in known if name != self._name and _is_audio(types)]
            self._context.warn(
                f"nothing publishes {self._name}. Audio topics: {', '.join(others) or 'none'}"
            )

    def close(self) -> None:
        for subscription in self._subscriptions:
            subscription.close()

    def _forget_a_replaced_driver(self) -> None:
        """After a pause, a new driver may be sending another format that it has yet to announce."""
        paused, self._heard_at = time.monotonic() - self._heard_at, time.monotonic()
        if paused < PAUSE_SECONDS or not (self._info and self._format_from):
            return
        if not self._info.publisher_ids() <= self._format_from:
            self._format, self._format_from, self._decoder = self._given, set(), None

    def _on_info(self, info: Any) -> None:
        self._format_from = self._info.publisher_ids() if self._info else set()
        self._format = read_info(info)
        early, self._early, self._early_bytes = self._early, deque(maxlen=10 * DEPTH), 0
        for arrival, data, stamp_ns in early:
            if time.monotonic() - arrival < FORMAT_WAIT_SECONDS:
                self._on_bytes(data, stamp_ns, time.monotonic() - arrival)

    def _on_bytes(self, data: bytes, stamp_ns: int | None, held: float = 0.0) -> None:
        self._forget_a_replaced_driver()
        if form := self._format:
            self._guard(lambda: self._decode(data, form, stamp_ns, held))
            return
        self._context.warn(
            f"the format of {self._name} is unknown. Unless its driver publishes "
            f"{self._info_name}, {FORMAT_PARAMETERS}"
        )
        self._early.append((time.monotonic(), data, stamp_ns))
        self._early_bytes += len(data)
        while self._early and (
            self._early_bytes > MAX_MESSAGE_BYTES["wave"]
            or time.monotonic() - self._early[0][0] > FORMAT_WAIT_SECONDS
            or len(self._early) == self._early.maxlen
        ):
            self._early_bytes -= len(self._early.popleft()[1])

    def _decode(self, data: bytes, form: Format, stamp_ns: int | None, held: float = 0.0) -> None:
        if self._decoder and self._decoder.format != form:
            self._deliver(Marker(Cut.BREAK, self._voice_id))
            self._decoder = None
        self._decoder = self._decoder or Decoder(form)
        for block in self._decoder.decode(data, stamp_ns):
            self._deliver(replace(block, voice_id=self._voice_id, held=held))

    def _guard(self, step: Callable[[], None]) -> None:
        try:
            step()
        except AffectError as error:
            self._context.warn(f"refused audio on {self._name}: {error}")
            self._deliver(Marker(Cut.BREAK, self._voice_id))
            self._decoder = None


def _is_audio(types: list[str]) -> bool:
    return any(name.startswith("audio_common_msgs/") and "Info" not in name for name in types)
