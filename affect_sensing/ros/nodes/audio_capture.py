"""The ``audio_capture`` node."""

import itertools
import math
import threading
import time
from collections import deque
from functools import partial
from pathlib import Path

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.meter import MAX_CLIPPED_SHARE, Meter
from affect_sensing.audio.source import Block, Source, SourceContext
from affect_sensing.errors import AffectError, unknown
from affect_sensing.live.faults import Fault
from affect_sensing.live.intake import Gatherer, Intake
from affect_sensing.live.pipeline import PerVoice
from affect_sensing.live.supervisor import Supervisor
from affect_sensing.ros import topics
from affect_sensing.ros.inputs.inbox import TICK_SECONDS
from affect_sensing.ros.inputs.robot_state import RobotSpeaking, follow_voice_id
from affect_sensing.ros.messages import Link
from affect_sensing.ros.nodes.diagnostics import Problem, node_name, worst
from affect_sensing.ros.nodes.stage_node import Host, StageNode, wait_until
from affect_sensing.ros.parameters.settings import DISCOVERY_SECONDS, CaptureNodeSettings
from affect_sensing.stream import Audio, Cut, Marker
from affect_sensing.support import registry
from affect_sensing.support.escaping import printable

DRAIN_SECONDS = 0.2
CONNECT_SECONDS = 10
# Two people on the two sides of stereo change the channel with every turn.
CHANNEL_LOG_SECONDS = 3


