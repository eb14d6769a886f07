"""Builds the stages from the options of ``Analyzer`` and ``analyze``."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, groupby
from math import nan
from pathlib import Path

from affect_sensing.analysis.marked_turns import Boundary
from affect_sensing.audio.capture import Capture
from affect_sensing.audio.source import Block, ChannelSettings
from affect_sensing.errors import AffectError
from affect_sensing.model.folder import Model
from affect_sensing.model.tracker import MemorySettings, Tracker
from affect_sensing.pipeline import Chain, Pipeline, run_stage
from affect_sensing.stream import (
    DIMENSIONS,
    NO_SAMPLES,
    SAMPLE_NS,
    SAMPLE_RATE,
    SILENCE_DB,
    Dimension,
    Estimate,
    Floats,
    Result,
    Segment,
    Speech,
    TurnEnd,
    level_db,
    rms,
    to_samples,
)
from affect_sensing.support import registry
from affect_sensing.turns.detector import Detector
from affect_sensing.turns.taking import TurnSettings

# A marked turn is silent if no frame passes this level, and the detector hears no voice in it
# even when it is amplified to this RMS.
QUIET_DB = -40.0
AMPLIFIED_RMS = 0.05
VOICE_PROBABILITY = 0.4
LEVEL_FRAME = 512
# The detector misses much of the speech in so brief a turn, which must be quieter to be silent.
BRIEF_SECONDS = 0.5
BRIEF_QUIET_DB = -60.0


class PipelineOptions(ChannelSettings, MemorySettings):
    """As the arguments of ``Analyzer``."""

    model: str | Path = "default"
    step: float | None = None
    detector: str = TurnSettings().detector

    def create_pipeline(self, model: Model) -> Pipeline:
        turns = TurnSettings(detector=self.detector)
        return Pipeline(model, channel=self.channel, turns=turns, memory=self, step=self.step)


class MarkedPipeline:
    """The nodes' feature and estimator stages, fed with turns that the user marked."""

    def __init__(self, model: Model, options: PipelineOptions) -> None:
        self._capture = Capture(options.channel)
        self._stages = Chain(model.create_segmenter(options.step), Tracker(model, options))
        derived = {str(name) for name, each in model.card.dimensions.items() if each.derived}
        self._no_reading = {name: Dimension(nan, nan, nan, name in derived) for name in DIMENSIONS}

    def run(
        self,
        read: Callable[[float, float], Iterable[Block]],
        turns: Sequence[Boundary],
        on_progress: Callable[[float], None] = lambda _share: None,
    ) -> Iterator[Result]:
        """The estimates and the end of each turn. A silent turn gets one estimate, of NaN.

        As on a robot, a change of speaker clears the memory. ``read`` gives the audio between two
        times in seconds, and ``on_progress`` gets the share of the turns that is done, from 0 to 1.
        """
        for _, in_a_row in groupby(enumerate(turns), key=lambda turn: turn[1].speaker):
            self._stages.reset()
            for turn_id, turn in in_a_row:
                on_progress(turn_id / len(turns))
                mono = run_stage(self._capture, read(turn.start, turn.end))
                yield from self._rate((audio.samples for audio in mono), turn_id, turn)

    def _rate(self, pieces: Iterator[Floats], turn_id: int, turn: Boundary) -> Iterator[Result]:
        first, offset, voice_id = to_samples(turn.start), 0, turn.speaker
        opening, has_sound = self._until_sound(pieces)
        if not opening:
            raise AffectError(f"the audio stops before {turn.start:g} s")
        if not has_sound:
            length = sum(map(len, opening))
            end_ns = (first + length) * SAMPLE_NS
            segment = Segment(end_ns, turn_id, 0, 0, length, True, SILENCE_DB, voice_id)
            yield Estimate(segment, self._no_reading)
            yield TurnEnd(end_ns, turn_id, length / SAMPLE_RATE, self._no_reading, voice_id)
            return
        for samples in chain(opening, pieces, [NO_SAMPLES]):
            stamp_ns, is_last = (first + offset) * SAMPLE_NS, not len(samples)
            speech = Speech(samples, stamp_ns, turn_id, offset, is_last, voice_id)
            yield from self._stages.push(speech)
            offset += len(samples)

    def _until_sound(self, pieces: Iterable[Floats]) -> tuple[list[Floats], bool]:
        """The pieces up to the first with a sound, and whether there was one."""
        taken: list[Floats] = []
        for samples in pieces:
            taken.append(samples)
            firsts = range(0, len(samples), LEVEL_FRAME)
            if any(level_db(samples[at : at + LEVEL_FRAME]) > QUIET_DB for at in firsts):
                return taken, True
            if len(taken) == 1:
                self._detector.reset()
            size = self._detector.frame_length
            frames = samples[: len(samples) - len(samples) % size].reshape(-1, size)
            amplified = (frames - samples.mean()) * (AMPLIFIED_RMS / rms(samples))
            if len(frames) and self._detector.detect(amplified).max() >= VOICE_PROBABILITY:
                return taken, True
        is_brief = 0 < sum(map(len, taken)) < to_samples(BRIEF_SECONDS)
        return taken, is_brief and max(map(level_db, taken)) > BRIEF_QUIET_DB

    @cached_property
    def _detector(self) -> Detector:
        detector: Detector = registry.create("detector", TurnSettings().detector)
        return detector
