"""What ``scripts/run`` runs: the launch file's processes without ``launch``, and a subscriber."""

import math
import os
import subprocess
import sys
import threading
import time
from collections.abc import Sequence

from affect_sensing.errors import AffectError
from affect_sensing.ros.arguments import ARGUMENTS, parse_arguments
from affect_sensing.ros.ending import Ending
from affect_sensing.ros.startup.processes import (
    GRACE_SECONDS,
    REFUSED,
    AfterExit,
    LaunchPlan,
    Restarts,
    plan_launch,
)
from affect_sensing.ros.startup.source import choose_source
from affect_sensing.support.escaping import printable_lines

STOP_SECONDS = 1.5
USAGE = """usage: scripts/run [name:=value ...]
It plays the sample, unless a source, device, channel or audio_topic is set here or in params_file.
"""


def main(words: Sequence[str]) -> int:
    """Run the nodes until they end or are stopped, and return the exit code.

    ``words`` are launch arguments, as ``name:=value``. ``--sample=FILE`` before them gives a
    recording to play if they name no source.
    """
    ending = Ending()
    if {"-h", "--help"}.intersection(words):
        print(USAGE)
        print("\n".join(f"  {name:15}{about}" for name, (_, about) in ARGUMENTS.items()))
        return 0
    try:
        if words and words[0].startswith("--sample="):
            arguments = choose_source(parse_arguments(words[1:]), words[0].partition("=")[2])
        else:
            arguments = parse_arguments(words)
        return _run(plan_launch(arguments), ending)
    except AffectError as error:
        print(printable_lines(f"error: {error}"), file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0


def _run(plan: LaunchPlan, ending: Ending) -> int:
    processes = _Children(plan)
    thread = ending.start_thread(lambda: processes.keep_running(ending), "children")
    try:
        # Imported late, so that it overlaps the nodes' own start.
        from affect_sensing.ros.startup.printer import print_estimates

        print_estimates(plan.namespace, ending)
    finally:
        processes.stopping.set()
        thread.join()
    return int(processes.failed)


class _Children:
    """The nodes' processes.

    One thread starts, restarts and stops them all, because ``--follow-parent`` ends a child as
    soon as the thread that started it ends.
    """

    def __init__(self, plan: LaunchPlan) -> None:
        remap = ["-r", f"__ns:=/{plan.namespace.lstrip('/')}"]
        self._arguments = [*plan.options, "--ros-args", *remap, *plan.ros_options]
        self._executables = plan.executables
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._restarts = Restarts()
        self.stopping = threading.Event()
        self.failed = False
        self._deadline = math.inf

    def keep_running(self, ending: Ending) -> None:
        try:
            for name in self._executables:
                self._start(name)
            while (
                self._running and time.monotonic() < self._deadline and not self.stopping.wait(0.1)
            ):
                for name, process in list(self._running.items()):
                    if (code := process.poll()) is not None and not ending.is_due():
                        self._on_exit(name, code)
        finally:
            self._stop()
        ending.finish()

    def _start(self, name: str) -> None:
        command = [sys.executable, "-m", "affect_sensing.ros.main", name, *self._arguments]
        # In a session of its own, so that Ctrl-C reaches this process alone.
        self._running[name] = subprocess.Popen(command, stdout=sys.stderr, start_new_session=True)

    def _on_exit(self, name: str, code: int) -> None:
        del self._running[name]
        outcome = self._restarts.after_exit(name, code)
        self.failed |= outcome is AfterExit.FAIL
        if code not in (0, REFUSED):
            sequel = ", and is started again" if outcome is AfterExit.RESTART else ""
            print(f"{name} ended with code {code}{sequel}", file=sys.stderr)
        if outcome is AfterExit.RESTART:
            self._start(name)
        else:
            grace = GRACE_SECONDS if outcome is AfterExit.FINISH else 0
            self._deadline = min(self._deadline, time.monotonic() + grace)

    def _stop(self) -> None:
        deadline = time.monotonic() + STOP_SECONDS
        for process in self._running.values():
            process.terminate()
        for process in self._running.values():
            try:
                process.wait(max(0, deadline - time.monotonic()))
            except subprocess.TimeoutExpired:
                process.kill()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
