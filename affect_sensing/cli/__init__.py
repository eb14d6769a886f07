"""The ``affect-sensing`` command: one file a verb, and one place where faults become exit codes."""

import gc
import signal
import sys
from collections.abc import Sequence
from types import FrameType

# Seconds after which a stop that Python dropped is raised again.
RETRY_SECONDS = 0.1


class Stopped(BaseException):
    """Ctrl-C or SIGTERM. Not a KeyboardInterrupt, which click would turn into exit code 1."""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command with these words, or with ``sys.argv``, and exit with its code."""
    caught: list[int] = []
    usual_hook = sys.unraisablehook

    def stop(number: int, _frame: FrameType | None) -> None:
        # A second signal must not break into the cleaning up after the first.
        for ignored in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ignored, signal.SIG_IGN)
        caught.append(number)
        raise Stopped

    def on_dropped(dropped: "sys.UnraisableHookArgs") -> None:
        """Python drops what is raised in a finaliser, or in a callback from native code."""
        if isinstance(dropped.exc_value, Stopped):
            signal.signal(signal.SIGALRM, stop)
            signal.setitimer(signal.ITIMER_REAL, RETRY_SECONDS)
        else:
            usual_hook(dropped)

    sys.unraisablehook = on_dropped
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    try:
        # Imported late, so that Ctrl-C during slow imports is handled too.
        from affect_sensing.cli.verbs import run

        sys.exit(run(arguments))
    except BaseException as error:
        # Native code, such as rclpy's, can turn Stopped into an error of its own.
        if caught:
            signal.setitimer(signal.ITIMER_REAL, 0)
            gc.freeze()  # Collecting torch's objects on the way out would take most of a second.
            sys.exit(128 + caught[0])
        if isinstance(error, ModuleNotFoundError):
            from affect_sensing.support.packages import explain_import

            sys.exit(f"error: {explain_import(error)}")
        raise
    finally:
        sys.unraisablehook = usual_hook


def train_main() -> None:
    """``ros2 run affect_sensing train``."""
    main(["train", *sys.argv[1:]])
