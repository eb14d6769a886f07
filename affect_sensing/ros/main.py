"""The executables: all the nodes composed, or each alone."""

import argparse
import ctypes
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable
from typing import NoReturn

from affect_sensing.errors import AffectError
from affect_sensing.ros.startup.arguments import COMPOSED, NODES
from affect_sensing.ros.startup.ending import Ending
from affect_sensing.ros.startup.logs import NO_LOG_FILE, log_folder_fault
from affect_sensing.ros.startup.restarts import CRASHED, REFUSED
from affect_sensing.support.escaping import printable_lines

PR_SET_PDEATHSIG = 1
EXIT_SECONDS = 0.7


def __getattr__(executable: str) -> Callable[[], NoReturn]:
    """The entry points that setup.py names: one for each node, and one for all composed."""
    if executable not in (COMPOSED, *NODES):
        raise AttributeError(executable)
    return lambda: run_executable(executable)


def run_executable(executable: str) -> NoReturn:
    """Run its nodes with this process's command line, and exit with a code for the launcher."""
    ending = Ending()
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--set", action="append", default=[], metavar="PARAMETER=TEXT")
    parser.add_argument("--follow-parent", action="store_true", help="stop if the launcher dies")
    options = parser.parse_known_args()[0]
    if options.follow_parent:
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
    overrides = {name: text for name, _, text in (pair.partition("=") for pair in options.set)}
    # Nothing here is large enough for BLAS's threads, which would spin for a while as they start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    names = NODES if executable == COMPOSED else (executable,)
    arguments, code = sys.argv, 0
    if fault := log_folder_fault():
        arguments = [*arguments, *NO_LOG_FILE]
        _say(f"warning: {fault}. No log file is kept. To keep one, set ROS_LOG_DIR")
    try:
        # Imported late, so that Ctrl-C during slow imports is handled too.
        from affect_sensing.ros.startup.process import run_nodes

        if not ending.is_due():
            run_nodes(names, overrides, arguments, ending)
        if ending.signal == signal.SIGTERM and executable != COMPOSED:
            code = 128 + signal.SIGTERM  # The others go on, so a launcher should restart it.
    except AffectError as error:
        _say(f"error: {error}")
        code = REFUSED
    except ImportError as error:
        from affect_sensing.support.packages import explain_import

        _say(f"error: {explain_import(error)}")
        code = REFUSED
    except Exception:
        traceback.print_exc()
        code = CRASHED
    # Python's shutdown frees DDS's shared memory, but PortAudio can hang in it on a dead device.
    deadline = threading.Timer(EXIT_SECONDS, os._exit, [code])
    deadline.daemon = True
    deadline.start()
    sys.exit(code)


def _say(text: str) -> None:
    print(printable_lines(text), file=sys.stderr)


if __name__ == "__main__":
    run_executable(sys.argv.pop(1))
