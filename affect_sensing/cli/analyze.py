"""``affect-sensing analyze``."""

import math
import os
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import click

from affect_sensing.analysis.batch import AnalysisJob, BatchAnalysis, JobResult, Notice
from affect_sensing.analysis.files_and_bags import (
    BagOptions,
    holds_ids,
    is_bag,
    parse_format,
    recordings_under,
)
from affect_sensing.analysis.marked_turns import read_boundaries
from affect_sensing.analysis.pipelines import EACH, PipelineOptions
from affect_sensing.analysis.plots.targets import plot_targets
from affect_sensing.analysis.speakers.formats import read_speaker_file
from affect_sensing.analysis.speakers.marks import MarkedSpeakers, speakers_of
from affect_sensing.analysis.stretches import (
    DIMENSION_COLUMNS,
    PER_WITH_WORDS,
    SUMMARY_COLUMNS,
    Stretch,
)
from affect_sensing.analysis.transcript_files import transcripts_of
from affect_sensing.cli.options import format_option, jobs_option, model_option
from affect_sensing.cli.output import write_rows
from affect_sensing.conversation.voices.stage import OFF, speaker_choices
from affect_sensing.errors import AffectError, counted, some_of, unknown
from affect_sensing.settings import parse
from affect_sensing.support import display
from affect_sensing.support.console import say, watching
from affect_sensing.support.escaping import printable
from affect_sensing.support.packages import require_packages

PLACE_COLUMNS = {
    "estimate": ("turn_id", "segment_index", "start", "end", "end_of_turn"),
    "turn": ("turn_id", "start", "end"),
    "mood": ("mood", "start", "end", "strength"),
    "file": ("start", "end"),
}


@click.command("analyze")
@click.argument("files", nargs=-1, metavar="[FILE|BAG|FOLDER]...")
@model_option
@format_option
@click.option(
    "--per", type=click.Choice(list(PLACE_COLUMNS)), default="estimate", show_default=True
)
@click.option(
    "--plot",
    type=click.Path(path_type=Path, readable=False),
    is_flag=False,
    flag_value=".",
    metavar="[PICTURE|FOLDER]",
    help="Also draw each recording, as .png, .svg or .pdf.  [alone: the current folder]",
)
@click.option("--step", type=float, help="Seconds between estimates, 0.25 to 1.  [default: 1]")
@click.option(
    "--channel",
    default="auto",
    show_default=True,
    help="auto, mix, a number from 0, or each: every channel is a speaker.",
)
@click.option(
    "--speakers",
    metavar="auto|FILE",
    help="Who spoke when: by voice, with auto or a plugin's name, or from RTTM, TextGrid or EAF.",
)
@click.option("--detector", help="A detector plugin's name.  [default: silero]")
@click.option(
    "--segments",
    type=click.Path(path_type=Path),
    metavar="TABLE",
    help="Your own turns in place of the detector's: a table with file, start and end.",
)
@click.option(
    "--transcript",
    type=click.Path(path_type=Path),
    metavar="FILE|FOLDER",
    help="The words: an SRT or VTT file, or a folder of them that are named as the recordings.",
)
@click.option(
    "--transcript-topic",
    metavar="TOPIC|off",
    help="A bag's topic with the words.  [default: a recogniser's, if there is one]",
)
@click.option(
    "--text-model",
    metavar="NAME_OR_PATH",
    help="What rates the words: a plugin's name, or a text model's folder.  [default: default]",
)
@click.option("--memory", default="conversation", show_default=True, help="conversation or turn.")
@click.option("--topic", help="A bag's audio topic, if it has several.")
@click.option(
    "--audio-format",
    metavar="FORMAT:RATE:CHANNELS",
    help="For a bag without audio_info: mp3, or such as S16LE:16000:1.",
)
@click.option("--no-mute", is_flag=True, help="Ignore a bag's robot_speaking.")
@jobs_option
def command(
    files: Sequence[str],
    output_format: str,
    per: str,
    plot: Path | None,
    speakers: str | None,
    segments: Path | None,
    transcript: Path | None,
    transcript_topic: str | None,
    topic: str | None,
    audio_format: str | None,
    no_mute: bool,
    jobs: int | None,
    **pipeline_options: object,
) -> None:
    """Estimate how the speech sounds in audio and video files, ROS 2 bags and folders of them."""
    if not files and not segments:
        hint = " They go before --plot, which takes the next word as its place." if plot else ""
        raise click.UsageError(f"Give audio files, bags or folders, or --segments.{hint}")
    given = {name: value for name, value in pipeline_options.items() if value is not None}
    if segments and "detector" in given:
        raise click.UsageError("--segments takes the detector's place, so give only one of them.")
    is_each = given["channel"] == EACH
    speakers = None if speakers == OFF else speakers
    if sum(map(bool, (speakers, segments, is_each))) > 1:
        raise click.UsageError(
            "--speakers, --segments and --channel each all say who spoke when, so give only one."
        )
    transcript_topic = _transcript_topic(transcript_topic, transcript, per)
    if plot and is_bag(plot):
        raise click.UsageError("--plot takes the next word as its place, and that is a bag.")
    if plot:
        require_packages("--plot", "matplotlib")
    by_voice = speakers and speakers in speaker_choices()
    given |= {"speakers": speakers} if by_voice else {}
    options = parse(PipelineOptions, given, "options")
    replays_ids = not (speakers or is_each)
    bags = BagOptions(topic, parse_format(audio_format), not no_mute, replays_ids, transcript_topic)
    names = [name for file in files for name in _recordings(file)]
    turns = read_boundaries(segments, names) if segments else {}
    names = list(turns) or names
    targets = plot_targets(plot, [Path(name) for name in names]) if plot else [None] * len(names)
    marks = _speakers(None if by_voice else speakers, names)
    texts = _transcripts(transcript if per in PER_WITH_WORDS else None, names)
    work = [
        AnalysisJob(name, options, per, bags, turns.get(name, ()), target, marked, text)
        for name, target, marked, text in zip(names, targets, marks, texts, strict=True)
    ]
    batch = BatchAnalysis(work, jobs)
    places = PLACE_COLUMNS[per]
    if per != "file" and (is_each or by_voice or any(map(_names_speakers, work))):
        places = ("speaker", *places)
    failed: list[str] = []
    description = "Analysing" if len(work) == 1 else f"Analysing {len(work):,} recordings"
    with watching(description, batch.share_done), closing(batch.results()) as results:
        stretches = _reporting(results, failed)
        if output_format == "table":
            _show(stretches, "no mood" if per == "mood" else "no speech")
        else:
            rows = (
                {"file": file, **(stretch.as_row() if stretch else {})}
                for file, stretch in stretches
                if stretch or per == "file"
            )
            summary = SUMMARY_COLUMNS if per == "turn" else ()
            write_rows(output_format, ["file", *places, *DIMENSION_COLUMNS, *summary], rows)
    sys.stdout.flush()  # Here, click handles a closed pipe.
    if plot and (drawn := {job.plot for job in work if job.name not in failed}):
        where = str(*drawn) if len(drawn) == 1 else f"{len(drawn):,} plots in {plot}"
        say(f"Wrote {where}")
    sys.exit(1 if failed else 0)


