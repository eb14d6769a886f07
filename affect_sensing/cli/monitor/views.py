"""The two ways to show a watch: a screen for terminals, and lines for files and pipes.

Each takes rounds, which are the estimates of a moment, with their ends in seconds into the turn.
"""

import time
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.live import Live

from affect_sensing.cli.monitor.screen import Screen
from affect_sensing.cli.monitor.situation import assess
from affect_sensing.cli.monitor.watch import Heard, Watch
from affect_sensing.support.display import labelled_line
from affect_sensing.support.escaping import printable

Round = Sequence[tuple[Heard, float]]


def show_screen(watch: Watch, rounds: Iterable[Round], console: Console) -> None:
    with Live(Screen(watch), console=console, screen=True, auto_refresh=False) as live:
        for _ in rounds:
            live.refresh()


def show_lines(watch: Watch, rounds: Iterable[Round]) -> None:
    said = None
    for estimates in rounds:
        for heard, end in estimates:
            if watch.only_voice in (None, heard.voice_id):
                turn = f"{heard.turn_id}" + (f" of {heard.voice_id}" if heard.voice_id else "")
                _say(labelled_line(turn, end - heard.duration, end, heard.reading))
        situation = assess(watch)
        words = " ".join([situation.headline, situation.advice, "; ".join(situation.commands)])
        if words != said:
            _say(said := words)


def _say(words: str) -> None:
    print(time.strftime("%H:%M:%S"), printable(words.strip()), flush=True)
