"""The ``audio_capture`` node."""

import math
import time
from collections.abc import Sequence
from pathlib import Path

from affect_sensing.audio.capture import Capture
from affect_sensing.audio.meter import MAX_CLIPPED_SHARE, Meter
from affect_sensing.audio.source import Source, SourceContext
from affect_sensing.errors import AffectError, unknown
from affect_sensing.live.gathering import Gatherer
from affect_sensing.live.intake import Intake
from affect_sensing.live.supervisor import Supervisor
from affect_sensing.live.voices import PerVoice
from affect_sensing.pipeline import Stage
from affect_sensing.ros import topics
from affect_sensing.ros.ending import Ending
from affect_sensing.ros.inputs.robot_state import RobotSpeaking, follow_voice_id
from affect_sensing.ros.nodes.diagnostics import ERROR, WARN, Health
from affect_sensing.ros.nodes.readiness import wait_for_graph
from affect_sensing.ros.nodes.stage_node import StageNode
from affect_sensing.ros.parameters.declaring import CommandLine
from affect_sensing.ros.parameters.settings import CaptureNodeSettings
from affect_sensing.stream import Audio, Cut, Marker
from affect_sensing.support import registry
from affect_sensing.support.escaping import printable

DRAIN_SECONDS = 0.2


class AudioCapture(StageNode):
    def __init__(self, command_line: CommandLine, ending: Ending) -> None:
        super().__init__("audio_capture", CaptureNodeSettings, command_line)
        self.composed_with: Sequence[StageNode] = ()
        self._ending = ending
        self._gatherer = Gatherer(self.backlog.put, self._earliest_due_ns, self.settings.idle_wait)
        self._intake = Intake(self._gatherer.put, self._now_ns, self.settings.echo_tail)
        self._meter = Meter()
        self._supervisor: Supervisor | None = None
        self._source_name = ""
        self._is_live = True
        self._is_listening = False
        self.chores.append(self._intake.end_stalled_turns)
        follow_voice_id(self, self._intake)
        if self.settings.mute_while_speaking:
            RobotSpeaking(self, self._intake)

    def create_stage(self) -> Stage:
        self._source_name = _plugin_for(self.settings.source)
        registry.check("source", self._source_name, self.settings.source_options)
        return PerVoice(lambda: Capture(self.settings.channel, meter=self._meter), self._refuse)

    def use_topics(self) -> None:
        self.publish_audio()

    def publish_audio(self) -> None:
        """Publish the audio as well as handing it on."""
        from affect_sensing.ros.inputs import audio_messages as messages

        info = messages.audio_info()
        self.create_publisher(type(info), topics.AUDIO_INFO, topics.LATCHED).publish(info)
        publisher = self.advertise(messages.Stamped, topics.AUDIO, topics.STREAM)
        hand_on = self.output

        def output(audio: Audio | Marker) -> None:
            if isinstance(audio, Audio) or not self.composed_with:
                publisher.publish(messages.to_audio(audio))
            hand_on(audio)

        self.output = output

    def start(self, *, managed: bool) -> None:
        context = SourceContext(self.settings, self._now_ns, self.report, self, self._patience)
        name, options = self._source_name, self.settings.source_options
        supervisor = Supervisor(
            name,
            lambda: registry.create("source", name, context, options=options),
            self._intake,
            wait_for_room=self.backlog.wait_until_empty,
        )
        # Under a manager, a microphone may come later. Without one, it must be there.
        if not managed:
            supervisor.open()

        def prepare(source: Source) -> None:
            self._is_live = source.live
            wait_for_graph(self, self.composed_with, supervisor.closed, live=source.live)
            # If this process replaces one that was killed, that one's turns are still open.
            self._intake.deliver(Marker(Cut.LEAVE_ALL))
            self._intake.expect_audio()
            self._is_listening = not getattr(source, "intermittent", False)
            if not supervisor.closed.is_set():
                self.get_logger().info(f"Listening to {printable(self._describe_source())}")

        self._supervisor, self._is_listening = supervisor, False
        self._ending.start_thread(lambda: supervisor.run(prepare, self._log_error), "source")

    def stop(self) -> None:
        if self._supervisor:
            self._supervisor.close()
        self._intake.deliver(Marker(Cut.BREAK_ALL))  # It releases the gathered audio.
        self.backlog.wait_until_done(DRAIN_SECONDS)

    def health(self) -> Health:
        levels, intake = self._meter.latest, self._intake
        health = (
            super()
            .health()
            .adding(
                source=printable(self.settings.source),
                level_db=levels.level_db,
                clipped_share=levels.clipped_share,
                lost_audio_s=intake.lost_seconds,
                robot_speaking=intake.robot_speaking,
            )
        )
        if self.is_active and self._supervisor and self._supervisor.fault:
            return health.at_least(ERROR, printable(self._supervisor.fault))
        if not (self.is_active and self._is_listening):
            return health
        if intake.is_stalled and not intake.robot_speaking:
            cause = f": {health.message}" if health.level == WARN else ""
            return health.at_least(ERROR, f"no audio is arriving{cause}")
        if levels.is_dead:
            health = health.at_least(WARN, "the input is silent: the microphone is muted or dead")
        if levels.clipped_share > MAX_CLIPPED_SHARE:
            health = health.at_least(WARN, "the input is clipping: lower the microphone's gain")
        return health

    def _log_error(self, fault: str) -> None:
        self.get_logger().error(printable(fault))

    def _describe_source(self) -> str:
        if self._source_name == "topic":
            return str(self.resolve_topic_name(self.settings.audio_topic))
        return f"{self.settings.source} {self.settings.device}".strip()

    def _earliest_due_ns(self, voice_id: str) -> float:
        if self.stream_publishers:
            return -math.inf  # Whoever reads the audio's topic cannot say when they need it.
        return min([node.due_ns(voice_id) for node in self.composed_with])

    def _patience(self, voice_id: str) -> float:
        if self._is_simulated():
            return 0.0  # Simulated time may run at any speed, or jump, while a source rests.
        return self._gatherer.patience(voice_id or self._intake.voice_id)

    def _now_ns(self) -> int:
        # The node's clock gives the same, but costs as much as all else that is done for a chunk.
        return int(self.get_clock().now().nanoseconds) if self._is_simulated() else time.time_ns()

    def _is_simulated(self) -> bool:
        return bool(self.get_parameter("use_sim_time").value)

    def _refuse(self, error: Exception) -> None:
        fault = registry.describe_fault("source", self._source_name, error)
        if not self._is_live:
            raise AffectError(fault) from error
        self.report(fault, ERROR)


def _plugin_for(source: str) -> str:
    names = [name for name in registry.names("source") if name != "file"]
    if source in names:
        return source
    path = Path(source).expanduser()
    if source and (path.exists() or path.suffix or len(path.parts) > 1):
        return "file"
    raise AffectError(f"{unknown('source', source, names)}, or an audio file")
