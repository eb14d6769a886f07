"""Runs one node, or all four composed, until the process ends."""

import itertools
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from affect_sensing.ros.ending import Ending
from affect_sensing.ros.messages import check_same_features
from affect_sensing.ros.nodes.affect_estimator import AffectEstimator
from affect_sensing.ros.nodes.audio_capture import AudioCapture
from affect_sensing.ros.nodes.diagnostics import Diagnostics
from affect_sensing.ros.nodes.feature_extractor import FeatureExtractor
from affect_sensing.ros.nodes.stage_node import StageNode
from affect_sensing.ros.nodes.turn_detector import TurnDetector
from affect_sensing.ros.parameters.declaring import CommandLine
from affect_sensing.ros.parameters.files import check_parameter_file
from affect_sensing.ros.spinning import ros_context, spinning


def run_nodes(
    names: Sequence[str], overrides: Mapping[str, str], arguments: Sequence[str], ending: Ending
) -> None:
    files = [Path(path) for flag, path in itertools.pairwise(arguments) if flag == "--params-file"]
    for path in files:
        check_parameter_file(path, "/")  # ROS's own parser would not say what is wrong.
    makers: dict[str, Callable[[CommandLine], StageNode]] = {
        "audio_capture": lambda command_line: AudioCapture(command_line, ending),
        "turn_detector": TurnDetector,
        "feature_extractor": FeatureExtractor,
        "affect_estimator": AffectEstimator,
    }
    with ros_context(arguments), ExitStack() as cleanup:
        nodes = [makers[name](CommandLine(overrides, files)) for name in names]
        cleanup.callback(_stop, nodes)
        _connect(nodes)
        nodes[-1].on_end = ending.finish
        ending.start_thread(lambda: _work(nodes[0]), "pipeline")
        for transition in ("trigger_configure", "trigger_activate"):
            # The source starts last, so that the others are ready for it.
            for node in reversed(nodes):
                if node.settings.autostart:
                    node.step_alone(getattr(node, transition))
        # Only a process's first node reads topics.
        with spinning(nodes, ending), nodes[0].inbox.serving(_chores_of(nodes), ending):
            ending.wait()


def _connect(nodes: Sequence[StageNode]) -> None:
    if len(nodes) == 1:
        nodes[0].use_topics()
        return
    capture, _, extractor, estimator = nodes
    for node, following in itertools.pairwise(nodes):
        node.output = following.receive
    capture.composed_with = nodes[1:]
    if capture.settings.publish_audio:
        capture.publish_audio()

    def hand_on(event: object) -> None:
        if extractor.signature and estimator.signature:
            check_same_features(extractor.signature, estimator.signature)
        estimator.receive(event)

    extractor.output = hand_on


def _work(first: StageNode) -> None:
    for piece in first.backlog:
        first.receive(piece)


def _chores_of(nodes: Sequence[StageNode]) -> Callable[[], None]:
    diagnostics = Diagnostics(nodes)

    def do_chores() -> None:
        for node in nodes:
            for chore in list(node.chores):
                chore()
        diagnostics.update()

    return do_chores


def _stop(nodes: Sequence[StageNode]) -> None:
    for node in nodes:
        node.halt()
    nodes[0].backlog.close()
    for node in nodes:
        node.wait_for_delivery()
        node.destroy_node()
