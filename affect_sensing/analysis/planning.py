"""Turns a request into a job for each recording. Its faults show here, before any work.

What only an option needs is imported on use, as all of it would slow a short run.
"""

import os
import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from affect_sensing.analysis.conditions import Conditions
from affect_sensing.analysis.files_and_bags import BagOptions, holds_ids, recordings_under
from affect_sensing.analysis.jobs import AnalysisJob
from affect_sensing.analysis.own_columns import Values, values_of
from affect_sensing.analysis.pipelines import EACH, PipelineOptions
from affect_sensing.analysis.request import TIER_SUFFIXES, Request, UsageError
from affect_sensing.analysis.speakers import SUFFIXES as SPEAKER_SUFFIXES
from affect_sensing.analysis.stretches import PER_WITH_WORDS
from affect_sensing.analysis.targets import prepare_table, tier_targets
from affect_sensing.analysis.transcripts import SUBTITLE_SUFFIXES
from affect_sensing.conversation.voices.stage import OFF, speaker_choices
from affect_sensing.errors import AffectError, counted, some_of, unknown
from affect_sensing.support.packages import require_packages

if TYPE_CHECKING:
    from affect_sensing.analysis.marked_turns import Boundary
    from affect_sensing.analysis.plots.options import PlotJob
    from affect_sensing.analysis.speakers.marks import MarkedSpeakers

Tell = Callable[[str], None]


class Plan:
    """``note`` is told what was found, and ``warn`` what may be a mistake.

    Unless it ``searches`` folders, each path stands for one recording.
    """

    def __init__(
        self,
        request: Request,
        options: PipelineOptions,
        note: Tell,
        warn: Tell,
        *,
        searches: bool = True,
    ) -> None:
        self._request, self._note, self._warn = request, note, warn
        request.check()
        per = "speaker" if request.unit == "group" else request.unit
        voices, speaker_files = _who_speaks(request, options)
        is_told = bool(voices != OFF or speaker_files or options.channel == EACH)
        bags = self._bag_options(options, per, replays_ids=not is_told)
        names = [*request.paths]
        if searches:
            used = [*SUBTITLE_SUFFIXES] * bool(request.transcript)
            used += [*SPEAKER_SUFFIXES] * bool(speaker_files)
            names = [name for path in names for name in _recordings(path, used, note)]
        turns = self._turns(names)
        names = list(turns) or names
        self._paths = paths = [Path(name) for name in names]
        marks = self._marks(speaker_files)
        is_marked = any(turn.speaker for own in turns.values() for turn in own)
        is_told = is_told or is_marked or any(map(holds_ids, paths))
        conditions, values = self._conditions(is_told)
        self.has_speakers = is_told or any(each.only_speaker for each in conditions)
        self.values: Values = values | values_of(
            each.cells for own in turns.values() for each in own
        )
        """The user's own columns."""
        self.by = list(dict.fromkeys(_column(name, self.values) for name in request.by))
        self.comparison: PlotJob | None = None
        """The figure of the groups."""
        texts = self._transcripts(per)
        inputs = [*paths, *request.inputs, *{each.path for each in marks if each}]
        plots, targets = self._plots(inputs), self._outputs(inputs)
        tiers = request.form if request.form in TIER_SUFFIXES else ""
        self.jobs = [
            AnalysisJob(
                name,
                per,
                self.by,
                bags,
                voices,
                marks[index],
                turns.get(name, ()),
                texts[index],
                conditions[index],
                plots[index],
                tiers,
                targets[index],
            )
            for index, name in enumerate(names)
        ]

    def _bag_options(self, options: PipelineOptions, per: str, replays_ids: bool) -> BagOptions:
        request = self._request
        words_topic = request.transcript_topic
        if per not in PER_WITH_WORDS and (request.transcript or words_topic not in (None, OFF)):
            self._warn(f"--per {per} is of the voice alone. For the words, add --per turn")
        audio_format = None
        if request.audio_format is not None:
            from affect_sensing.audio.formats import parse_format

            audio_format = parse_format(request.audio_format)
        return BagOptions(
            topic=request.topic,
            audio_format=audio_format,
            mute=request.mute and options.mute_while_speaking,
            ids=replays_ids,
            transcript_topic=OFF
            if request.transcript or per not in PER_WITH_WORDS
            else words_topic,
            echo_tail=options.echo_tail,
        )

    def _turns(self, names: Sequence[str]) -> "dict[str, list[Boundary]]":
        if not (table := self._request.segments):
            return {}
        from affect_sensing.analysis.tables.segments import read_boundaries

        return read_boundaries(table, names)

    def _conditions(self, has_speakers: bool) -> tuple[list[Conditions], Values]:
        if not (table := self._request.conditions):
            return [Conditions()] * len(self._paths), {}
        from affect_sensing.analysis.tables.conditions import read_conditions

        return read_conditions(table, self._paths, has_speakers, self._warn)

    def _marks(self, place: Path | None) -> "Sequence[MarkedSpeakers | None]":
        if not place:
            return [None] * len(self._paths)
        from affect_sensing.analysis.speakers.folders import read_speakers

        return read_speakers(place, self._paths, self._note)

    def _transcripts(self, per: str) -> Sequence[Path | None]:
        if not (place := self._request.transcript) or per not in PER_WITH_WORDS:
            return [None] * len(self._paths)
        from affect_sensing.analysis.transcript_files import transcripts_of

        found = transcripts_of(place, self._paths)
        if without := [str(path) for path, own in zip(self._paths, found, strict=True) if not own]:
            self._warn(f"{place} has no transcript for {some_of(without, 5)}")
        return found

    def _plots(self, inputs: Sequence[Path]) -> "Sequence[PlotJob | None]":
        request, paths = self._request, self._paths
        if not request.plot:
            return [None] * len(paths)
        from affect_sensing.analysis.plots.planning import plan_plots

        plots = plan_plots(request, request.plot, paths, inputs)
        if not request.by:
            return plots
        (self.comparison,) = plots
        return [None] * len(paths)

    def _outputs(self, inputs: Sequence[Path]) -> Sequence[Path | None]:
        output, form, overwrite = self._request.output, self._request.form, self._request.overwrite
        if form in TIER_SUFFIXES:
            require_packages(f"--format {form}", "pympi")
            if output:
                suffix = TIER_SUFFIXES[form]
                return tier_targets(output, suffix, self._paths, inputs, overwrite=overwrite)
            if len(self._paths) > 1:
                raise UsageError(
                    f"Each recording gets its own {form} file: give --output a folder."
                )
        elif output:
            prepare_table(output, inputs, overwrite=overwrite)
        return [None] * len(self._paths)


