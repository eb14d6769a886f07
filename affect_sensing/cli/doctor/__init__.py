"""``affect-sensing doctor``."""

import sys
from collections import Counter
from collections.abc import Iterator

import click
from rich.console import Console
from rich.text import Text

from affect_sensing.audio.source import ChannelSettings
from affect_sensing.cli.doctor.check import FAIL, NOTE, OK, Check, CheckResult, DoctorOptions
from affect_sensing.cli.doctor.ros import CHECK_SETTINGS
from affect_sensing.cli.options import channel_option, model_option
from affect_sensing.settings import parse
from affect_sensing.support.escaping import printable

STYLES = {OK: "green", NOTE: "yellow", FAIL: "bold red"}
MARGIN = len("note  microphones  ")
DEVICE_SECONDS = 10
REVIVE = "Plug the microphone in again, or restart the sound server (PulseAudio or PipeWire)."
REINSTALL = "Install affect_sensing and onnxruntime again, in a new environment."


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
    for result in _run_checks(DoctorOptions(device, channel, seconds, model)):
        _show(result, console)
        verdicts[result.verdict] += 1
    click.echo(f"\nPassed: {verdicts[OK]}. Notes: {verdicts[NOTE]}. Failed: {verdicts[FAIL]}.")
    sys.exit(1 if verdicts[FAIL] else 0)


def _run_checks(options: DoctorOptions) -> Iterator[CheckResult]:
    listed = Check("microphones", "microphones.names", DEVICE_SECONDS, REVIVE).run(options)
    yield from listed
    if all(result.verdict == OK for result in listed):
        prompt = f"Please talk for {options.seconds} s, as you would to the robot. Nothing is kept."
        click.secho(prompt, bold=True, err=True)
        timeout = options.seconds + DEVICE_SECONDS
        yield from Check("level", "microphones.level", timeout, REVIVE).run(options)
    yield from Check("ROS", "ros.examine", 60, CHECK_SETTINGS).run(options)
    yield from Check("model", "model.examine", 120, REINSTALL).run(options)


def _show(result: CheckResult, console: Console) -> None:
    margin = Text.assemble((f"{result.verdict:6}", STYLES[result.verdict]), result.subject)
    remedy = [f"To mend: {result.remedy}"] if result.remedy else []
    for paragraph in (result.text, *(f"- {item}" for item in result.items), *remedy):
        text = Text(printable(paragraph))
        # In a file or a pipe, a sentence stays on one line, where grep can find it.
        width = max(console.width - MARGIN, MARGIN) if console.is_terminal else text.cell_len
        for line in text.wrap(console, width):
            margin.truncate(MARGIN, pad=True)
            line.rstrip()
            console.print(margin + line, soft_wrap=True)
            margin = Text()
