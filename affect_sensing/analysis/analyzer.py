"""The Python interface: the nodes' own stages, for files, an array or a stream."""

import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Literal, get_args

from numpy.typing import ArrayLike

from affect_sensing.analysis.batch import Notice
from affect_sensing.analysis.conversations import Conversation
from affect_sensing.analysis.files_and_bags import RecordingReader
from affect_sensing.analysis.jobs import AnalysisJob, Pieces, Runner
from affect_sensing.analysis.pipelines import gather_options
from affect_sensing.analysis.planning import Plan
from affect_sensing.analysis.request import Request, as_path
from affect_sensing.analysis.results import Results
from affect_sensing.analysis.stretches import SUMMARIES, Per, Stretch, Summariser
from affect_sensing.audio.arrays import ArrayReader
from affect_sensing.audio.source import Block
from affect_sensing.conversation.interpreter import LAG_NS
from affect_sensing.conversation.people import ConversationSettings
from affect_sensing.conversation.words.model import MAX_CHARACTERS
from affect_sensing.conversation.words.turn_words import TOO_LONG
from affect_sensing.errors import AffectError, unknown
from affect_sensing.live.speaker_gate import id_fault
from affect_sensing.pipeline import Chain
from affect_sensing.settings import parse
from affect_sensing.stream import Dimension, Result, Speaker, Transcript, to_ns

FilePath = str | os.PathLike[str]