def _speakers(path: str | None, names: Sequence[str]) -> Sequence[MarkedSpeakers | None]:
    if not path:
        return [None] * len(names)
    if path.isidentifier() and not os.path.lexists(path):
        raise AffectError(f"no file, and {unknown('value of --speakers', path, speaker_choices())}")
    file = read_speaker_file(Path(path).expanduser())
    if file.note:
        say(f"{path}: {file.note}")
    return speakers_of(file, [Path(name) for name in names])


def _transcript_topic(topic: str | None, transcript: Path | None, per: str) -> str | None:
    is_named = topic not in (None, OFF)
    if transcript and is_named:
        raise click.UsageError("--transcript and --transcript-topic both give words, so give one.")
    if per not in PER_WITH_WORDS and (transcript or is_named):
        say(f"--per {per} is of the voice alone. For the words, add --per turn")
    return OFF if transcript or per not in PER_WITH_WORDS else topic


def _transcripts(place: Path | None, names: Sequence[str]) -> Sequence[Path | None]:
    if not place:
        return [None] * len(names)
    found = transcripts_of(place.expanduser(), [Path(name) for name in names])
    if without := [name for name, path in zip(names, found, strict=True) if not path]:
        say(f"warning: {place} has no transcript for {some_of(without, 5)}")
    return found


def _names_speakers(job: AnalysisJob) -> bool:
    return bool(
        job.speakers or any(turn.speaker for turn in job.turns) or holds_ids(Path(job.name))
    )


def _recordings(name: str) -> list[str]:
    """A folder's recordings. Anything else, and a folder without any, stands for itself."""
    if not os.path.isdir(name):  # noqa: PTH112
        return [name]
    found, skipped = recordings_under(Path(name))
    if found and found != [Path(name)]:
        say(f"Found {counted(len(found), 'recording')} in {name}")
    if skipped:
        kinds = [f"{n:,} {suffix or 'without a suffix'}" for suffix, n in skipped.most_common()]
        named = textwrap.shorten(", ".join(kinds), 160, placeholder=" ...")
        say(f"Skipped {counted(skipped.total(), 'other file')} in {name}: {named}")
    return [name] if found in ([], [Path(name)]) else [str(path) for path in found]


def _reporting(
    results: Iterable[tuple[str, JobResult]], failed: list[str]
) -> Iterator[tuple[str, Stretch | None]]:
    """Say each notice, add its file to ``failed`` if it is an error, and pass the rest on."""
    for file, result in results:
        if isinstance(result, Notice):
            sys.stdout.flush()
            say(result.text)
            failed += [file] * result.is_error
        else:
            yield file, result


def _show(stretches: Iterable[tuple[str, Stretch | None]], nothing: str) -> None:
    shown, speaker = None, ""
    for file, stretch in stretches:
        if stretch is None:
            print(f"{printable(file)}: {nothing}")
            continue
        if shown is None:
            print(display.LEGEND)
        if file != shown:
            print(f"\n{printable(file)}\n{display.heading(stretch.reading)}")
            shown, speaker = file, ""
        if stretch.speaker != speaker:
            speaker = stretch.speaker
            print(f"{printable(speaker) or 'Somebody unknown'}:")
        turn = (
            str(stretch.turn_id) if stretch.turn_id is not None else "" if stretch.mood else "all"
        )
        print(display.line(turn, stretch.start, stretch.end, stretch.reading))
        words = f"Sounds {stretch.mood}." if stretch.mood else stretch.description
        if words:
            print(textwrap.indent(textwrap.fill(words, 76), "    "))
        said, overall = stretch.words_valence, stretch.overall_valence
        if said and overall and not math.isnan(said.value):
            print(f"    {display.words_line(said, overall)}")
        sys.stdout.flush()
