"""Why estimates are or are not arriving, and what to do about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from affect_sensing.cli.monitor.state import ERROR, OK, WARN, MonitorState, ReportedStatus
from affect_sensing.live.faults import Fault
from affect_sensing.ros.arguments import NODES

# DDS participants announce themselves every three seconds, and then a status takes up to one.
SEARCH_SECONDS = 5.0
DOCTOR = "affect-sensing doctor"
NO_AUDIO_ADVICE = {
    "microphone": f"Check the microphone's cable and the sound server, or run {DOCTOR}.",
    "topic": "Check that your driver is publishing on the topic that audio_topic names.",
}


@dataclass(frozen=True)
class Diagnosis:
    """What the monitor says about the nodes, at the level OK, WARN or ERROR."""

    level: int
    headline: str
    advice: str = ""
    no_level_reason: str = ""
    """Why there is no input level. A node goes on reporting its last one when the audio stops."""
    commands: Sequence[str] = ()
    """What to type, after the advice."""


def diagnose(state: MonitorState) -> Diagnosis:
    """The first thing that is wrong, in the order in which a user would have to mend them."""
    if not state.statuses:
        return _without_nodes(state)
    return (
        _of_nodes(state)
        or _of_errors(state)
        or _of_input(state)
        or _of_warnings(state)
        or _of_speech(state)
    )


def _without_nodes(state: MonitorState) -> Diagnosis:
    others = [namespace or "/" for namespace in state.other_namespaces]
    if state.lost_nodes:
        advice = (
            "A file source ends them once it has played. Otherwise their terminal or log says why, "
            "unless the network is down. The monitor goes on when they are back."
        )
        if others:
            advice = f"Their terminal or log says why. Others run in the namespace {_some(others)}."
        return Diagnosis(ERROR, "The nodes have stopped or died.", advice, "unknown")
    if state.now < SEARCH_SECONDS:
        return Diagnosis(OK, "Looking for the nodes.", no_level_reason="unknown")
    if state.publishers:
        headline = f"{state.topic} has a publisher, but no node reports on /diagnostics."
        advice = "The nodes may still be starting. Or it is a recording, or the topic is remapped."
        return Diagnosis(WARN, headline, advice, "unknown")
    if others:
        headline = f"The nodes are in another namespace: {_some(others)}."
        advice = f"Start the monitor with --namespace {others[0]}"
        return Diagnosis(ERROR, headline, advice, "unknown")
    advice = (
        "Start them in another terminal: scripts/run source:=microphone, or your launch file. "
        "If they are running, give both terminals the same ROS_DOMAIN_ID and discovery range."
    )
    return Diagnosis(ERROR, f"No nodes were found on ROS domain {state.domain}.", advice, "unknown")


def _of_nodes(state: MonitorState) -> Diagnosis | None:
    statuses = state.statuses
    idle = [status for status in statuses if status.values.get("active") == "False"]
    is_capturing = any(
        "level_db" in s.values and s.level < ERROR for s in statuses if s not in idle
    )
    no_level_reason = "" if is_capturing else "unknown"
    if failed := [status for status in idle if status.level >= ERROR]:
        advice = "Mend that, then configure and activate the node again."
        return Diagnosis(ERROR, _quote(failed[0]), advice, no_level_reason)
    # Counted and not named, as a launch file may rename them.
    if len(statuses) < len(NODES):
        if state.lost_nodes:
            headline = f"Stopped or died: {_some(sorted(state.lost_nodes))}."
        else:
            running = {status.node for status in statuses}
            headline = f"Not running yet: {_some(node for node in NODES if node not in running)}."
        advice = "Every node is needed. Their terminal or log says what went wrong."
        return Diagnosis(ERROR, headline, advice, no_level_reason)
    if idle:
        names = "all the nodes" if idle == statuses else _some(status.node for status in idle)
        advice = "Start them without autostart:=false, or bring each one up, like this:"
        change = f"ros2 lifecycle set {state.namespace}/{idle[0].node}"
        commands = (f"{change} configure", f"{change} activate")
        return Diagnosis(WARN, f"Inactive: {names}.", advice, no_level_reason, commands)
    return None


def _of_errors(state: MonitorState) -> Diagnosis | None:
    for status in state.statuses:
        if status.fault in (Fault.NO_AUDIO, Fault.SOURCE_FAILED):
            advice = NO_AUDIO_ADVICE.get(state.value("source"), "The nodes' log may say more.")
            cause = status.values.get("cause") if status.fault == Fault.NO_AUDIO else status.message
            headline = f"No audio is arriving: {cause}." if cause else "No audio is arriving."
            return Diagnosis(ERROR, headline, advice, "no audio")
    failed = next((status for status in state.statuses if status.level >= ERROR), None)
    return Diagnosis(ERROR, _quote(failed)) if failed else None


def _of_input(state: MonitorState) -> Diagnosis | None:
    if state.value("robot_speaking") == "True":
        advice = f"It listens again once {state.namespace}/robot_speaking is false."
        return Diagnosis(WARN, "The robot is speaking, so the input is muted.", advice, "muted")
    is_silent = any(status.fault == Fault.SILENT_INPUT for status in state.statuses)
    if is_silent and not _is_anyone_speaking(state):
        advice = (
            "Unmute it, or choose another with device:= or channel:=. "
            f"To test it, run {DOCTOR}. A noise gate also looks like this."
        )
        return Diagnosis(WARN, "The input is silent: the microphone is muted or dead.", advice)
    return None


def _of_warnings(state: MonitorState) -> Diagnosis | None:
    for status in state.statuses:
        if status.level == WARN and status.fault != Fault.SILENT_INPUT:
            return Diagnosis(WARN, _quote(status))
    if len(state.publishers) > 1:
        headline = f"{state.topic} has {len(state.publishers)} publishers, mixed here."
        advice = "Give each set of nodes a namespace. One that was killed still counts for a while."
        return Diagnosis(WARN, headline, advice)
    return None


def _of_speech(state: MonitorState) -> Diagnosis:
    if state.only_voice is not None and state.voices and not state.shown:
        advice = f"Heard so far: {_some(name or 'no id' for name in reversed(state.voices))}."
        return Diagnosis(WARN, f"The voice '{state.only_voice}' has not spoken.", advice)
    if _is_anyone_speaking(state):
        return Diagnosis(OK, "Someone is talking.")
    headline = "Listening. Nobody is talking."
    if state.value("source") == "voices":
        advice = "Only the voices on /humans/voices/tracked are heard."
        return Diagnosis(OK, headline, advice, "no voice")
    if state.voices:
        return Diagnosis(OK, headline)
    advice = f"Say a sentence. If the input level does not rise, run {DOCTOR}."
    return Diagnosis(OK, headline, advice)


def _is_anyone_speaking(state: MonitorState) -> bool:
    return any(voice.speaking for voice in state.voices.values())


def _quote(status: ReportedStatus) -> str:
    return f"{status.node}: {status.message}."


def _some(names: Iterable[str], limit: int = 4) -> str:
    listed = list(names)
    rest = f" and {len(listed) - limit} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest
