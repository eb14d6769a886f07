"""The checks, in their order."""

from collections.abc import Callable, Iterator

from affect_sensing.cli.doctor.finding import OK, Finding, Request
from affect_sensing.cli.doctor.isolation import Check, run
from affect_sensing.ros.installation import CHECK_SETTINGS

DEVICE_SECONDS = 10
REVIVE = "Plug the microphone in again, or restart the sound server (PulseAudio or PipeWire)."
REINSTALL = "Install affect_sensing and onnxruntime again, in a new environment."


def examine(request: Request, prompt: Callable[[str], None]) -> Iterator[Finding]:
    microphones = run(Check("microphones", "microphones.names", DEVICE_SECONDS, REVIVE), request)
    yield from microphones
    if all(finding.verdict == OK for finding in microphones):
        prompt(
            f"Please talk for {request.seconds:g} s, as you would to the robot. Nothing is kept."
        )
        patience = request.seconds + DEVICE_SECONDS
        yield from run(Check("level", "microphones.level", patience, REVIVE), request)
    yield from run(Check("ROS", "middleware.examine", 60, CHECK_SETTINGS), request)
    yield from run(Check("model", "models.examine", 120, REINSTALL), request)
