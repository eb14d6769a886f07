"""A microphone, through PortAudio, or a microphone array straight from PulseAudio."""

import threading
from contextlib import ExitStack
from typing import Any

import numpy as np

from affect_sensing.audio.channels import to_mono
from affect_sensing.audio.source import Block, Deliver, SourceContext
from affect_sensing.errors import AffectError, first_line
from affect_sensing.live import pulseaudio
from affect_sensing.stream import SAMPLE_RATE, Cut, Floats, Marker

try:
    import sounddevice
except OSError as error:
    raise AffectError("PortAudio is missing. Install it: sudo apt install libportaudio2") from error

# Sound servers and ALSA's converters offer 32 or more channels, whatever lies behind them.
VIRTUAL_CHANNELS = 32
OTHER_SOURCES = "Or set source to an audio file or to topic"
CHECK_SECONDS = 0.5
STALL_SECONDS = 1.0
# A sound server can take this long to wake a suspended device.
START_SECONDS = 3.0
CLOSE_SECONDS = 0.5

_closing: list[threading.Thread] = []


class Microphone:
    """A microphone, chosen by part of its name."""

    live = True

    def __init__(self, context: SourceContext) -> None:
        settings = context.settings
        _list_devices_again()
        device = _find(settings.device)
        self._name = device["name"]
        self._chunk_duration = settings.chunk_duration
        self._closed, self._heard = threading.Event(), False
        self._deliver: Deliver = lambda _block: None
        channels = _channels_to_open(device["max_input_channels"], settings.channel)
        self._rate = _rate_to_open(device, channels)
        with ExitStack() as on_failure:
            try:
                self._stream = sounddevice.InputStream(
                    device=device["index"],
                    samplerate=self._rate,
                    channels=channels,
                    dtype="float32",
                    blocksize=round(settings.chunk_duration * self._rate),
                    callback=self._on_audio,
                )
                on_failure.callback(self.close)
                self._stream.start()
            except sounddevice.PortAudioError as error:
                raise AffectError(
                    f"cannot open the microphone '{self._name}': {first_line(error)}. {_choices()}"
                ) from None
            if device["max_input_channels"] >= VIRTUAL_CHANNELS:
                channels = self._bypass_remixing(context) or channels
            to_mono(np.zeros((1, channels), np.float32), settings.channel)  # Is the channel there?
            on_failure.pop_all()

    def run(self, deliver: Deliver) -> None:
        """Watch for the silence with which PortAudio meets an unplugged device."""
        self._deliver, self._heard = deliver, False
        seconds_left = START_SECONDS
        while not self._closed.wait(CHECK_SECONDS):
            seconds_left = STALL_SECONDS if self._heard else seconds_left - CHECK_SECONDS
            self._heard = False
            if seconds_left + self._chunk_duration <= 0:
                raise AffectError(f"'{self._name}' has stopped delivering audio")

    def close(self) -> None:
        self._closed.set()
        _close(self._stream)

    def _bypass_remixing(self, context: SourceContext) -> int | None:
        """If PulseAudio is behind the stream, return its source's own channel count.

        It mixes an array's channels to suit the stream, so an array is recorded anew, as it is.
        """
        if not pulseaudio.has_tools():
            if context.settings.channel.isdecimal():
                context.warn(
                    f"a sound server may mix the channels of '{self._name}' before one is "
                    "chosen. To prevent that: sudo apt install pulseaudio-utils"
                )
            return None
        source = pulseaudio.source_in_use()
        if source and source.channels > 2:
            _close(self._stream)
            frames = round(self._chunk_duration * self._rate)
            self._stream = pulseaudio.ArrayStream(source, self._rate, frames, self._on_frames)
        return source.channels if source else None

    def _on_audio(self, samples: Floats, _frames: int, _times: Any, status: Any) -> None:
        if status.input_overflow and not self._closed.is_set():
            self._deliver(Marker(Cut.BREAK))
        self._on_frames(samples.copy())

    def _on_frames(self, samples: Floats) -> None:
        self._heard = True
        if not self._closed.is_set():
            self._deliver(Block(samples, self._rate))


def _close(stream: Any) -> None:
    # PortAudio can hang here, so it gets a thread that nothing waits for.
    thread = threading.Thread(target=stream.close, name="close", daemon=True)
    thread.start()
    _closing.append(thread)
    thread.join(CLOSE_SECONDS)


def _list_devices_again() -> None:
    """PortAudio lists devices only as it starts, and a hung stream makes a restart unsafe."""
    _closing[:] = [thread for thread in _closing if thread.is_alive()]
    if not _closing:
        sounddevice._terminate()
        sounddevice._initialize()


def list_microphones() -> list[dict[str, Any]]:
    return [device for device in sounddevice.query_devices() if device["max_input_channels"] > 0]


def _choices() -> str:
    names = ", ".join(f"'{device['name']}'" for device in list_microphones())
    return f"Choices for device: {names or 'none'}. {OTHER_SOURCES}"


def _find(part: str) -> dict[str, Any]:
    microphones = list_microphones()
    if not microphones:
        raise AffectError(f"no microphone was found. Plug one in. {OTHER_SOURCES}")
    if part:
        matches = [d for d in microphones if d["name"].casefold() == part.casefold()]
        matches = matches or [d for d in microphones if part.casefold() in d["name"].casefold()]
    else:
        matches = [d for d in microphones if d["index"] == sounddevice.default.device[0]]
    if len(matches) == 1:
        return matches[0]
    if not part:
        raise AffectError(f"the system has no default microphone. {_choices()}")
    how_many = "more than one" if matches else "no"
    raise AffectError(f"{how_many} microphone has '{part}' in its name. {_choices()}")


def _channels_to_open(offered: int, channel: str) -> int:
    if offered < VIRTUAL_CHANNELS:
        return offered
    return min(offered, max(2, int(channel) + 1)) if channel.isdecimal() else 2


def _rate_to_open(device: dict[str, Any], channels: int) -> int:
    try:
        sounddevice.check_input_settings(device["index"], channels, samplerate=SAMPLE_RATE)
    except sounddevice.PortAudioError:
        return round(float(device["default_samplerate"]))
    return SAMPLE_RATE
