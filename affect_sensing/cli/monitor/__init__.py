"""``affect-sensing monitor``: a screen for terminals, and lines for files and pipes."""

import io
import itertools
import locale
import sys
import time
from functools import partial

import click
from rich.console import Console
from rich.live import Live

from affect_sensing.cli.monitor.diagnosis import diagnose
from affect_sensing.cli.monitor.screen import Screen
from affect_sensing.cli.monitor.state import MonitorState
from affect_sensing.errors import AffectError
from affect_sensing.ros.startup.arguments import parse_namespace
from affect_sensing.ros.startup.ending import Ending
from affect_sensing.stream import Estimate, Finding, Summary
from affect_sensing.support.display import label_text, labelled_line
from affect_sensing.support.escaping import printable
from affect_sensing.support.packages import explain_import

REFRESH_SECONDS = 0.2


@click.command("monitor")
@click.option("--namespace", default="", help="The nodes' namespace.  [default: none]")
@click.option("--voice", metavar="ID", help="Stay with one voice.  [default: whoever is talking]")
def command(namespace: str, voice: str | None) -> None:
    """Watch the running nodes' estimates, or see why there are none. Ctrl-C stops it."""
    namespace = parse_namespace(namespace)
    try:
        from affect_sensing.ros.observers import Monitor, observer_node
    except ImportError as error:
        raise AffectError(explain_import(error)) from None
    if isinstance(sys.stdout, io.TextIOWrapper):
        # In the C locale, Python writes UTF-8 to a terminal that has said it cannot show it.
        is_utf8 = locale.nl_langinfo(locale.CODESET) == "UTF-8"
        sys.stdout.reconfigure(encoding=None if is_utf8 else "ascii", errors="replace")
    # A signal only ends the loop. Python would swallow an exception in rclpy's destructors.
    console, ending = Console(), Ending()
    with observer_node("monitor", namespace) as node:
        monitor = Monitor(node)
        state = MonitorState(monitor.namespace, monitor.topic, monitor.domain, voice)
        has_screen = sys.stdout.isatty() and console.is_interactive
        on_estimate = state.add_estimate if has_screen else partial(_add_and_say, state)
        on_finding = state.add_finding if has_screen else partial(_add_and_say_finding, state)
        monitor.subscribe(state.add_turn, on_estimate, on_finding, state.add_status)
        refreshes = monitor.spin_in_steps(REFRESH_SECONDS, state.advance, ending)
        if has_screen:
            with Live(Screen(state), console=console, screen=True, auto_refresh=False) as live:
                for _ in refreshes:
                    live.refresh()
        else:
            # A line each time that the diagnosis changes.
            for diagnosis, _ in itertools.groupby(diagnose(state) for _ in refreshes):
                _say(f"{diagnosis.headline} {diagnosis.advice} {'; '.join(diagnosis.commands)}")
    sys.exit(128 + ending.signal)


def _add_and_say(state: MonitorState, estimate: Estimate) -> None:
    segment, end = estimate.segment, state.add_estimate(estimate)
    if state.only_voice in (None, segment.voice_id):
        turn = f"{segment.turn_id}" + (f" of {segment.voice_id}" if segment.voice_id else "")
        _say(labelled_line(turn, end - segment.duration, end, estimate.reading))


def _add_and_say_finding(state: MonitorState, found: Finding) -> None:
    state.add_finding(found)
    if state.only_voice not in (None, found.voice_id):
        return
    whose = f" of {found.voice_id}" if found.voice_id else ""
    if isinstance(found, Summary):
        _say(f"summary of turn {found.turn_id}{whose}: {label_text(found)}. {found.description}")
    else:
        _say(f"mood{whose}: {found.mood} {'starts' if found.active else 'ends'}")


def _say(words: str) -> None:
    print(time.strftime("%H:%M:%S"), printable(words.strip()), flush=True)
