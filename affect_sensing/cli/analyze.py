"""``affect-sensing analyze``."""

import sys
from collections.abc import Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import Any

import click

from affect_sensing.analysis.batch import Notice
from affect_sensing.analysis.columns import COLUMNS
from affect_sensing.analysis.files_and_bags import is_bag
from affect_sensing.analysis.jobs import Runner
from affect_sensing.analysis.pipelines import gather_options
from affect_sensing.analysis.request import SUFFIXES, Request, UsageError, as_path
from affect_sensing.analysis.results import Results
from affect_sensing.cli.analyze_table import show_results
from affect_sensing.cli.options import jobs_option, scales_by_name
from affect_sensing.cli.output import use_utf8
from affect_sensing.support.console import say, watching
from affect_sensing.support.files import temporary_files_together

STAGE_OPTIONS = ("model", "text_model", "step", "channel", "detector", "memory")
PATH = click.Path(path_type=Path, readable=False)


@click.command("analyze")
@click.argument("paths", nargs=-1, metavar="[FILE|BAG|FOLDER]...")
@click.option(
    "--per",
    type=click.Choice(list(COLUMNS)),
    help="What each row stands for. A speaker gets a row for each recording.  "
    "[default: estimate, or group with --by, or turn for textgrid and eaf]",
)
@click.option(
    "--by",
    multiple=True,
    metavar="COLUMN",
    help="Group speakers by one of your own columns, or by speaker or file. With --per speaker, "
    "split each speaker's row by it. It can be repeated.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["table", *SUFFIXES]),
    help="How to write the results. textgrid is for Praat and eaf for ELAN.  "
    "[default: as the suffix of --output says, or else table]",
)
@click.option(
    "--output",
    type=PATH,
    metavar="FILE|FOLDER",
    help="Save the results in this file. For textgrid and eaf, a folder gets a file for each "
    "recording.",
)
@click.option(
    "--overwrite",
    is_flag=True,
    help="Replace an earlier table, or other earlier output that was edited.",
)
@click.option(
    "--speakers",
    metavar="auto|FILE|FOLDER",
    help="Who spoke when: by voice, with auto or a plugin's name, or from an RTTM, TextGrid or EAF "
    "file, or a folder of them that are named as the recordings.",
)
@click.option(
    "--channel",
    help="The channel to analyse: auto, mix or a number from 0. With each, every channel is a "
    "speaker.  [default: auto]",
)
@click.option(
    "--segments",
    type=PATH,
    metavar="TABLE",
    help="Your own turns in place of the detector's: a table with file, start and end, and perhaps "
    "speaker and text. Its other columns are added to the rows.",
)
@click.option(
    "--conditions",
    type=PATH,
    metavar="TABLE",
    help="A table with a row for each file, each speaker, or each speaker of each file. "
    "Its other columns are added to the rows.",
)
@click.option(
    "--transcript",
    type=PATH,
    metavar="FILE|FOLDER",
    help="The words: an SRT or VTT file, or a folder of them that are named as the recordings.",
)
@click.option(
    "--plot",
    type=PATH,
    is_flag=False,
    flag_value=".",
    metavar="[PICTURE|FOLDER]",
    help="Also draw each recording, or with --by the groups, as .png, .svg or .pdf. "
    "Without a name, it uses the current folder.",
)
@click.option(
    "--plot-dimensions",
    metavar="NAME,...",
    help="The panels to draw, in order: any dimensions, audio and speakers.  [default: all]",
)
@click.option(
    "--plot-range",
    metavar="START..END",
    help="The part of a recording to draw, in seconds or as in 1:30..2:00.",
)
@click.option(
    "--plot-size",
    metavar="WIDTH[xHEIGHT]UNIT",
    help="The figure's size in a paper, such as 8.5cm or 7x4in. It then has no title.",
)
@click.option("--plot-fit", is_flag=True, help="Fit each axis to its data, and not to -1 to 1.")
@click.option(
    "--ratings",
    type=PATH,
    metavar="TABLE",
    help="A ratings table, whose means are drawn over the estimates.",
)
@click.option(
    "--scale",
    "scales",
    multiple=True,
    metavar="[DIMENSION=]LOW..HIGH",
    help="The scale of those ratings, such as 1..5.  [default: -1..1]",
)
@click.option(
    "--params-file",
    type=PATH,
    metavar="FILE",
    help="A parameter file of the nodes, to try its settings on recordings. Options override it.",
)
@click.option(
    "--model",
    metavar="NAME_OR_PATH",
    help="A shipped model's name, or a model's folder.  [default: default]",
)
@click.option(
    "--text-model",
    metavar="NAME_OR_PATH",
    help="What rates the words: a plugin's name, or a text model's folder.  [default: default]",
)
@click.option("--step", type=float, help="Seconds between estimates, 0.25 to 1.  [default: 1]")
@click.option("--detector", help="The plugin that finds speech.  [default: silero]")
@click.option(
    "--memory",
    help="With conversation, the estimator remembers earlier turns. With turn, each starts "
    "afresh.  [default: conversation]",
)
@click.option("--topic", help="A bag's audio topic, if it has several.")
@click.option(
    "--transcript-topic",
    metavar="TOPIC|off",
    help="A bag's topic with the words.  [default: a recogniser's, if there is one]",
)
@click.option(
    "--audio-format",
    metavar="FORMAT:RATE:CHANNELS",
    help="The format of a bag without audio_info: mp3, or such as S16LE:16000:1.",
)
@click.option("--no-mute", is_flag=True, help="Keep a bag's audio while robot_speaking is true.")
@jobs_option
def command(
    params_file: Path | None, scales: Sequence[str], no_mute: bool, jobs: int | None, **given: Any
) -> None:
    """Estimate how the speech sounds in audio and video files, ROS 2 bags and folders of them."""
    stages = {name: given.pop(name) for name in STAGE_OPTIONS}
    if given["segments"] and stages["detector"]:
        raise click.UsageError("--segments takes the detector's place, so give only one of them.")
    request = Request.of(
        given["paths"], given | {"mute": not no_mute, "scale": scales_by_name(scales)}
    )
    try:
        request.check()
        options = gather_options(stages, as_path(params_file), _warn)
        results = Results(request, Runner(options), jobs, _tell)
    except UsageError as fault:
        raise click.UsageError(str(fault)) from None
    count = len(results.batch.jobs)
    description = "Analysing" if count == 1 else f"Analysing {count:,} recordings"
    has_bags = any(is_bag(Path(job.name)) for job in results.batch.jobs)
    with (
        temporary_files_together() if has_bags else nullcontext(),  # They may be unpacked.
        watching(description, results.batch.share_done),
        closing(results.stretches()) as stretches,
    ):
        if request.form == "table":
            show_results(results, stretches, request.unit)
        else:
            use_utf8()
            results.write(results.rows(stretches))
    sys.stdout.flush()  # Here, click handles a closed pipe.
    for written in results.written():
        say(f"Wrote {written}")
    sys.exit(1 if results.failed else 0)


def _warn(text: str) -> None:
    _tell(Notice(text, "warning"))


def _tell(notice: Notice) -> None:
    sys.stdout.flush()
    say(str(notice))
