"""Lists the microphones, and listens to one as the nodes would.

PortAudio is imported late: it opens every device as it starts, and that must count as the check.
"""

import queue
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.meter import MAX_CLIPPED_SHARE, Levels, Meter
from affect_sensing.audio.source import Block, CaptureSettings, Source, SourceContext
from affect_sensing.cli.doctor.check import FAIL, NOTE, OK, CheckResult, DoctorOptions
from affect_sensing.errors import AffectError
from affect_sensing.pipeline import Chain
from affect_sensing.support import registry
from affect_sensing.turns.taking import TurnSettings, TurnTaker

# Below this, the noise of 16 bits moves the sample's estimates by more than 0.1.
QUIET_DB = -55.0
# Another channel is worth a try if it is this much louder.
LOUDER_DB = 20.0
MIXER = "in the system's sound settings or alsamixer"


def names(options: DoctorOptions) -> Iterator[CheckResult]:
    """List the microphones that ``device`` can choose from."""
    # A robot whose driver publishes the audio needs no microphone, unless one was asked for.
    verdict = FAIL if options.device else NOTE
    try:
        from affect_sensing.live import microphone
    except AffectError as error:
        yield CheckResult(verdict, "microphones", "Only files and topics can be heard.", str(error))
        return
    from sounddevice import default

    found = [
        device["name"] + " (the default)" * (device["index"] == default.device[0])
        for device in microphone.list_microphones()
    ]
    if found:
        text = f"{len(found)} found. Choose with --device, and device:= for the nodes."
        yield CheckResult(OK, "microphones", text, items=found)
    else:
        remedy = (
            "Plug one in, and close any program that holds it. Your user may need to be in the "
            "group audio, and a container needs /dev/snd or the sound server's socket."
        )
        text = "None was found, so only files and topics can be heard."
        yield CheckResult(verdict, "microphones", text, remedy)


def level(options: DoctorOptions) -> Iterator[CheckResult]:
    """Listen to the chosen microphone for ``options.seconds``, and judge its signal."""
    settings = CaptureSettings(device=options.device, channel=options.channel)
    context = SourceContext(settings, time.time_ns, lambda _warning: None)
    try:
        with closing(registry.create("source", "microphone", context)) as microphone:
            yield judge_level(_listen(microphone), options.channel, options.seconds)
    except AffectError as error:
        # The list of choices is on the screen already, and its other advice is for the nodes.
        fault = str(error).partition(". Choices for device")[0]
        remedy = (
            "Choose with --device and --channel. If the choice is right, close any program that "
            "holds the microphone, the nodes too, or plug it in again."
        )
        yield CheckResult(FAIL, "level", f"{fault[:1].upper()}{fault[1:]}.", remedy)


def _listen(microphone: Source) -> Iterator[Block]:
    pieces: queue.SimpleQueue[object] = queue.SimpleQueue()
    running = ThreadPoolExecutor(1).submit(microphone.run, pieces.put)
    running.add_done_callback(pieces.put)
    while (piece := pieces.get()) is not running:
        if isinstance(piece, Block):
            yield piece
    running.result()  # Raises what stopped it.


class _HistoryMeter(Meter):
    """Also keeps the levels of every whole second."""

    def __init__(self) -> None:
        super().__init__()
        self.seconds: list[Levels] = []

    def flush(self) -> None:
        super().flush()
        self.seconds.append(self.latest)

    @property
    def loudest_db(self) -> float:
        return max(second.level_db for second in self.seconds)

    @property
    def is_dead(self) -> bool:
        return all(second.is_dead for second in self.seconds)


def judge_level(blocks: Iterable[Block], channel: str, seconds: int) -> CheckResult:
    """Tell speech at a good level from a dead, quiet or clipping input, on ``channel``.

    It takes up to ``seconds`` of the blocks, which are frames by channels, and keeps only numbers.
    """
    chosen, has_speech = _HistoryMeter(), False
    channels: list[_HistoryMeter] = []
    turns = Chain(Capture(channel, meter=chosen), TurnTaker(TurnSettings()))
    for block in blocks:
        has_speech |= bool(turns.push(block))
        channels = channels or [_HistoryMeter() for _ in block.samples.T]
        for meter, samples in zip(channels, block.samples.T, strict=True):
            meter.add(Block(samples, block.rate))
        if len(chosen.seconds) >= seconds:
            break
    return _verdict(chosen, channels, has_speech)


def _verdict(chosen: _HistoryMeter, channels: list[_HistoryMeter], has_speech: bool) -> CheckResult:
    loudest = f"{chosen.loudest_db:.0f} dBFS in the loudest second"
    number, best = max(enumerate(channels), key=lambda pair: pair[1].loudest_db)
    other = ""
    if best.loudest_db > chosen.loudest_db + LOUDER_DB and not best.is_dead:
        other = f"Channel {number} has {best.loudest_db:.0f} dBFS: try --channel {number}."
    if chosen.is_dead:
        remedy = other or f"Unmute it, on the device and {MIXER}. Check --device and --channel."
        return CheckResult(FAIL, "level", "Silent: the microphone is muted or dead.", remedy)
    if (clipped := max(second.clipped_share for second in chosen.seconds)) > MAX_CLIPPED_SHARE:
        text = f"Clipping: {clipped:.1%} of the samples in the worst second."
        return CheckResult(FAIL, "level", text, f"Lower the gain {MIXER}, or move further away.")
    if chosen.loudest_db < QUIET_DB:
        remedy = other or f"Raise the gain {MIXER}, or move closer."
        if has_speech:
            return CheckResult(FAIL, "level", f"Too quiet: speech at {loudest}.", remedy)
        return CheckResult(NOTE, "level", f"Too quiet, unless nobody spoke: {loudest}.", remedy)
    if not has_speech:
        remedy = other or "If you did talk, move closer or try another --device."
        return CheckResult(NOTE, "level", f"Sound, but no speech: {loudest}.", remedy)
    return CheckResult(OK, "level", f"Speech at {loudest}, and no clipping.")
