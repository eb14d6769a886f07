"""Runs one node, or all of them composed, until the process ends."""

import signal
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from rclpy.duration import Duration
from std_msgs.msg import Empty

from affect_sensing.errors import AffectError
from affect_sensing.live.pipeline import LivePipeline
from affect_sensing.live.saved_state import SavedState
from affect_sensing.live.speaker_gate import SpeakerGate
from affect_sensing.ros import topics
from affect_sensing.ros.inputs.inbox import Inbox
from affect_sensing.ros.inputs.speakers import follow_speakers
from affect_sensing.ros.nodes.affect_estimator import AffectEstimator
from affect_sensing.ros.nodes.affect_interpreter import AffectInterpreter
from affect_sensing.ros.nodes.audio_capture import AudioCapture
from affect_sensing.ros.nodes.diagnostics import Diagnostics
from affect_sensing.ros.nodes.feature_extractor import FeatureExtractor
from affect_sensing.ros.nodes.stage_node import AnyNode, Host, wait_until
from affect_sensing.ros.nodes.turn_detector import TurnDetector
from affect_sensing.ros.parameters.declaring import CommandLine
from affect_sensing.ros.startup.ending import Ending
from affect_sensing.ros.startup.spinning import ros_context, spinning

NODE_CLASSES: list[type[AnyNode]] = [
    AudioCapture,
    TurnDetector,
    FeatureExtractor,
    AffectEstimator,
    AffectInterpreter,
]
"""In the order in which the audio passes through them."""
# Fast DDS asks its subscribers what they have received only every three seconds.
RECEIPT_SECONDS = 7
ANSWER_SECONDS = 2


def run_nodes(
    names: Sequence[str], overrides: Mapping[str, str], arguments: Sequence[str], ending: Ending
) -> None:
    """Run the named nodes, with ``--set``'s overrides and the process's own arguments."""
    command_line = CommandLine(overrides, arguments)
    with ros_context(arguments), ExitStack() as cleanup:
        nodes = [kind(command_line) for kind in NODE_CLASSES if kind.NAME in names]
        host = _connect(nodes, ending)
        cleanup.callback(_stop, host)
        try:
            _run(host)
        except AffectError:
            host.saved.discard()
            raise
        # A launcher restarts a process that crashed, or one of several that was terminated.
        if len(nodes) > 1 or ending.signal != signal.SIGTERM:
            host.saved.discard()


def _connect(nodes: Sequence[AnyNode], ending: Ending) -> Host:
    first = nodes[0]
    pipeline = LivePipeline([node.slot for node in nodes], first.settings.max_delay)
    saved = SavedState(f"{first.context.get_domain_id()} {first.get_fully_qualified_name()}")
    last = nodes[-1]
    gate = SpeakerGate(
        lambda: int(last.get_clock().now().nanoseconds),
        lambda fault: last.report(f"refused an id on {topics.SPEAKER}: {fault}"),
    )
    host = Host(nodes, pipeline, Inbox(first.report), saved, ending, gate)
    for node in nodes:
        node.join(host)
    if last.READS_SPEAKERS:
        pipeline.screen = gate.screen
        follow_speakers(last)
    if last.READS_SPEAKERS and not any(isinstance(node, AffectEstimator) for node in nodes):
        _follow_resets(last)
    host.inbox.on_tick.append(saved.touch)
    return host


def _follow_resets(node: AnyNode) -> None:
    """The estimator answers ``affect/reset``, and tells the other processes."""

    def forget(_message: Empty) -> None:
        with node.host.pipeline.lock:
            node.forget_people()

    node.create_subscription(Empty, topics.FORGET, forget, 10)


def _run(host: Host) -> None:
    def work() -> None:
        host.pipeline.run()
        host.ending.finish()

    host.ending.start_thread(work, "pipeline")
    # The source starts last, so that the others are ready for it.
    starting = [node for node in reversed(host.nodes) if node.settings.autostart]
    for node in starting:
        node.step_alone(node.trigger_configure)
    for node in starting:
        node.step_alone(node.trigger_activate)
    host.inbox.on_tick.append(Diagnostics(host.nodes).update)
    with spinning(host.nodes, host.ending), host.inbox.serving(host.ending):
        host.ending.wait()
        _wait_for_receipts(host)


def _wait_for_receipts(host: Host) -> None:
    """A busy subscriber may learn that a publisher has left first, and drop its last messages."""
    publishers = [publisher for node in host.nodes for publisher in node.stream_publishers]
    a_moment = Duration(seconds=0.1)
    wait_until(lambda: host.ending.signal or not host.nodes[-1].owes_answers(), ANSWER_SECONDS)
    wait_until(
        lambda: host.ending.signal or all(p.wait_for_all_acked(a_moment) for p in publishers),
        RECEIPT_SECONDS,
    )


def _stop(host: Host) -> None:
    for node in host.nodes:
        node.halt()
    host.pipeline.backlog.close()
    for node in host.nodes:
        node.wait_for_delivery()
        node.destroy_node()
