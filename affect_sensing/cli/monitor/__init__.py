"""``affect-sensing monitor``: a screen for terminals, and lines for files and pipes."""

import io
import locale
import sys
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click
from rich.console import Console
from rich.live import Live

from affect_sensing.cli.monitor.diagnosis import diagnose
from affect_sensing.cli.monitor.screen import Screen
from affect_sensing.cli.monitor.state import MonitorState
from affect_sensing.errors import AffectError
from affect_sensing.ros.arguments import parse_namespace
from affect_sensing.stream import Estimate
from affect_sensing.support.display import labelled_line
from affect_sensing.support.escaping import printable
from affect_sensing.support.packages import explain_import

if TYPE_CHECKING:
    from affect_sensing.ros.monitor_node import MonitorNode

REFRESH_SECONDS = 0.2


@click.command("monitor")
@click.option("--namespace", default="", help="The nodes' namespace.  [default: none]")
@click.option("--voice", metavar="ID", help="Stay with one voice.  [default: whoever is talking]")
def command(namespace: str, voice: str | None) -> None:
    """Watch the running nodes' estimates, or see why there are none. Ctrl-C stops it."""
    namespace = parse_namespace(namespace)
    try:
        from affect_sensing.ros.monitor_node import monitor_node
    except ImportError as error:
        raise AffectError(explain_import(error)) from None
    if isinstance(sys.stdout, io.TextIOWrapper):
        # In the C locale, Python writes UTF-8 to a terminal that has said it cannot show it.
        is_utf8 = locale.nl_langinfo(locale.CODESET) == "UTF-8"
        sys.stdout.reconfigure(encoding=None if is_utf8 else "ascii", errors="replace")
    console = Console()
    with monitor_node(namespace) as node:
        state = MonitorState(node.get_namespace().rstrip("/"), node.topic, node.domain, voice)
        if sys.stdout.isatty() and console.is_interactive:
            _show_screen(node, state, console)
        else:
            _show_lines(node, state)


def _show_screen(node: "MonitorNode", state: MonitorState, console: Console) -> None:
    node.subscribe(state.add_turn, state.add_estimate, state.add_status)
    with Live(Screen(state), console=console, screen=True, auto_refresh=False) as live:
        for _ in _refreshes(node, state):
            live.refresh()


def _show_lines(node: "MonitorNode", state: MonitorState) -> None:
    def on_estimate(estimate: Estimate) -> None:
        segment, end = estimate.segment, state.add_estimate(estimate)
        if state.only_voice in (None, segment.voice_id):
            turn = f"{segment.turn_id}" + (f" of {segment.voice_id}" if segment.voice_id else "")
            _say(labelled_line(turn, end - segment.duration, end, estimate.reading))

    node.subscribe(state.add_turn, on_estimate, state.add_status)
    said = None
    for _ in _refreshes(node, state):
        diagnosis = diagnose(state)
        words = " ".join([diagnosis.headline, diagnosis.advice, "; ".join(diagnosis.commands)])
        if words != said:
            _say(said := words)


def _refreshes(node: "MonitorNode", state: MonitorState) -> Iterator[None]:
    """Take in messages for ever, and yield each time that the state should be shown."""
    began = time.monotonic()
    while True:
        state.advance(time.monotonic() - began, node.estimate_publishers())
        node.spin_for(REFRESH_SECONDS)
        yield


def _say(words: str) -> None:
    print(time.strftime("%H:%M:%S"), printable(words.strip()), flush=True)
