"""The ``affect-sensing`` command: one file a verb, and one place where faults become exit codes."""

import gc
import signal
import sys
from collections.abc import Sequence
from types import FrameType


class Stopped(BaseException):
    """Ctrl-C or SIGTERM. Not a KeyboardInterrupt, which click would turn into exit code 1."""

    def __init__(self, number: int) -> None:
        self.number = number


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command with these words, or with ``sys.argv``, and exit with its code."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _stop)
    try:
        # Imported late, so that Ctrl-C during slow imports is handled too.
        from affect_sensing.cli.verbs import run

        sys.exit(run(arguments))
    except ModuleNotFoundError as error:
        from affect_sensing.support.packages import explain_import

        sys.exit(f"error: {explain_import(error)}")
    except Stopped as stop:
        gc.freeze()  # Collecting torch's objects on the way out would take most of a second.
        sys.exit(128 + stop.number)


def train_main() -> None:
    """``ros2 run affect_sensing train``."""
    main(["train", *sys.argv[1:]])


def _stop(number: int, _frame: FrameType | None) -> None:
    # A second signal must not break into the cleaning up after the first.
    for ignored in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ignored, signal.SIG_IGN)
    raise Stopped(number)
