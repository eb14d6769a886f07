"""Why estimates are or are not arriving, and what to do about it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from affect_sensing.cli.monitor.state import ERROR, OK, WARN, MonitorState, ReportedStatus
from affect_sensing.errors import some_of
from affect_sensing.live.faults import Fault
from affect_sensing.ros.startup.arguments import NODES

# DDS participants announce themselves every three seconds, and then a status takes up to one.
SEARCH_SECONDS = 5.0
MAX_NAMES = 4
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
    commands: Sequence[str] = ()
    """What to type, after the advice."""


def diagnose(state: MonitorState) -> Diagnosis:
    """The first thing that is wrong, in the order in which a user would have to mend them."""
    if not state.statuses:
        return _without_nodes(state)
    return next(chain(_node_faults(state), _reported_faults(state)), None) or _of_speech(state)


def why_no_level(state: MonitorState) -> str:
    """A word or two, or "" if there is an input level. A node goes on reporting its last one."""
    capture = next((status for status in state.statuses if "level_db" in status.values), None)
    if capture is None or capture.values.get("active") == "False":
        return "unknown"
    if capture.fault in (Fault.NO_AUDIO, Fault.SOURCE_FAILED):
        return "no audio"
    if state.value("robot_speaking") == "True":
        return "muted"
    return "no voice" if state.value("source") == "voices" and not state.is_anyone_speaking else ""


def _without_nodes(state: MonitorState) -> Diagnosis:
    others = [namespace or "/" for namespace in state.other_namespaces]
    if state.lost_nodes:
        advice = (
            "A file source ends them once it has played. Otherwise their terminal or log says why, "
            "unless the network is down. The monitor goes on when they are back."
        )
        if others:
            advice = f"Their terminal or log says why. Others run in the namespace {_some(others)}."
        return Diagnosis(ERROR, "The nodes have stopped or died.", advice)
    if state.now < SEARCH_SECONDS:
        return Diagnosis(OK, "Looking for the nodes.")
    if state.publishers:
        headline = f"{state.topic} has a publisher, but no node reports on /diagnostics."
        advice = "The nodes may still be starting. Or it is a recording, or the topic is remapped."
        return Diagnosis(WARN, headline, advice)
    if others:
        headline = f"The nodes are in another namespace: {_some(others)}."
        advice = f"Start the monitor with --namespace {others[0]}"
        return Diagnosis(ERROR, headline, advice)
    advice = (
        "Start them in another terminal: scripts/run source:=microphone, or your launch file. "
        "If they are running, give both terminals the same ROS_DOMAIN_ID and discovery range."
    )
    return Diagnosis(ERROR, f"No nodes were found on ROS domain {state.domain}.", advice)


def _node_faults(state: MonitorState) -> Iterator[Diagnosis]:
    """Nodes that are missing or inactive."""
    statuses = state.statuses
    idle = [status for status in statuses if status.values.get("active") == "False"]
    if failed := [status for status in idle if status.level >= ERROR]:
        advice = "Mend that, then configure and activate the node again."
        yield Diagnosis(ERROR, _quote(failed[0]), advice)
    # Counted and not named, as a launch file may rename them.
    if len(statuses) < len(NODES) and not _runs_without_interpreter(state):
        advice = "Their terminal or log says what went wrong."
        if state.lost_nodes:
            yield Diagnosis(ERROR, f"Stopped or died: {_some(sorted(state.lost_nodes))}.", advice)
        missing = [node for node in NODES if all(node != status.node for status in statuses)]
        yield Diagnosis(ERROR, f"Not running yet: {_some(missing)}.", advice)
    if idle:
        names = "all the nodes" if idle == statuses else _some(status.node for status in idle)
        advice = "Start them without autostart:=false, or bring each one up, like this:"
        change = f"ros2 lifecycle set {state.namespace}/{idle[0].node}"
        commands = (f"{change} configure", f"{change} activate")
        yield Diagnosis(WARN, f"Inactive: {names}.", advice, commands)


def _runs_without_interpreter(state: MonitorState) -> bool:
    """A robot's own launch file may start only the first four nodes."""
    return not state.lost_nodes and {status.node for status in state.statuses} == set(NODES[:-1])


def _reported_faults(state: MonitorState) -> Iterator[Diagnosis]:
    """What is wrong although every node is active."""
    for status in state.statuses:
        if status.fault in (Fault.NO_AUDIO, Fault.SOURCE_FAILED):
            advice = NO_AUDIO_ADVICE.get(state.value("source"), "The nodes' log may say more.")
            cause = status.values.get("cause") if status.fault == Fault.NO_AUDIO else status.message
            headline = f"No audio is arriving: {cause}." if cause else "No audio is arriving."
            yield Diagnosis(ERROR, headline, advice)
    yield from (Diagnosis(ERROR, _quote(each)) for each in state.statuses if each.level >= ERROR)
    if state.value("robot_speaking") == "True":
        advice = f"It listens again once {state.namespace}/robot_speaking is false."
        yield Diagnosis(WARN, "The robot is speaking, so the input is muted.", advice)
    silent = [status for status in state.statuses if status.fault == Fault.SILENT_INPUT]
    if silent and not state.is_anyone_speaking:
        advice = (
            "Unmute it, or choose another with device:= or channel:=. "
            f"To test it, run {DOCTOR}. A noise gate also looks like this."
        )
        yield Diagnosis(WARN, "The input is silent: the microphone is muted or dead.", advice)
    for status in state.statuses:
        if status.level == WARN and status not in silent:
            yield Diagnosis(WARN, _quote(status))
    if len(state.publishers) > 1:
        headline = f"{state.topic} has {len(state.publishers)} publishers, mixed here."
        advice = "Give each set of nodes a namespace. One that was killed still counts for a while."
        yield Diagnosis(WARN, headline, advice)
    if _runs_without_interpreter(state):
        yield Diagnosis(WARN, f"{NODES[-1]} is not running, so there are no summaries or moods.")


def _of_speech(state: MonitorState) -> Diagnosis:
    if state.only_voice is not None and state.voices and not state.shown:
        names = dict.fromkeys([*reversed(state.voices), *state.people.by_name()])
        advice = f"Heard so far: {_some(name or 'no id' for name in names)}."
        return Diagnosis(WARN, f"The voice '{state.only_voice}' has not spoken.", advice)
    if state.is_anyone_speaking:
        return Diagnosis(OK, "Someone is talking.")
    headline = "Listening. Nobody is talking."
    if state.value("source") == "voices":
        return Diagnosis(OK, headline, "Only the voices on /humans/voices/tracked are heard.")
    if state.voices:
        return Diagnosis(OK, headline)
    advice = f"Say a sentence. If the input level does not rise, run {DOCTOR}."
    return Diagnosis(OK, headline, advice)


def _quote(status: ReportedStatus) -> str:
    return f"{status.node}: {status.message}."


def _some(names: Iterable[str]) -> str:
    return some_of(names, MAX_NAMES)
