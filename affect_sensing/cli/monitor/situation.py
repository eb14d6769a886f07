"""Why estimates are or are not arriving, and what to do about it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from affect_sensing.cli.monitor.watch import ERROR, OK, WARN, Report, Watch

# DDS participants announce themselves every three seconds, and then a report takes up to one.
SEARCH_SECONDS = 5.0
# These two are audio_capture's words.
NO_AUDIO, SILENT = "no audio is arriving", "the input is silent"
DOCTOR = "affect-sensing doctor"


@dataclass(frozen=True)
class Situation:
    level: int
    headline: str
    advice: str = ""
    without_level: str = ""
    """Why there is no input level. A node goes on reporting its last one when the audio stops."""
    commands: Sequence[str] = ()
    """What to type, after the advice."""


def assess(watch: Watch) -> Situation:
    """The first thing that is wrong, in the order in which a user would have to mend them."""
    if not watch.reports:
        return _without_nodes(watch)
    return _of_nodes(watch) or _of_input(watch) or _of_warnings(watch) or _of_speech(watch)


def _without_nodes(watch: Watch) -> Situation:
    place, others = watch.place, [namespace or "/" for namespace in watch.other_namespaces]
    if watch.lost_nodes:
        advice = (
            "A file source ends them once it has played. Otherwise their terminal or log says why, "
            "unless the network is down. The monitor goes on when they are back."
        )
        if others:
            advice = f"Their terminal or log says why. Others run in the namespace {_some(others)}."
        return Situation(ERROR, "The nodes have stopped or died.", advice, "unknown")
    if watch.now < SEARCH_SECONDS:
        return Situation(OK, "Looking for the nodes.", without_level="unknown")
    if watch.publishers:
        headline = f"{place.topic} has a publisher, but no node reports on /diagnostics."
        advice = "The nodes may still be starting. Or it is a recording, or the topic is remapped."
        return Situation(WARN, headline, advice, "unknown")
    if others:
        headline = f"The nodes are in another namespace: {_some(others)}."
        advice = f"Start the monitor with --namespace {others[0]}"
        return Situation(ERROR, headline, advice, "unknown")
    reach = " This terminal is set to look on this machine only." if place.local_only else ""
    advice = (
        "Start them in another terminal: scripts/run source:=microphone, or your launch file. "
        f"If they are running, give both terminals the same ROS_DOMAIN_ID.{reach}"
    )
    return Situation(ERROR, f"No nodes were found on ROS domain {place.domain}.", advice, "unknown")


def _of_nodes(watch: Watch) -> Situation | None:
    reports, nodes = watch.reports, watch.place.nodes
    idle = [report for report in reports if report.values.get("active") == "False"]
    is_capturing = any("level_db" in r.values and r.level < ERROR for r in reports if r not in idle)
    without_level = "" if is_capturing else "unknown"
    if failed := [report for report in idle if report.level >= ERROR]:
        advice = "Mend that, then configure and activate the node again."
        return Situation(ERROR, _quote(failed[0]), advice, without_level)
    # Counted and not named, as a launch file may rename them.
    if len(reports) < len(nodes):
        if watch.lost_nodes:
            headline = f"Stopped or died: {_some(sorted(watch.lost_nodes))}."
        else:
            running = {report.node for report in reports}
            headline = f"Not running yet: {_some(node for node in nodes if node not in running)}."
        advice = "All four nodes are needed. Their terminal or log says what went wrong."
        return Situation(ERROR, headline, advice, without_level)
    if idle:
        names = "all four nodes" if idle == reports else _some(report.node for report in idle)
        advice = "Start them without autostart:=false, or bring each one up, like this:"
        change = f"ros2 lifecycle set {watch.place.namespace}/{idle[0].node}"
        commands = (f"{change} configure", f"{change} activate")
        return Situation(WARN, f"Inactive: {names}.", advice, without_level, commands)
    return None


def _of_input(watch: Watch) -> Situation | None:
    capture = next((report for report in watch.reports if "level_db" in report.values), None)
    if capture is None:
        return None
    source = watch.value("source")
    if capture.level >= ERROR:
        advice = {
            "microphone": f"Check the microphone's cable and the sound server, or run {DOCTOR}.",
            "topic": "Check that your driver is publishing on the topic that audio_topic names.",
        }.get(source, "The nodes' terminal or log may say more.")
        cause = capture.message.removeprefix(NO_AUDIO).removeprefix(": ")
        return Situation(ERROR, f"No audio is arriving{cause and ': '}{cause}.", advice, "no audio")
    if watch.value("robot_speaking") == "True":
        advice = f"It listens again once {watch.place.namespace}/robot_speaking is false."
        return Situation(WARN, "The robot is speaking, so the input is muted.", advice, "muted")
    if capture.message.startswith(SILENT) and not _is_anyone_speaking(watch):
        advice = (
            "Unmute it, or choose another with device:= or channel:=. "
            f"To test it, run {DOCTOR}. A noise gate also looks like this."
        )
        return Situation(WARN, "The input is silent: the microphone is muted or dead.", advice)
    return None


def _of_warnings(watch: Watch) -> Situation | None:
    faults = [r for r in watch.reports if r.level > OK and not r.message.startswith(SILENT)]
    if faults:
        worst = max(faults, key=lambda report: report.level)
        return Situation(min(worst.level, ERROR), _quote(worst))
    if len(watch.publishers) > 1:
        headline = f"{watch.place.topic} has {len(watch.publishers)} publishers, mixed here."
        advice = "Give each set of nodes a namespace. One that was killed still counts for a while."
        return Situation(WARN, headline, advice)
    return None


def _of_speech(watch: Watch) -> Situation:
    if watch.only_voice is not None and watch.voices and not watch.shown:
        advice = f"Heard so far: {_some(name or 'no id' for name in reversed(watch.voices))}."
        return Situation(WARN, f"The voice '{watch.only_voice}' has not spoken.", advice)
    if _is_anyone_speaking(watch):
        return Situation(OK, "Someone is talking.")
    headline = "Listening. Nobody is talking."
    if watch.value("source") == "voices":
        advice = "Only the voices on /humans/voices/tracked are heard."
        return Situation(OK, headline, advice, "no voice")
    if watch.voices:
        return Situation(OK, headline)
    advice = f"Say a sentence. If the input level does not rise, run {DOCTOR}."
    return Situation(OK, headline, advice)


def _is_anyone_speaking(watch: Watch) -> bool:
    return any(voice.speaking for voice in watch.voices.values())


def _quote(report: Report) -> str:
    return f"{report.node}: {report.message}."


def _some(names: Iterable[str], limit: int = 4) -> str:
    listed = list(names)
    rest = f" and {len(listed) - limit} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + rest