class Analyzer:
    """Loads a model once, and then estimates how speech sounds. Threads may share one.

    An argument that is left out is taken from ``params_file``, or has the default that is named.

    Args:
        model: A shipped model's name, or a model's folder. It is ``"default"`` by default.
        step: Seconds between the estimates of a turn, from 0.25 up to the default, which is
            the model's own: 1 for the shipped ones.
        channel: A channel's number from 0, ``"mix"``, or ``"each"`` if each channel is a speaker.
            The default, ``"auto"``, follows the side of stereo that has the voice.
        detector: The name of a voice detector plugin. It is ``"silero"`` by default.
        memory: ``"turn"`` starts each turn afresh. With the default, ``"conversation"``, the
            estimator remembers earlier turns.
        speakers: ``"auto"`` or an embedder plugin's name, to tell people apart by their voices.
            It is ``"off"`` by default.
        moods: Parameters of ``affect_interpreter``, such as ``{"upset_seconds": 2}``.
        text_model: What rates words: a plugin's name, or a text model's folder. It is loaded
            with the first words.
        params_file: A parameter file of the nodes, whose thresholds then act on recordings.

    Raises:
        AffectError: Here and in every method, for bad options or audio. It names the cause.
    """

    def __init__(
        self,
        *,
        model: FilePath | None = None,
        step: float | None = None,
        channel: int | str | None = None,
        detector: str | None = None,
        memory: Literal["conversation", "turn"] | None = None,
        speakers: str | None = None,
        moods: Mapping[str, float] | None = None,
        text_model: FilePath | None = None,
        params_file: FilePath | None = None,
    ) -> None:
        given = parse(ConversationSettings, moods or {}, "moods").model_dump(exclude_unset=True)
        given |= {"model": _name_or_path(model), "text_model": _name_or_path(text_model)}
        given |= {"step": step, "channel": None if channel is None else str(channel)}
        given |= {"detector": detector, "memory": memory, "speakers": speakers}
        self._runner = Runner(gather_options(given, as_path(params_file), warnings.warn))
        self._runner.prepare(AnalysisJob("", voices=self._runner.options.speakers))

    def analyze(
        self,
        *paths: FilePath,
        per: Per | Literal["group"] | None = None,
        by: str | Sequence[str] = (),
        speakers: FilePath | None = None,
        segments: FilePath | None = None,
        conditions: FilePath | None = None,
        transcript: FilePath | None = None,
        transcript_topic: str | None = None,
        topic: str | None = None,
        audio_format: str | None = None,
        mute: bool = True,
        output: FilePath | None = None,
        output_format: Literal["csv", "jsonl", "textgrid", "eaf"] | None = None,
        overwrite: bool = False,
        plot: FilePath | None = None,
        plot_dimensions: str | Sequence[str] | None = None,
        plot_range: str | tuple[float, float] | None = None,
        plot_size: str | None = None,
        plot_fit: bool = False,
        ratings: FilePath | None = None,
        scale: str | dict[str, str] | None = None,
        jobs: int | None = 1,
        keep_going: bool = False,
    ) -> list[dict[str, Any]]:
        """Do what ``affect-sensing analyze`` does, and return its rows, unrounded.

        ``pandas.DataFrame`` takes the result. An unknown number is NaN, and an empty cell None.
        The arguments that are not listed here are those of ``analyze_file``.

        Args:
            paths: Audio or video files, bags, and folders of them.
            per: As for ``analyze_file``, or ``"group"``, which is the default with ``by``.
            by: One or more of your own columns, or ``"speaker"``, by which to group speakers.
            output: A file to save the rows in, or a folder for TextGrid or EAF files.
            output_format: The output's format, if its suffix does not tell.
            overwrite: Whether to replace an earlier table, or other earlier output that was edited.
            plot: A .png, .svg or .pdf file, or a folder, for a figure of each recording. With
                ``by``, there is one figure, which compares the groups.
            plot_dimensions: The panels to draw: dimensions, ``"audio"`` and ``"speakers"``.
            plot_range: The start and the end of what is drawn, in seconds.
            plot_size: A width such as ``"8.5cm"``, or a width and a height such as ``"7x4in"``.
            plot_fit: Whether each axis fits its data, and does not run from -1 to 1.
            ratings: A ratings table, whose means are laid over the estimates.
            scale: The scale of those ratings, such as ``"1..5"``.
            jobs: How many processes share the recordings, or None for up to one a core. With
                several, a script needs ``if __name__ == "__main__":``.
            keep_going: Whether a recording that cannot be read gives only a ``UserWarning``.

        >>> (row,) = Analyzer().analyze("samples/conversation.flac", per="speaker")
        >>> row["turns"], round(row["speaking_time"]), row["model"]
        (4, 12, 'default')
        """
        request = Request.of(paths, locals())
        if output_format and not output:
            raise AffectError("output_format is that of output, so give both")

        doubts: list[str] = []

        def tell(notice: Notice) -> None:
            if notice.kind == "error" and not keep_going:
                raise AffectError(notice.text)
            if notice.kind != "note":
                doubts.append(notice.text)

        results = Results(request, self._runner, jobs, tell)
        with closing(results.stretches()) as stretches:
            rows = [
                {name: row.get(name) for name in results.columns} for row in results.rows(stretches)
            ]
        if output:
            results.write(rows)
        for text in doubts:
            warnings.warn(text, stacklevel=2)
        return rows

    def analyze_file(
        self,
        path: FilePath,
        *,
        per: Per = "estimate",
        topic: str | None = None,
        audio_format: str | None = None,
        mute: bool = True,
        speakers: FilePath | None = None,
        segments: FilePath | None = None,
        conditions: FilePath | None = None,
        transcript: FilePath | None = None,
        transcript_topic: str | None = None,
    ) -> list[Stretch]:
        """Analyse an audio file or a rosbag2 recording. Without speech, the list is empty.

        Damage, clipping, a doubtful format and tracks that are left out give a ``UserWarning``.
        So does finding no speech on the channel that ``"auto"`` chose.

        Args:
            path: An audio or video file, a bag's folder, or an .mcap or .db3 file.
            per: A stretch for each ``"estimate"``, ``"turn"``, ``"mood"`` or ``"speaker"``, or
                for the whole ``"file"``.
            topic: A bag's audio topic, if it has several.
            audio_format: For a bag without audio_info: ``"mp3"``, or the sample format, the rate
                in hertz and the channel count, as in ``"S16LE:16000:1"``.
            mute: Whether to leave out a bag's audio while its robot_speaking is true.
            speakers: An RTTM, TextGrid or EAF file that says who spoke when, or a folder in which
                one has the recording's name. It may also be any value of the analyzer's own
                ``speakers``, which it replaces.
            segments: A table of your own turns, with their ``start`` and ``end`` in seconds.
            conditions: A spreadsheet with a row for each file or speaker. Its columns pass through.
            transcript: The words, for turns, moods and speakers: an SRT or VTT file, or a folder
                in which one has the recording's name.
            transcript_topic: A bag's topic with the words, or ``"off"``. A recogniser's is taken
                unasked, if the bag has only one.

        >>> turns = Analyzer().analyze_file("samples/conversation.flac", per="turn")
        >>> [round(turn.start) for turn in turns[1:]]
        [3, 6, 8]
        """
        _checked_per(per)
        request = Request.of([path], locals())
        options = self._runner.options
        (job,) = Plan(request, options, lambda _note: None, warnings.warn, searches=False).jobs
        return self._run(job, RecordingReader(options.metered_channel), None, f"{path}: ")

    def analyze_array(
        self, samples: ArrayLike, rate: float, *, per: Per = "estimate"
    ) -> list[Stretch]:
        """Analyse audio in memory. Without speech, the list is empty.

        Clipping gives a ``UserWarning``, as does no speech on the channel that ``"auto"`` chose.

        Args:
            samples: Of shape (frames,) or (frames, channels). Floats from -1 to 1, or int16,
                int32, int8 or uint8 over their whole range.
            rate: Frames a second, from 4,000 to 768,000.
            per: As for ``analyze_file``.

        >>> import soundfile
        >>> samples, rate = soundfile.read("samples/conversation.flac", dtype="int16")
        >>> (whole,) = Analyzer().analyze_array(samples, rate, per="file")
        >>> whole.power.derived
        True
        """
        options = self._runner.options
        job = AnalysisJob("", _checked_per(per), voices=options.speakers)
        reader = RecordingReader(options.metered_channel)
        return self._run(job, reader, reader.measure(ArrayReader(rate).blocks(samples)))

    def analyze_text(self, text: str) -> Dimension:
        """How pleasant these words are, as ``words_valence``. Without words, the value is NaN.

        A text of over 10,000 characters has no value either, and gives a ``UserWarning``.
        """
        if len(_checked_text(text)) > MAX_CHARACTERS:
            warnings.warn(TOO_LONG, stacklevel=2)
        return self._runner.text_model().valence(text)

    def stream(
        self, rate: float, *, per: Literal["estimate", "turn", "mood"] = "estimate"
    ) -> "Stream":
        """Start a stream of ``rate`` frames a second, with a state of its own.

        It gives a stretch ``per`` ``"estimate"``, ``"turn"`` or ``"mood"``.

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
        summarise = SUMMARIES[_checked_per(per, ("estimate", "turn", "mood"))]
        pipeline = self._runner.options.create_pipeline(self._runner.model)
        conversation = self._runner.new_conversation(warnings.warn)
        return Stream(ArrayReader(rate), pipeline, conversation, summarise)

    def _run(
        self, job: AnalysisJob, reader: RecordingReader, pieces: Pieces | None, prefix: str = ""
    ) -> list[Stretch]:
        results = self._runner.run(job, reader, pieces=pieces)
        stretches = [result for result in results if isinstance(result, Stretch)]
        option = "Analyzer(channel=...)"
        texts = reader.warnings(option)
        if reader.chosen_channels and not reader.has_speech:
            texts = [*texts, f"no speech on {reader.chosen_channels}. Choose another with {option}"]
        for text in texts:
            warnings.warn(prefix + text, stacklevel=3)
        return stretches


class Stream:
    """Audio that comes in chunks. ``Analyzer.stream`` makes one. Use it from one thread at a time.

    The results depend on neither the size of the chunks nor their pace. Times count the seconds
    of audio that have been fed.
    """

    def __init__(
        self,
        reader: ArrayReader,
        pipeline: Chain[Block, Result],
        conversation: Conversation,
        summarise: Summariser,
    ) -> None:
        self._reader, self._pipeline, self._summarise = reader, pipeline, summarise
        self._conversation, self._seconds = conversation, 0.0

    @property
    def moods(self) -> set[tuple[str, str]]:
        """The speaker and the name of each mood that is under way."""
        return self._conversation.interpreter.moods

    def feed(self, samples: ArrayLike) -> list[Stretch]:
        """Take the next chunk, in any form that ``analyze_array`` does, and return what is ready.

        A turn's end is ready once 0.6 s without speech have followed it.
        """
        ready: list[Stretch] = []
        for block in self._reader.blocks(samples):
            self._seconds += block.duration
            ready += self._interpret(self._pipeline.push(block))
        silence = self._conversation.interpreter.advance(to_ns(self._seconds) - LAG_NS)
        return [*ready, *self._summarise(self._conversation.pair(silence))]

    def set_speaker(self, speaker: str, since: float | None = None) -> list[Stretch]:
        """Say who has been talking since so many seconds into the stream, or from now on.

        With ``per="turn"``, it returns once more the finished turns whose speaker this changes.
        """
        since = self._seconds if since is None else since
        if not (isinstance(speaker, str) and math.isfinite(since)):
            raise AffectError("a speaker should be text, and since a number of seconds")
        said = Speaker(to_ns(since), speaker)
        if fault := id_fault(said, to_ns(self._seconds)):
            raise AffectError(f"refused the speaker: {fault}")
        self._pipeline.hear(said)
        return self._interpret([said])

    def add_words(self, text: str) -> list[Stretch]:
        """Take a recogniser's final words as they arrive. They go to a turn as on a robot.

        With ``per="turn"``, it returns a finished turn once more if the words are for that one.
        """
        return self._interpret([Transcript(to_ns(self._seconds), _checked_text(text))])

    def flush(self) -> list[Stretch]:
        """End the open turn, at the end of the audio or at a break in it. Feeding may go on."""
        return self._interpret(self._pipeline.flush())

    def reset(self) -> None:
        """Drop the open turn, the memory, people and words, and count turns and time from 0."""
        self._reader.reset()
        self._pipeline.reset()
        self._conversation.reset()
        self._seconds = 0.0

    def _interpret(self, results: Iterable[Result | Speaker | Transcript]) -> list[Stretch]:
        return list(self._summarise(self._conversation.follow(results)))


def _checked_text(text: object) -> str:
    if not isinstance(text, str):
        raise AffectError(f"the words should be text, not {type(text).__name__}")
    return text


def _checked_per(per: str, choices: Sequence[str] = get_args(Per)) -> str:
    if per not in choices:
        raise AffectError(unknown("per", str(per), choices))
    return per


def _name_or_path(given: FilePath | None) -> str | Path | None:
    """Only text can be a name."""
    return given if given is None or isinstance(given, str) else Path(given)
