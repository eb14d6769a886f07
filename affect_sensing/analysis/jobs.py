"""One recording's analysis: what is to be done, and the stages that do it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from affect_sensing.analysis.conditions import Conditions
from affect_sensing.analysis.conversations import Conversation, Interpreted
from affect_sensing.analysis.files_and_bags import BagOptions, RecordingReader, is_bag
from affect_sensing.analysis.origin import Origin
from affect_sensing.analysis.own_columns import merged, shared
from affect_sensing.analysis.pipelines import EACH, PipelineOptions
from affect_sensing.analysis.stretches import PER_WITH_WORDS, SUMMARIES, Stretch
from affect_sensing.analysis.totals import per_speaker
from affect_sensing.analysis.transcripts import with_marked_words, with_words
from affect_sensing.audio.files import duration_of, read_blocks
from affect_sensing.audio.source import Block
from affect_sensing.conversation.voices.stage import OFF
from affect_sensing.conversation.words.model import load_text_model
from affect_sensing.model.folder import load_model
from affect_sensing.stream import Marker, Speaker

# What only an option needs is imported on use, as all of it would slow a short run.
if TYPE_CHECKING:
    from affect_sensing.analysis.marked_turns import Boundary
    from affect_sensing.analysis.plots.options import PlotJob
    from affect_sensing.analysis.plots.outline import Outline
    from affect_sensing.analysis.speakers.marks import MarkedSpeakers

Progress = Callable[[float], None]
Pieces = Iterable[Block | Marker | Speaker]


@dataclass(frozen=True)
class AnalysisJob:
    """One recording, by its name as the user gave it, and what to do with it."""

    name: str
    per: str = "estimate"
    by: Sequence[str] = ()
    """The columns by which a speaker's total is split."""
    bags: BagOptions = field(default_factory=BagOptions)
    voices: str = OFF
    """The embedder that tells people apart, if any."""
    speakers: "MarkedSpeakers | None" = None
    turns: "Sequence[Boundary]" = ()
    """The user's own turns, in place of the detector's."""
    transcript: Path | None = None
    """An SRT or VTT file, in place of any words that the turns or the bag have."""
    conditions: Conditions = field(default_factory=Conditions)
    plot: "PlotJob | None" = None
    tiers: str = ""
    """``textgrid`` or ``eaf``, if such a file is wanted."""
    tiers_target: Path | None = None

    @property
    def has_text(self) -> bool:
        return self.per in PER_WITH_WORDS and any(turn.text for turn in self.turns)


@dataclass(frozen=True)
class Tiers:
    """The text of a recording's TextGrid or EAF file."""

    text: str


