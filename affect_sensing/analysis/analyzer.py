"""The Python interface: the nodes' own stages, for a file, an array or a stream."""

import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from affect_sensing.analysis.files_and_bags import BagOptions, RecordingReader, parse_format
from affect_sensing.analysis.pipelines import PipelineOptions
from affect_sensing.analysis.stretches import SUMMARIES, Per, Stretch, Summariser
from affect_sensing.audio.arrays import ArrayReader
from affect_sensing.audio.source import Block
from affect_sensing.errors import AffectError, unknown
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.settings import parse
from affect_sensing.stream import Marker


class Analyzer:
    """Loads a model once, and then estimates how speech sounds. Threads may share one.

    Args:
        model: A shipped model's name, or a model's folder.
        step: Seconds between the estimates of a turn, from 0.25 up to the default, which is
            the model's own: 1 for the shipped ones.
        channel: A channel's number from 0, ``"mix"``, or ``"auto"``, which follows the side
            of stereo that has the voice, and takes the centre of a film's 5.1 and otherwise
            channel 0 of more.
        detector: The name of a voice detector plugin.
        memory: Whether the estimator remembers earlier turns (``"conversation"``) or not.

    Raises:
        AffectError: Here and in every method, for bad options or audio. It names the cause.
    """

    def __init__(
        self,
        *,
        model: str | os.PathLike[str] = "default",
        step: float | None = None,
        channel: int | str = "auto",
        detector: str = "silero",
        memory: Literal["conversation", "turn"] = "conversation",
    ) -> None:
        given = {"step": step, "channel": str(channel), "detector": detector, "memory": memory}
        model = model if isinstance(model, str) else Path(model)
        self._options = parse(PipelineOptions, {"model": model, **given}, "options")
        self._model = load_model(self._options.model)
        self._idle = [self._options.create_pipeline(self._model)]

    def analyze_file(
        self,
        path: str | os.PathLike[str],
        *,
        per: Per = "estimate",
        topic: str | None = None,
        audio_format: str | None = None,
        mute: bool = True,
    ) -> list[Stretch]:
        """Analyse an audio file or a rosbag2 recording. Without speech, the list is empty.

        Damage, clipping, a doubtful format and tracks that are left out give a ``UserWarning``.
        So does finding no speech on the channel that ``"auto"`` chose.

        Args:
            path: An audio or video file, a bag's folder, or an .mcap or .db3 file.
            per: A stretch for each ``"estimate"``, each ``"turn"``, or the whole ``"file"``.
            topic: A bag's audio topic, if it has several.
            audio_format: For a bag without audio_info: ``"mp3"``, or the sample format, the rate
                in hertz and the channel count, as in ``"S16LE:16000:1"``.
            mute: Whether to leave out a bag's audio while its robot_speaking is true.

        >>> turns = Analyzer().analyze_file("samples/conversation.flac", per="turn")
        >>> [round(turn.start) for turn in turns[1:]]
        [3, 6, 8]
        """
        options = BagOptions(topic, parse_format(audio_format), mute)
        reader = RecordingReader(self._options.channel)
        stretches = self._analyze(reader.read(Path(path).expanduser(), options), per)
        _warn(reader, stretches, f"{path}: ")
        return stretches

    def analyze_array(
        self, samples: ArrayLike, rate: float, *, per: Per = "estimate"
    ) -> list[Stretch]:
        """Analyse audio in memory. Without speech, the list is empty.

        Clipping gives a ``UserWarning``, as does no speech on the channel that ``"auto"`` chose.

        Args:
            samples: Mono, or frames by channels. Floats from -1 to 1, or int16, int32, int8 or
                uint8 over their whole range.
            rate: Frames a second, from 4,000 to 768,000.
            per: A stretch for each ``"estimate"``, each ``"turn"``, or the whole ``"file"``.

        >>> import soundfile
        >>> samples, rate = soundfile.read("samples/conversation.flac", dtype="int16")
        >>> (whole,) = Analyzer().analyze_array(samples, rate, per="file")
        >>> whole.power.derived
        True
        """
        reader = RecordingReader(self._options.channel)
        stretches = self._analyze(reader.measure(ArrayReader(rate).blocks(samples)), per)
        _warn(reader, stretches)
        return stretches

    def stream(self, rate: float, *, per: Literal["estimate", "turn"] = "estimate") -> "Stream":
        """Start a stream of ``rate`` frames a second, with a state of its own.

        >>> import soundfile
        >>> stream = Analyzer().stream(16_000, per="turn")
        >>> for chunk in soundfile.blocks("samples/conversation.flac", blocksize=1600):
        ...     for turn in stream.feed(chunk):
        ...         print("Turn", turn.turn_id, "has ended")
        Turn 0 has ended
        Turn 1 has ended
        Turn 2 has ended
        >>> [turn.turn_id for turn in stream.flush()]
        [3]
        """
        summarise = _summariser(per, ("estimate", "turn"))
        return Stream(ArrayReader(rate), self._options.create_pipeline(self._model), summarise)

    def _analyze(self, pieces: Iterable[Block | Marker], per: Per) -> list[Stretch]:
        summarise = _summariser(per)
        try:
            pipeline = self._idle.pop()
        except IndexError:  # Another thread has it.
            pipeline = self._options.create_pipeline(self._model)
        try:
            return list(summarise(pipeline.run(pieces)))
        finally:
            self._idle.append(pipeline)


class Stream:
    """Audio that comes in chunks. ``Analyzer.stream`` makes one. Use it from one thread at a time.

    The results depend on neither the size of the chunks nor their pace. Times count the seconds
    of audio that have been fed.
    """

    def __init__(self, reader: ArrayReader, pipeline: Pipeline, summarise: Summariser) -> None:
        self._reader, self._pipeline, self._summarise = reader, pipeline, summarise

    def feed(self, samples: ArrayLike) -> list[Stretch]:
        """Take the next chunk, in any form that ``analyze_array`` does, and return what is ready.

        A turn's end is ready once 0.6 s without speech have followed it.
        """
        blocks = self._reader.blocks(samples)
        return list(self._summarise(r for block in blocks for r in self._pipeline.push(block)))

    def flush(self) -> list[Stretch]:
        """End the open turn, at the end of the audio or at a break in it. Feeding may go on."""
        return list(self._summarise(self._pipeline.flush()))

    def reset(self) -> None:
        """Drop the open turn and the memory, and count turns and time from 0 again."""
        self._reader.reset()
        self._pipeline.reset()


def _warn(reader: RecordingReader, stretches: Sequence[Stretch], prefix: str = "") -> None:
    option = "Analyzer(channel=...)"
    texts = reader.warnings(option)
    if reader.chosen_channels and not stretches:
        texts = [*texts, f"no speech on {reader.chosen_channels}. Choose another with {option}"]
    for text in texts:
        warnings.warn(prefix + text, stacklevel=3)


def _summariser(per: str, choices: Sequence[str] = tuple(SUMMARIES)) -> Summariser:
    if per not in choices:
        raise AffectError(unknown("per", str(per), choices))
    return SUMMARIES[per]
