"""``affect-sensing doctor``."""

import sys
from collections import Counter

import click
from rich.console import Console
from rich.text import Text

from affect_sensing.audio.source import ChannelSettings
from affect_sensing.cli.doctor.examination import examine
from affect_sensing.cli.doctor.finding import FAIL, NOTE, OK, Finding, Request
from affect_sensing.cli.options import channel_option, model_option
from affect_sensing.settings import parse
from affect_sensing.support.escaping import printable

STYLES = {OK: "green", NOTE: "yellow", FAIL: "bold red"}
MARGIN = len("note  microphones  ")


@click.command("doctor")
@click.option("--device", default="", help="Part of a microphone's name.  [default: the system's]")
@channel_option
@click.option(
    "--seconds",
    type=click.IntRange(2, 60),
    default=5,
    show_default=True,
    help="How long to listen.",
)
@model_option
def command(device: str, channel: str, seconds: int, model: str) -> None:
    """Check the microphone, ROS, the models and the speed. Exits with 1 if a check fails."""
    channel = parse(ChannelSettings, {"channel": channel}, "--channel").channel
    console, verdicts = Console(), Counter[str]()
    request = Request(device, channel, seconds, model)
    for finding in examine(request, lambda words: click.secho(words, bold=True, err=True)):
        _show(finding, console)
        verdicts[finding.verdict] += 1
    click.echo(f"\nPassed: {verdicts[OK]}. Notes: {verdicts[NOTE]}. Failed: {verdicts[FAIL]}.")
    sys.exit(1 if verdicts[FAIL] else 0)


def _show(finding: Finding, console: Console) -> None:
    margin = Text.assemble((f"{finding.verdict:6}", STYLES[finding.verdict]), finding.subject)
    remedy = [f"To mend: {finding.remedy}"] if finding.remedy else []
    for paragraph in (finding.text, *(f"- {item}" for item in finding.items), *remedy):
        text = Text(printable(paragraph))
        # In a file or a pipe, a sentence stays on one line, where grep can find it.
        width = max(console.width - MARGIN, MARGIN) if console.is_terminal else text.cell_len
        for line in text.wrap(console, width):
            margin.truncate(MARGIN, pad=True)
            line.rstrip()
            console.print(margin + line, soft_wrap=True)
            margin = Text()
