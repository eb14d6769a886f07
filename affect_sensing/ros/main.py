"""The executables: all four nodes composed, or each alone."""

import argparse
import ctypes
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from typing import NoReturn

from affect_sensing.errors import AffectError
from affect_sensing.ros.arguments import COMPOSED, NODES
from affect_sensing.ros.ending import Ending
from affect_sensing.ros.startup.processes import CRASHED, REFUSED
from affect_sensing.support.escaping import printable_lines

PR_SET_PDEATHSIG = 1
EXIT_SECONDS = 0.7


def affect_nodes() -> None:
    _run(NODES)


def audio_capture() -> None:
    _run(["audio_capture"])


def turn_detector() -> None:
    _run(["turn_detector"])


def feature_extractor() -> None:
    _run(["feature_extractor"])


def affect_estimator() -> None:
    _run(["affect_estimator"])


def _run(names: Sequence[str]) -> NoReturn:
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
    code = 0
    try:
        # Imported late, so that Ctrl-C during slow imports is handled too.
        from affect_sensing.ros.process import run_nodes

        if not ending.is_due():
            run_nodes(names, overrides, sys.argv, ending)
        if ending.signal == signal.SIGTERM and len(names) == 1:
            code = 128 + signal.SIGTERM  # The other three go on, so a launcher should restart it.
    except AffectError as error:
        print(printable_lines(f"error: {error}"), file=sys.stderr)
        code = REFUSED
    except ModuleNotFoundError as error:
        from affect_sensing.ros.installation import explain

        print("error:", *explain(error), file=sys.stderr)
        code = REFUSED
    except Exception:
        traceback.print_exc()
        code = CRASHED
    # Python's shutdown frees DDS's shared memory, but PortAudio can hang in it on a dead device.
    deadline = threading.Timer(EXIT_SECONDS, os._exit, [code])
    deadline.daemon = True
    deadline.start()
    sys.exit(code)


if __name__ == "__main__":
    executable = sys.argv.pop(1)
    _run(NODES if executable == COMPOSED else [executable])
