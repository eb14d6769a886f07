"""Checks the models, and measures how much of real time the stages need for unbroken speech."""

import itertools
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from affect_sensing.audio.source import Block
from affect_sensing.cli.doctor.check import FAIL, NOTE, OK, CheckResult, DoctorOptions
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import Model, load_model, shipped_models
from affect_sensing.pipeline import Pipeline
from affect_sensing.stream import Estimate
from affect_sensing.turns.taking import TurnSettings

RESTORE = "Check --model. If a shipped model is damaged or missing, install affect_sensing again."
COMPLETE = "Install what it needs, or choose another --model."
RATE = 48_000
LOOP_SECONDS = 2.0
# About what the nodes gather during a turn.
BLOCK_SECONDS = 0.5
AUDIO_SECONDS = 30.0
# A slow machine stops after this long, with the audio that it got through.
CLOCK_SECONDS = 5.0
TIGHT_SHARE = 0.5
# The detector does all its work, but any answer counts as speech. So no recording is needed.
ANY_SOUND = TurnSettings(start_threshold=1e-30, continue_threshold=1e-30)


@dataclass(frozen=True)
class Timing:
    """How long ``seconds`` of audio took. A share is seconds for each second of audio."""

    cpu_share: float
    clock_share: float
    seconds: float
    estimates: int


def examine(options: DoctorOptions) -> Iterator[CheckResult]:
    """Load every model, and time the chosen one. Of the others, only a damaged one fails."""
    chosen = _try_to_load(options.model, is_chosen=True)
    yield chosen
    for name in sorted(shipped_models().keys() - {options.model}):
        yield _try_to_load(name, is_chosen=False)
    if chosen.verdict == OK:
        yield judge_speed(measure_speed(load_model(options.model)))


def _try_to_load(name: str, *, is_chosen: bool) -> CheckResult:
    try:
        model = load_model(name)
    except AffectError as error:
        return CheckResult(FAIL, "model", f"{name}: {error}.", RESTORE)
    try:
        Pipeline(model)
    except AffectError as error:
        verdict, remedy = (FAIL, COMPLETE) if is_chosen else (NOTE, "")
        return CheckResult(verdict, "model", f"{name} cannot be used: {error}", remedy)
    return CheckResult(OK, "model", f"{name} is intact, and loads.")


def measure_speed(model: Model) -> Timing:
    """Time the stages on a made-up voice, which goes through them flat out."""
    pipeline, blocks = Pipeline(model, turns=ANY_SOUND), itertools.cycle(_hum())

    def until_estimate() -> float:
        seconds = 0.0
        while seconds < AUDIO_SECONDS:
            seconds += (block := next(blocks)).duration
            if any(isinstance(result, Estimate) for result in pipeline.push(block)):
                return seconds
        raise AffectError("the test sound gave no estimate")

    until_estimate()  # A network's first run is slow.
    seconds, estimates = 0.0, 0
    began, cpu_began = time.monotonic(), time.process_time()
    while seconds < AUDIO_SECONDS and time.monotonic() - began < CLOCK_SECONDS:
        seconds += until_estimate()
        estimates += 1
    cpu_seconds, clock_seconds = time.process_time() - cpu_began, time.monotonic() - began
    return Timing(cpu_seconds / seconds, clock_seconds / seconds, seconds, estimates)


def judge_speed(timing: Timing) -> CheckResult:
    """Fail if the stages fall behind, and tell a slow machine from a busy one."""
    text = (
        f"Unbroken speech needs {timing.cpu_share:.1%} of real time on one core, "
        f"and took {timing.clock_share:.1%} under the present load. The nodes add ROS's own cost."
    )
    if timing.clock_share < TIGHT_SHARE:
        return CheckResult(OK, "speed", text)
    if timing.cpu_share < TIGHT_SHARE:
        remedy = "Other programs are using the CPU. Stop some, or give the nodes a core."
    else:
        remedy = "Run the nodes on a faster machine, and send it the audio with source:=topic."
    return CheckResult(NOTE if timing.clock_share < 1 else FAIL, "speed", text, remedy)


def _hum() -> list[Block]:
    """A voiced sound with a moving pitch and four syllables a second, as a microphone gives it."""
    times = np.arange(round(LOOP_SECONDS * RATE)) / RATE
    cycles = np.cumsum(140 + 30 * np.sin(2 * np.pi * times)) / RATE
    voice = (cycles % 1 - 0.5) * (0.2 + 0.15 * np.sin(8 * np.pi * times))
    noise = np.random.default_rng(0).normal(0, 0.002, (len(times), 2))
    stereo = (voice[:, None] + noise).astype(np.float32)
    size = round(BLOCK_SECONDS * RATE)
    return [Block(stereo[first : first + size], RATE) for first in range(0, len(stereo), size)]
