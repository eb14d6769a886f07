"""What the nodes share: a stage between an input and an output, in a process with others."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from rclpy.duration import Duration
from rclpy.parameter import Parameter
from rclpy.publisher import Publisher

from affect_sensing.errors import AffectError
from affect_sensing.live.faults import Fault
from affect_sensing.live.pipeline import In, LivePipeline, Out, PerVoice, Slot
from affect_sensing.live.saved_state import SavedState
from affect_sensing.live.speaker_gate import SpeakerGate
from affect_sensing.model.folder import Model, load_model
from affect_sensing.ros import topics
from affect_sensing.ros.inputs.inbox import Inbox
from affect_sensing.ros.inputs.rcl import Receipt
from affect_sensing.ros.messages import Link
from affect_sensing.ros.nodes.diagnostics import Problem, ProblemLog
from affect_sensing.ros.nodes.lifecycle import ManagedNode
from affect_sensing.ros.parameters.declaring import CommandLine, declare_settings
from affect_sensing.ros.parameters.settings import TUNABLE, NodeSettings
from affect_sensing.ros.startup.ending import Ending
from affect_sensing.stream import Cut, Marker, Speaker
from affect_sensing.support.registry import describe_fault

DELIVERY_SECONDS = 0.4
POLL_SECONDS = 0.05

OwnSettings = TypeVar("OwnSettings", bound=NodeSettings)


@dataclass(frozen=True)
class Host:
    """The process that a node runs in."""

    nodes: Sequence["AnyNode"]
    pipeline: LivePipeline
    inbox: Inbox
    saved: SavedState
    ending: Ending
    gate: SpeakerGate


class StageNode(ManagedNode, Generic[OwnSettings, In, Out]):
    """A node around a stage that takes ``In`` and gives ``Out``.

    Within a process, the pipeline hands each node's results to the next. The first node reads its
    ``input_link`` if it has one, and the last publishes its ``output_link`` if it has one.
    """

    NAME: ClassVar[str]
    READS_SPEAKERS: ClassVar[bool] = False
    """Whether its stage needs the ids on ``affect/speaker``."""
    IS_OPTIONAL: ClassVar[bool] = False
    """Whether the nodes before it run without it."""
    WAITS_FOR_READER: ClassVar[bool] = True
    settings_class: type[OwnSettings]
    host: Host

    def __init__(self, command_line: CommandLine) -> None:
        super().__init__(self.NAME)
        self.settings = declare_settings(self, self.settings_class, command_line, self.retune)
        self.slot: Slot[In, Out] = Slot(self.on_result)
        self.stage: PerVoice[In, Out] | None = None
        self.signature = ""
        """Of the features that its model makes or takes, if it has a model."""
        self.problem_log = ProblemLog(self.get_logger())
        self.stream_publishers: list[Publisher] = []
        self._output: tuple[Publisher, Link[Out]] | None = None
        self._dropped_pieces = 0

    def create_stage(self) -> PerVoice[In, Out]:
        raise NotImplementedError

    def input_link(self) -> Link[In] | None:
        return None

    def output_link(self) -> Link[Out] | None:
        return None

    def retune(self, settings: OwnSettings) -> None:
        """Take the settings after a change of a ``TUNABLE`` one, and save those for a restart."""
        self.settings = settings
        self.host.saved.save(**{self.NAME: settings.model_dump(include=set(TUNABLE))})

    def restore_tuning(self) -> None:
        """Repeat the changes that were made to this node in a process that was killed."""
        tuned = self.host.saved.restored.get(self.NAME, {})
        self.set_parameters_atomically([Parameter(name, value=tuned[name]) for name in tuned])

    def forget_people(self) -> None:
        """Obey ``affect/reset``. The pipeline's lock is held."""

    def join(self, host: Host) -> None:
        """Take a place in a process, once, before any transition."""
        self.host = host
        host.inbox.on_tick.append(self.tick)
        if self is host.nodes[-1]:
            self.publish_output()
        if self is host.nodes[0] and (link := self.input_link()):
            self._subscribe_once_heard(link)

    def publish_output(self) -> None:
        if link := self.output_link():
            self._output = self.advertise(link.message_type, link.topic, topics.STREAM), link

    def on_result(self, result: Out | Marker) -> None:
        if isinstance(result, Speaker):
            return  # No link carries ids.
        if self._output and (self is self.host.nodes[-1] or not isinstance(result, Marker)):
            publisher, link = self._output
            publisher.publish(link.write(result))

    def load(self) -> None:
        self.stage = self.create_stage()

    def start(self) -> None:
        self.slot.stage = self.stage

    def stop(self) -> None:
        self.host.pipeline.take_out(self.slot)

    def unload(self) -> None:
        self.stage, self.signature = None, ""

    def use_model(self, name: str) -> Model:
        """Load a model, whose features must be those of the other nodes' models."""
        model = load_model(name)
        for other in self.host.nodes:
            if other is not self and other.signature not in ("", model.signature):
                raise AffectError(
                    f"{self.NAME} has a model with {model.signature} features, but {other.NAME} "
                    f"has one with {other.signature}. Give both the same model"
                )
        self.signature = model.signature
        return model

    def advertise(self, kind: type, topic: str, quality: Any) -> Publisher:
        publisher = self.create_publisher(kind, topic, quality)
        self.stream_publishers.append(publisher)
        return publisher

    def wait_for_delivery(self) -> None:
        for publisher in self.stream_publishers:
            publisher.wait_for_all_acked(Duration(seconds=DELIVERY_SECONDS))

    def report(self, message: str, fault: Fault = Fault.BAD_INPUT) -> None:
        """Show a problem on /diagnostics for a few seconds, and log it at most that often."""
        self.problem_log.report(Problem(fault, message))

    def reporter(self, kind: str, name: str) -> Callable[[Exception], None]:
        """A function that reports the errors of a plugin."""
        return lambda error: self.report(describe_fault(kind, name, error), Fault.PLUGIN_FAILED)

    def tick(self) -> None:
        """Called twice a second, on the inbox's thread."""
        dropped = self.host.pipeline.backlog.dropped_pieces
        if self is self.host.nodes[0] and dropped > self._dropped_pieces:
            self._dropped_pieces = dropped
            message = "the CPU cannot keep up, so the oldest audio is being dropped"
            self.report(message, Fault.DROPPED_AUDIO)

    def owes_answers(self) -> bool:
        """Whether a call of one of its services is under way."""
        return False

    def problems(self) -> list[Problem]:
        """All that is wrong at present."""
        failure = [Problem(Fault.TRANSITION_FAILED, str(self.failure))] if self.failure else []
        return failure + self.problem_log.recent()

    def measures(self) -> dict[str, object]:
        """The values for /diagnostics. Only a process's first node has a queue."""
        backlog, is_first = self.host.pipeline.backlog, self is self.host.nodes[0]
        measures: dict[str, object] = {
            "active": self.is_active,
            "queue_delay_s": backlog.delay * is_first,
            "dropped_pieces": backlog.dropped_pieces * is_first,
            "dropped_audio_s": backlog.dropped_seconds * is_first,
        }
        if self._output:
            measures["output_subscribers"] = self._output[0].get_subscription_count()
        return measures

    def _subscribe_once_heard(self, link: Link[In]) -> None:
        """Take input only once active and the output has a subscriber, so that none is lost."""
        inbox, backlog = self.host.inbox, self.host.pipeline.backlog

        def queue(receipt: Receipt) -> None:
            backlog.put(link.read(receipt.decode()))

        def check() -> None:
            output = self._output if self.WAITS_FOR_READER else None
            if self.is_active and (not output or output[0].get_subscription_count()):
                inbox.on_tick.remove(check)
                # If this process replaces one that was killed, that one's turns are still open.
                backlog.put(Marker(Cut.LEAVE_ALL))
                inbox.subscribe(self, link.message_type, link.topic, queue, topics.STREAM)

        inbox.on_tick.append(check)


AnyNode = StageNode[Any, Any, Any]


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    """Whether the condition came true within so many seconds."""
    deadline = time.monotonic() + seconds
    while not (is_met := condition()) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return bool(is_met)
