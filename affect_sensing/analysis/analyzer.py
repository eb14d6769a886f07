"""The Python interface: the nodes' own stages, for a file, an array or a stream."""

import math
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Literal

from numpy.typing import ArrayLike

from affect_sensing.analysis.conversations import Conversation
from affect_sensing.analysis.files_and_bags import BagOptions, RecordingReader, parse_format
from affect_sensing.analysis.pipelines import EACH, PipelineOptions
from affect_sensing.analysis.speakers.formats import read_speaker_file
from affect_sensing.analysis.speakers.marks import speakers_of
from affect_sensing.analysis.stretches import PER_WITH_WORDS, SUMMARIES, Per, Stretch, Summariser
from affect_sensing.analysis.transcript_files import transcripts_of
from affect_sensing.analysis.transcripts import Subtitles, with_words
from affect_sensing.audio.arrays import ArrayReader
from affect_sensing.audio.source import Block
from affect_sensing.conversation.interpreter import LAG_NS
from affect_sensing.conversation.people import ConversationSettings
from affect_sensing.conversation.voices.stage import OFF, speaker_choices
from affect_sensing.conversation.words.model import MAX_CHARACTERS, load_text_model
from affect_sensing.conversation.words.turn_words import TOO_LONG
from affect_sensing.errors import AffectError, unknown
from affect_sensing.live.speaker_gate import id_fault
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Chain
from affect_sensing.settings import parse
from affect_sensing.stream import Dimension, Marker, Result, Speaker, Transcript, to_ns


