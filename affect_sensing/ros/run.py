"""What ``scripts/run`` runs: the launch file's processes without ``launch``, and a subscriber."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence

from affect_sensing.errors import AffectError
from affect_sensing.ros.startup.arguments import ARGUMENTS, LaunchPlan, parse_arguments, plan_launch
from affect_sensing.ros.startup.ending import Ending
from affect_sensing.ros.startup.restarts import GRACE_SECONDS, REFUSED, AfterExit, Restarts
from affect_sensing.support.escaping import printable_lines

Process = subprocess.Popen[bytes]

POLL_SECONDS = 0.1
# As long as ros2 launch allows. A node takes a second to end its turn, and more on a busy machine.
STOP_SECONDS = 5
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
        print("\n".join(f"  {name:18}{about}" for name, (_, about) in ARGUMENTS.items()))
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


def choose_source(arguments: Mapping[str, str], sample: str) -> dict[str, str]:
    """Return the launch arguments, with a ``source`` if neither they nor their file set one.

    ``audio_topic`` stands for the topic source, and ``device`` or ``channel`` for the microphone.
    With none of those, the source is the file ``sample``.
    """
    plan, named = plan_launch(arguments), set(arguments)
    if plan.ros_options and "source" not in named:
        # Imported late, as it is slow and seldom needed.
        from affect_sensing.ros.parameters.files import read_sections

        node = "/" + f"{plan.namespace}/audio_capture".lstrip("/")
        for section in read_sections(*plan.ros_options):
            if section.matches(node):
                named |= section.names
    if "source" in named:
        return {**arguments}
    # An argument overrides the file.
    named = {"device", "audio_topic"} & set(arguments) or named
    if {"device", "audio_topic"} <= named:
        raise AffectError(
            "device and audio_topic are both set. Add source:=microphone or source:=topic"
        )
    if "audio_topic" in named:
        return {**arguments, "source": "topic"}
    return {**arguments, "source": "microphone" if named & {"device", "channel"} else sample}


def _run(plan: LaunchPlan, ending: Ending) -> int:
    running = {executable: _start(executable, plan) for executable in plan.executables}
    try:
        # Imported late, so that it overlaps the nodes' own start.
        from affect_sensing.ros.observers import printing_estimates

        with printing_estimates(plan.namespace, ending):
            code = _keep_running(running, plan, ending)
            _stop(running)  # A node that is stopped ends its turn with one more estimate.
        sys.stdout.flush()  # Raises if that one found the pipe closed.
        return code
    finally:
        _stop(running)


def _start(executable: str, plan: LaunchPlan) -> Process:
    command = [sys.executable, "-m", "affect_sensing.ros.main", executable, *plan.options]
    command += ["--ros-args", "-r", f"__ns:=/{plan.namespace.lstrip('/')}", *plan.ros_options]
    # In a session of its own, so that Ctrl-C reaches this process alone.
    return subprocess.Popen(command, stdout=sys.stderr, start_new_session=True)


def _keep_running(running: dict[str, Process], plan: LaunchPlan, ending: Ending) -> int:
    """Restart the processes that are killed, until it is time to end. Return 1 if one failed."""
    restarts, deadline, has_failed = Restarts(), math.inf, False
    while running and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
        if ending.is_due():
            ending.wait()  # Raises the printer's fault, if that is the cause.
            break
        for name in [name for name, process in running.items() if process.poll() is not None]:
            code = running.pop(name).returncode
            outcome = restarts.after_exit(name, code)
            if code not in (0, REFUSED):
                sequel = ", and is started again" if outcome is AfterExit.RESTART else ""
                print(f"{name} ended with code {code}{sequel}", file=sys.stderr)
            if outcome is AfterExit.RESTART:
                running[name] = _start(name, plan)
            elif outcome is AfterExit.FINISH:
                deadline = min(deadline, time.monotonic() + GRACE_SECONDS)
            else:
                deadline, has_failed = 0, True
    return int(has_failed)


def _stop(running: dict[str, Process]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for process in running.values():
        process.terminate()
    for name, process in running.items():
        try:
            process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            print(f"{name} did not stop within {STOP_SECONDS} s, and is killed", file=sys.stderr)
            process.kill()
            process.wait()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