class Runner:
    """Loads a model once, and keeps stages ready for the next job. Threads may share one."""

    def __init__(self, options: PipelineOptions) -> None:
        self.options, self.model = options, load_model(options.model)
        self.origin = Origin.of(self.model)
        self.text_model = cache(
            partial(load_text_model, options.text_model, options.text_model_options)
        )
        self._idle: dict[str | None, list[Any]] = defaultdict(list)

    def prepare(self, job: AnalysisJob) -> None:
        """Load what the job needs, so that a bad option is one fault and not one of each file."""
        with self._stages(job):
            if job.transcript or job.has_text:
                self.text_model()

    def new_conversation(self, warn: Callable[[str], None]) -> Conversation:
        return Conversation(self.model.card, self.options, warn, self.text_model)

    def run(
        self,
        job: AnalysisJob,
        reader: RecordingReader,
        on_progress: Progress = lambda _share: None,
        pieces: Pieces | None = None,
    ) -> Iterator[Stretch | Tiers]:
        """The job's results. With ``pieces``, those are its audio in place of a file's."""
        outline, kept = None, []
        if job.plot:
            from affect_sensing.analysis.plots.outline import Outline

            outline = Outline(self.options.metered_channel, job.plot.options)
        with self._stages(job) as stages:
            found = self._interpret(job, stages, reader, on_progress, pieces, outline)
            for stretch in _summarise(job, found, reader.warn):
                kept += [stretch] * bool(job.tiers)
                yield stretch
        if job.tiers:
            yield Tiers(self._tiers(job, kept, reader.seconds))
        if job.plot and outline:
            from affect_sensing.analysis.plots.drawing import save_plot

            title = Path(job.name).absolute().name
            save_plot(outline, title, job.plot.target, str(self.origin), job.plot.ratings)

    @contextmanager
    def _stages(self, job: AnalysisJob) -> Iterator[Any]:
        idle = self._idle[None if job.turns else job.voices]
        try:
            stages = idle.pop()
        except IndexError:  # It is the first job of its kind, or another thread has them.
            stages = self._create_stages(job)
        try:
            yield stages
        finally:
            idle.append(stages)

    def _create_stages(self, job: AnalysisJob) -> Any:
        options = self.options.model_copy(update={"speakers": job.voices})
        if not job.turns:
            return options.create_pipeline(self.model)
        from affect_sensing.analysis.marked_turns import MarkedPipeline

        return MarkedPipeline(self.model, options)

    def _interpret(
        self,
        job: AnalysisJob,
        stages: Any,
        reader: RecordingReader,
        on_progress: Progress,
        pieces: Pieces | None,
        outline: "Outline | None",
    ) -> Iterator[Interpreted]:
        path, subtitles = Path(job.name), None
        if job.transcript:
            from affect_sensing.analysis.subtitles import Subtitles

            subtitles = Subtitles.read(job.transcript, reader.warn)
        if job.turns:
            results = stages.run(partial(reader.read_excerpt, path), job.turns, on_progress)
            if outline:
                for block in read_blocks(path, warn=reader.warn):
                    outline.add_audio(block)
        else:
            pieces = reader.read(path, job.bags, on_progress) if pieces is None else pieces
            pieces = job.speakers.among(pieces, reader.warn) if job.speakers else pieces
            results = stages.run(map(outline.add_audio, pieces) if outline else pieces)
        conversation = self.new_conversation(reader.warn)
        found = conversation.run(
            with_marked_words(results, [turn.text for turn in job.turns])
            if job.has_text and not subtitles
            else with_words(results, subtitles or reader.arrivals, reader.warn)
        )
        yield from map(outline.add_result, found) if outline else found
        reader.has_speech = conversation.has_speech
        if self.options.channel == EACH:
            if doubt := stages.doubt:
                reader.warn(doubt)
            if remark := stages.remark:
                reader.notes.append(remark)

    def _tiers(self, job: AnalysisJob, stretches: Sequence[Stretch], seconds: float) -> str:
        from affect_sensing.analysis.speakers import tiers

        path = Path(job.name)
        if job.tiers == "textgrid":
            duration = duration_of(path) if job.turns else seconds
            return tiers.to_textgrid(stretches, duration, self.origin)
        media = path if path.is_file() and not is_bag(path) else None
        folder = job.tiers_target.parent if job.tiers_target else Path()
        return tiers.to_eaf(stretches, media, folder, self.origin)


def _summarise(
    job: AnalysisJob, found: Iterable[Interpreted], warn: Callable[[str], None]
) -> Iterator[Stretch]:
    stretches = SUMMARIES["turn" if job.per == "speaker" else job.per](found)
    described = (_with_own_columns(job, stretch, warn) for stretch in stretches)
    return per_speaker(described, job.by) if job.per == "speaker" else described


def _with_own_columns(job: AnalysisJob, stretch: Stretch, warn: Callable[[str], None]) -> Stretch:
    """The stretch with the user's cells that hold for all of it."""
    is_whole = job.per == "file"
    if not is_whole and job.conditions.lacks(stretch.speaker):
        warn(f"the conditions have no row for the speaker {stretch.speaker!r:.60}")
    if is_whole or not job.turns:
        turns = job.turns
    elif stretch.turn_id is not None:
        turns = [job.turns[stretch.turn_id]]
    else:
        during = (
            each for each in job.turns if each.start < stretch.end and each.end >= stretch.start
        )
        turns = [turn for turn in during if turn.speaker == stretch.speaker]
    general = job.conditions.of(None if is_whole else stretch.speaker)
    cells = merged(general, shared(turn.cells for turn in turns))
    speaker = stretch.speaker or job.conditions.only_speaker * (not is_whole)
    return replace(stretch, speaker=speaker, columns=cells) if cells or speaker else stretch
