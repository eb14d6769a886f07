"""Lists the microphones, and listens to one as the nodes would.

PortAudio is imported late: it opens every device as it starts, and that must count as the check.
"""

import queue
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from affect_sensing.audio.source import Block, CaptureSettings, Source, SourceContext
from affect_sensing.cli.doctor.check import FAIL, NOTE, OK, CheckResult, DoctorOptions
from affect_sensing.cli.doctor.level import LevelCheck
from affect_sensing.errors import AffectError
from affect_sensing.stream import Marker
from affect_sensing.support import registry

POLL_SECONDS = 0.1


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
    test = LevelCheck(options.channel)
    try:
        context = SourceContext(settings, time.time_ns, lambda _warning: None)
        _listen(registry.create("source", "microphone", context), test, options.seconds)
    except AffectError as error:
        # The list of choices is on the screen already, and its other advice is for the nodes.
        fault = str(error).partition(". Choices for device")[0]
        remedy = (
            "Choose with --device and --channel. If the choice is right, close any program that "
            "holds the microphone, the nodes too, or plug it in again."
        )
        yield CheckResult(FAIL, "level", f"{fault[:1].upper()}{fault[1:]}.", remedy)
    else:
        yield test.result()


def _listen(microphone: Source, test: LevelCheck, seconds: int) -> None:
    pieces: queue.SimpleQueue[Block | Marker] = queue.SimpleQueue()
    running = ThreadPoolExecutor(1).submit(microphone.run, pieces.put)
    try:
        while test.seconds < seconds:
            if running.done():
                running.result()  # Raises what stopped it.
            with suppress(queue.Empty):
                if isinstance(piece := pieces.get(timeout=POLL_SECONDS), Block):
                    test.add(piece)
    finally:
        microphone.close()
