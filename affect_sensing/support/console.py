"""Progress on stderr: a bar in a terminal, and an occasional line in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress, track

from affect_sensing.support.escaping import printable

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 15
SECONDS_BETWEEN_BARS = 0.5

console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(message: str) -> None:
    """Print one line on stderr. It may hold a user's text."""
    console.print(printable(message))


def progress(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield the items, and show what share of ``total`` has been taken."""
    if console.is_terminal:
        yield from track(items, description, total, console=console, transient=True)
        return
    reported = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if time.monotonic() - reported > SECONDS_BETWEEN_LINES:
            reported = time.monotonic()
            say(f"{description}: {done / total:.0%}")


@contextmanager
def watching(description: str, share_done: Callable[[], float]) -> Iterator[None]:
    """Show ``share_done()``, from 0 to 1, for work with long steps or in other processes."""
    bar = Progress(
        console=console,
        auto_refresh=False,
        transient=True,
        # Printed lines go above the bar. What is piped must not be diverted to stderr.
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_interactive,
    )
    task = bar.add_task(description, total=1, visible=False)
    finished = threading.Event()

    def show() -> None:
        while not finished.wait(SECONDS_BETWEEN_LINES if bar.disable else SECONDS_BETWEEN_BARS):
            if bar.disable:
                say(f"{description}: {share_done():.0%}")
            else:
                bar.update(task, completed=share_done(), visible=True, refresh=True)

    thread = threading.Thread(target=show, daemon=True)
    with nullcontext() if bar.disable else bar:
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()