class AudioCapture(StageNode[CaptureNodeSettings, Block, Audio]):
    NAME = "audio_capture"
    settings_class = CaptureNodeSettings

    def join(self, host: Host) -> None:
        super().join(host)
        gatherer = Gatherer(host.pipeline.backlog.put, self._due_ns, self.settings.idle_wait)
        self._intake = Intake(gatherer, self._now_ns, self.settings)
        self._meter = Meter()
        self._is_simulated = self.get_parameter("use_sim_time").value
        self._channel, self._logged_channel = deque([""], maxlen=1), ("", -math.inf)
        self._supervisor: Supervisor | None = None
        self._source_name, self._lost_seconds = "", 0.0
        self._is_live, self._expects_audio = True, False
        if self.settings.publish_audio and not self.stream_publishers:
            self.publish_output()
        follow_voice_id(self, self._intake)
        self.robot = RobotSpeaking(self) if self.settings.mute_while_speaking else None
        if self.robot:
            self.robot.tell(self._intake.set_robot_speaking)

    def create_stage(self) -> PerVoice[Block, Audio]:
        self._source_name = _plugin_for(self.settings.source)
        registry.check("source", self._source_name, self.settings.source_options)
        channel, meter = self.settings.channel, self._meter
        return PerVoice(
            lambda: Capture(channel, meter=meter, on_channel=self._channel.append), self._refuse
        )

    def output_link(self) -> Link[Audio]:
        from affect_sensing.ros.inputs.audio_messages import AUDIO_LINK, Info, audio_info

        self.create_publisher(Info, topics.AUDIO_INFO, topics.LATCHED).publish(audio_info())
        return AUDIO_LINK

    def start(self) -> None:
        context = SourceContext(self.settings, self._now_ns, self.report, self)
        name, options = self._source_name, self.settings.source_options
        create = partial(registry.create, "source", name, context, options=options)
        supervisor = Supervisor(name, create, self._intake, self.host.pipeline.backlog)
        # Under a manager, a microphone may come later. Without one, it must be there.
        if not self.is_managed:
            supervisor.open()
        super().start()

        def prepare(source: Source) -> None:
            self._is_live = source.live
            self._wait_until_heard(supervisor.closed)
            # If this process replaces one that was killed, that one's turns are still open.
            self._intake.deliver(Marker(Cut.LEAVE_ALL))
            # A driver has yet to be found.
            self._intake.stalls_in = DISCOVERY_SECONDS if source.live else math.inf
            self._expects_audio = not getattr(source, "intermittent", False)
            if not supervisor.closed.is_set():
                self.get_logger().info(f"Listening to {printable(self._describe_source())}")

        def log_failure(message: str) -> None:
            self.problem_log.log(Problem(Fault.SOURCE_FAILED, message))

        self._supervisor, self._expects_audio = supervisor, False
        self.host.ending.start_thread(lambda: supervisor.run(prepare, log_failure), "source")

    def stop(self) -> None:
        if self._supervisor:
            self._supervisor.close()
        self._intake.deliver(Marker(Cut.BREAK_ALL))  # It releases the gathered audio.
        self.host.pipeline.backlog.wait_until_done(DRAIN_SECONDS)
        super().stop()

    def tick(self) -> None:
        super().tick()
        self._intake.tick(TICK_SECONDS)
        self._is_simulated = self.get_parameter("use_sim_time").value
        logged, at = self._logged_channel
        if self._channel[0] != logged and time.monotonic() - at > CHANNEL_LOG_SECONDS:
            self._logged_channel = self._channel[0], time.monotonic()
            self.get_logger().info(f"Using {self._channel[0]}")
        if self._intake.lost_seconds > self._lost_seconds:
            self._lost_seconds = self._intake.lost_seconds
            self.report("audio is being lost before it reaches this node", Fault.LOST_AUDIO)

    def problems(self) -> list[Problem]:
        problems, levels = super().problems(), self._meter.latest
        if self.is_active and self._supervisor and self._supervisor.fault:
            return [*problems, Problem(Fault.SOURCE_FAILED, self._supervisor.fault)]
        if not (self.is_active and self._expects_audio):
            return problems
        if self._intake.is_stalled:
            cause = worst(problem for problem in problems if problem.fault is Fault.BAD_INPUT)
            because = cause.message if cause else ""
            return [*problems, Problem(Fault.NO_AUDIO, "no audio is arriving", because)]
        if levels.is_dead:
            message = "the input is silent: the microphone is muted or dead"
            problems.append(Problem(Fault.SILENT_INPUT, message))
        if levels.clipped_share > MAX_CLIPPED_SHARE:
            message = "the input is clipping: lower the microphone's gain"
            problems.append(Problem(Fault.CLIPPING, message))
        return problems

    def measures(self) -> dict[str, object]:
        return super().measures() | {
            "source": printable(self.settings.source),
            "level_db": self._meter.latest.level_db,
            "clipped_share": self._meter.latest.clipped_share,
            "lost_audio_s": self._intake.lost_seconds,
            "robot_speaking": self._intake.muting.is_speaking,
        }

    def _wait_until_heard(self, closed: threading.Event) -> None:
        """A live source waits a little for the other processes. A recording plays only once, so it
        waits for all the nodes however long they take, and then for subscribers."""
        if not wait_until(lambda: closed.is_set() or self._is_connected(), CONNECT_SECONDS):
            self.report("the other nodes are not all connected and active", Fault.NOT_CONNECTED)
        if self._is_live:
            return
        wait_until(lambda: closed.is_set() or self._is_connected(), math.inf)
        # One subscriber says nothing of the others, which DDS can take seconds more to find.
        closed.wait(self.settings.discovery_wait)
        wait_until(lambda: closed.is_set() or not self._is_interpreter_due(), CONNECT_SECONDS)
        topic, timeout = self.resolve_topic_name(topics.ESTIMATE), self.settings.subscriber_timeout
        wait_until(lambda: closed.is_set() or self.count_subscribers(topic), timeout)

    def _is_interpreter_due(self) -> bool:
        """Whether an interpreter runs in a process of its own, and does not listen yet."""
        summary, result = map(self.resolve_topic_name, (topics.SUMMARY, topics.RESULT))
        is_there = len(self.host.nodes) == 1 and self.count_publishers(summary)
        return bool(is_there and not self.count_subscribers(result))

    def _is_connected(self) -> bool:
        if len(self.host.nodes) > 1:
            return self._is_live or all(n.is_active or n.IS_OPTIONAL for n in self.host.nodes)
        # Each topic must have a node that reads it and publishes the next.
        for topic, following in itertools.pairwise(map(self.resolve_topic_name, topics.CHAIN)):
            readers = set(map(node_name, self.get_subscriptions_info_by_topic(topic)))
            if readers.isdisjoint(map(node_name, self.get_publishers_info_by_topic(following))):
                return False
        return all(publisher.get_subscription_count() for publisher in self.stream_publishers)

    def _describe_source(self) -> str:
        if self._source_name == "topic":
            return str(self.resolve_topic_name(self.settings.audio_topic))
        return f"{self.settings.source} {self.settings.device}".strip()

    def _due_ns(self, voice_id: str) -> float:
        # Whoever reads the audio's topic cannot say when they need it, and simulated time may run
        # at any speed while a source rests.
        if self.stream_publishers or self._is_simulated:
            return -math.inf
        return self.host.pipeline.due_ns(voice_id)

    def _now_ns(self) -> int:
        # The node's clock gives the same, but costs as much as all else that is done for a chunk.
        return int(self.get_clock().now().nanoseconds) if self._is_simulated else time.time_ns()

    def _refuse(self, error: Exception) -> None:
        message = registry.describe_fault("source", self._source_name, error)
        if not self._is_live:
            raise AffectError(message) from error
        self.report(message, Fault.SOURCE_FAILED)


def _plugin_for(source: str) -> str:
    names = [name for name in registry.names("source") if name != "file"]
    if source in names:
        return source
    path = Path(source).expanduser()
    if source and (path.exists() or path.suffix or len(path.parts) > 1):
        return "file"
    raise AffectError(f"{unknown('source', source, names)}, or an audio file")