class Analyzer:
    """Loads a model once, and then estimates how speech sounds. Threads may share one.

    Args:
        model: A shipped model's name, or a model's folder.
        step: Seconds between the estimates of a turn, from 0.25 up to the default, which is
            the model's own: 1 for the shipped ones.
        channel: A channel's number from 0, ``"mix"``, or ``"auto"``, which follows the side
            of stereo that has the voice, and takes the centre of a film's 5.1 and otherwise
            channel 0 of more. With ``"each"``, each channel is a speaker.
        detector: The name of a voice detector plugin.
        memory: Whether the estimator remembers earlier turns (``"conversation"``) or not.
        speakers: ``"auto"`` or an embedder plugin's name, to tell people apart by their voices.
        moods: Parameters of ``affect_interpreter``, such as ``{"upset_seconds": 2}``.
        text_model: What rates words: a plugin's name, or a text model's folder. It is loaded
            with the first words.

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
        speakers: str = "off",
        moods: Mapping[str, float] | None = None,
        text_model: str | os.PathLike[str] = "default",
    ) -> None:
        given: dict[str, object]
        given = {"step": step, "channel": str(channel), "detector": detector, "memory": memory}
        model = model if isinstance(model, str) else Path(model)
        self._settings = parse(ConversationSettings, moods or {}, "moods")
        given |= {"speakers": speakers, "forget_after": self._settings.forget_after}
        given |= {"text_model": text_model if isinstance(text_model, str) else Path(text_model)}
        self._options = parse(PipelineOptions, {"model": model, **given}, "options")
        self._model = load_model(self._options.model)
        self._text_model = cache(partial(load_text_model, self._options.text_model))
        self._idle = {self._options: [self._options.create_pipeline(self._model)]}

    def analyze_file(
        self,
        path: str | os.PathLike[str],
        *,
        per: Per = "estimate",
        topic: str | None = None,
        audio_format: str | None = None,
        mute: bool = True,
        speakers: str | os.PathLike[str] | None = None,
        transcript: str | os.PathLike[str] | None = None,
        transcript_topic: str | None = None,
    ) -> list[Stretch]:
        """Analyse an audio file or a rosbag2 recording. Without speech, the list is empty.

        Damage, clipping, a doubtful format and tracks that are left out give a ``UserWarning``.
        So does finding no speech on the channel that ``"auto"`` chose.

        Args:
            path: An audio or video file, a bag's folder, or an .mcap or .db3 file.
            per: A stretch for each ``"estimate"``, each ``"turn"``, each ``"mood"``, or the
                whole ``"file"``.
            topic: A bag's audio topic, if it has several.
            audio_format: For a bag without audio_info: ``"mp3"``, or the sample format, the rate
                in hertz and the channel count, as in ``"S16LE:16000:1"``.
            mute: Whether to leave out a bag's audio while its robot_speaking is true.
            speakers: An RTTM, TextGrid or EAF file that says who spoke when. It may also be any
                value of the analyzer's own ``speakers``, which it replaces for this file.
            transcript: The words, for turns and moods: an SRT or VTT file, or a folder in which
                one has the recording's name.
            transcript_topic: A bag's topic with the words, or ``"off"``. A recogniser's is taken
                unasked, if the bag has only one.

        >>> turns = Analyzer().analyze_file("samples/conversation.flac", per="turn")
        >>> [round(turn.start) for turn in turns[1:]]
        [3, 6, 8]
        """
        stages, is_each = self._options, self._options.channel == EACH
        if speakers:
            is_name = speakers in speaker_choices()
            stages = stages.model_copy(update={"speakers": speakers if is_name else OFF})
            speakers = None if is_name else speakers
        if speakers and is_each:
            raise AffectError('speakers and channel="each" both say who is talking. Give one')
        replays_ids = not (speakers or is_each) and stages.speakers == OFF
        if transcript and transcript_topic not in (None, OFF):
            raise AffectError("transcript and transcript_topic both give the words. Give one")
        if transcript or per not in PER_WITH_WORDS:
            transcript_topic = OFF
        options = BagOptions(topic, parse_format(audio_format), mute, replays_ids, transcript_topic)
        reader, file = RecordingReader(self._options.metered_channel), Path(path).expanduser()
        pieces = reader.read(file, options)
        if speakers:
            (marked,) = speakers_of(read_speaker_file(Path(speakers).expanduser()), [file])
            pieces = marked.among(pieces, reader.warn)
        (found,) = transcripts_of(Path(transcript).expanduser(), [file]) if transcript else [None]
        subtitles = Subtitles.read(found) if found and per in PER_WITH_WORDS else None
        return self._analyze(stages, reader, pieces, per, f"{path}: ", subtitles)

    def analyze_array(
        self, samples: ArrayLike, rate: float, *, per: Per = "estimate"
    ) -> list[Stretch]:
        """Analyse audio in memory. Without speech, the list is empty.

        Clipping gives a ``UserWarning``, as does no speech on the channel that ``"auto"`` chose.

        Args:
            samples: Mono, or frames by channels. Floats from -1 to 1, or int16, int32, int8 or
                uint8 over their whole range.
            rate: Frames a second, from 4,000 to 768,000.
            per: A stretch for each ``"estimate"``, each ``"turn"``, each ``"mood"``, or the
                whole ``"file"``.

        >>> import soundfile
        >>> samples, rate = soundfile.read("samples/conversation.flac", dtype="int16")
        >>> (whole,) = Analyzer().analyze_array(samples, rate, per="file")
        >>> whole.power.derived
        True
        """
        reader = RecordingReader(self._options.metered_channel)
        blocks = reader.measure(ArrayReader(rate).blocks(samples))
        return self._analyze(self._options, reader, blocks, per)

    def analyze_text(self, text: str) -> Dimension:
        """How pleasant these words are, as ``words_valence``. Without words, the value is NaN.

        A text of over 10,000 characters has no value either, and gives a ``UserWarning``.
        """
        if len(_checked_text(text)) > MAX_CHARACTERS:
            warnings.warn(TOO_LONG, stacklevel=2)
        return self._text_model().valence(text)

    def stream(
        self, rate: float, *, per: Literal["estimate", "turn", "mood"] = "estimate"
    ) -> "Stream":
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
        summarise = _summariser(per, ("estimate", "turn", "mood"))
        pipeline = self._options.create_pipeline(self._model)
        conversation = Conversation(
            self._model.card, self._settings, warnings.warn, self._text_model
        )
        return Stream(ArrayReader(rate), pipeline, conversation, summarise)

    def _analyze(
        self,
        options: PipelineOptions,
        reader: RecordingReader,
        pieces: Iterable[Block | Marker | Speaker],
        per: Per,
        prefix: str = "",
        subtitles: Subtitles | None = None,
    ) -> list[Stretch]:
        summarise = _summariser(per)
        conversation = Conversation(self._model.card, self._settings, reader.warn, self._text_model)
        idle = self._idle.setdefault(options, [])
        try:
            pipeline = idle.pop()
        except IndexError:  # Another thread has it.
            pipeline = options.create_pipeline(self._model)
        try:
            results = with_words(pipeline.run(pieces), subtitles or reader.arrivals, reader.warn)
            stretches = list(summarise(conversation.run(results)))
        finally:
            idle.append(pipeline)
        _warn(reader, conversation.has_speech, prefix)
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


def _warn(reader: RecordingReader, has_speech: bool, prefix: str) -> None:
    option = "Analyzer(channel=...)"
    texts = reader.warnings(option)
    if reader.chosen_channels and not has_speech:
        texts = [*texts, f"no speech on {reader.chosen_channels}. Choose another with {option}"]
    for text in texts:
        warnings.warn(prefix + text, stacklevel=4)


def _summariser(per: str, choices: Sequence[str] = tuple(SUMMARIES)) -> Summariser:
    if per not in choices:
        raise AffectError(unknown("per", str(per), choices))
    return SUMMARIES[per]