def _who_speaks(request: Request, options: PipelineOptions) -> tuple[str, Path | None]:
    """The embedder, and the file or folder that marks the speakers."""
    is_each, given = options.channel == EACH, request.speakers
    if sum(map(bool, (given not in (None, "", OFF), request.segments, is_each))) > 1:
        raise UsageError(
            "--speakers, --segments and --channel each all say who spoke when, so give only one."
        )
    if not given:
        return OFF if request.segments or is_each else options.speakers, None
    if isinstance(given, str) and given in speaker_choices():
        return given, None
    if isinstance(given, str) and given.isidentifier() and not os.path.lexists(given):
        raise AffectError(
            f"no file, and {unknown('value of --speakers', given, speaker_choices())}"
        )
    return OFF, Path(given).expanduser()


def _column(name: str, values: Values) -> str:
    """The column that a user means by this name."""
    choices = {column.casefold(): column for column in ("file", "speaker", *values)}
    key = " ".join(name.split()).casefold()
    if column := choices.get(f"user_{key}") or choices.get(key):
        return column
    from affect_sensing.corpora.tables.columns import meaning

    if meaning(name) in ("file", "speaker"):  # Such as participant.
        return str(meaning(name))
    advice = ". Your own columns come from --conditions or --segments" * (not values)
    raise AffectError(f"--by: {unknown('column', name, choices.values())}{advice}")


def _recordings(name: str, used: Sequence[str], note: Tell) -> list[str]:
    """A folder's recordings. Anything else, and a folder without any, stands for itself.

    Files with the ``used`` suffixes are read for another option, and so are not called skipped.
    """
    if not os.path.isdir(name):  # noqa: PTH112
        return [name]
    found, skipped = recordings_under(Path(name))
    for suffix in used:
        del skipped[suffix]
    if found and found != [Path(name)]:
        note(f"Found {counted(len(found), 'recording')} in {name}")
    if skipped:
        kinds = [f"{n:,} {suffix or 'without a suffix'}" for suffix, n in skipped.most_common()]
        named = textwrap.shorten(", ".join(kinds), 160, placeholder=" ...")
        note(f"Skipped {counted(skipped.total(), 'other file')} in {name}: {named}")
    return [name] if found in ([], [Path(name)]) else [str(path) for path in found]
