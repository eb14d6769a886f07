"""Progress on stderr: a bar in a terminal, and an occasional line in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from affect_sensing.support.escaping import printable

if TYPE_CHECKING:
    from rich.console import Console

Item = TypeVar("Item")

SECONDS_BETWEEN_LINES = 15.0
SECONDS_BETWEEN_BARS = 0.5


@cache
def _console() -> "Console":
    from rich.console import Console  # Importing it takes longer than analysing a short clip.

    return Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


def say(message: str) -> None:
    """Print one line on stderr. It may hold a user's text."""
    if sys.stderr.isatty():  # There may be a bar, which the line must go above.
        _console().print(printable(message))
    else:
        sys.stderr.write(f"{printable(message)}\n")


def progress(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield the items, and show what share of ``total`` has been taken."""
    if sys.stderr.isatty():
        from rich.progress import track

        yield from track(items, description, total, console=_console(), transient=True)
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
    finished = threading.Event()

    def repeat(seconds: float, show: Callable[[], None]) -> None:
        while not finished.wait(seconds):
            show()

    with ExitStack() as stack:
        pace = SECONDS_BETWEEN_LINES, lambda: say(f"{description}: {share_done():.0%}")
        if sys.stderr.isatty() and _console().is_interactive:
            pace = SECONDS_BETWEEN_BARS, stack.enter_context(_bar(description, share_done))
        thread = threading.Thread(target=repeat, args=pace, daemon=True)
        thread.start()
        try:
            yield
        finally:
            finished.set()
            thread.join()


@contextmanager
def _bar(description: str, share_done: Callable[[], float]) -> Iterator[Callable[[], None]]:
    """Gives what draws the bar."""
    from rich.progress import Progress

    # Printed lines go above the bar. What is piped must not be diverted to stderr.
    with Progress(
        console=_console(), auto_refresh=False, transient=True, redirect_stdout=sys.stdout.isatty()
    ) as bar:
        task = bar.add_task(description, total=1, visible=False)
        yield lambda: bar.update(task, completed=share_done(), visible=True, refresh=True)
