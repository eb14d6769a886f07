"""The ``affect_interpreter`` node."""

from collections.abc import Callable

from affect_sensing_msgs import msg
from rclpy.parameter import Parameter

from affect_sensing.conversation.interpreter import LAG_NS, Interpreter
from affect_sensing.conversation.moods import MOODS
from affect_sensing.live.all_voices import AllVoices
from affect_sensing.live.faults import Fault
from affect_sensing.model.folder import load_model
from affect_sensing.ros import messages, topics
from affect_sensing.ros.nodes.affect_estimator import AffectEstimator
from affect_sensing.ros.nodes.last_turn import LastTurnService
from affect_sensing.ros.nodes.stage_node import Host, StageNode
from affect_sensing.ros.parameters.settings import TUNABLE, InterpreterNodeSettings
from affect_sensing.stream import Finding, Marker, MoodChange, Result, Summary


class AffectInterpreter(StageNode[InterpreterNodeSettings, Result, Finding]):
    NAME = "affect_interpreter"
    READS_SPEAKERS = True
    IS_OPTIONAL = True
    settings_class = InterpreterNodeSettings

    def join(self, host: Host) -> None:
        super().join(host)
        self._interpreter: Interpreter | None = None
        self._has_labels = False
        self._summaries = self.advertise(msg.TurnSummary, topics.SUMMARY, topics.LATCHED)
        self._moods = self.advertise(msg.Mood, topics.MOOD, topics.RESULTS)
        self._service = LastTurnService(self, self._active_interpreter)
        self._markers = None
        if self.settings.publish_markers:
            from affect_sensing.ros.nodes.rviz import RvizMarkers

            self._markers = RvizMarkers(self, self.settings.marker_frame, self._active_interpreter)
        tuned = host.saved.restored.get("tuned_moods", {})
        self.set_parameters_atomically([Parameter(name, value=tuned[name]) for name in tuned])

    def create_stage(self) -> AllVoices:
        # A rule fits only its own model's estimates, so the estimator's choice counts if known.
        chooser = next((n for n in self.host.nodes if isinstance(n, AffectEstimator)), self)
        card = load_model(chooser.settings.model).card
        self._has_labels = card.labels is not None
        for mood, needed in MOODS.items():
            if card.dimensions and (absent := set(needed).difference(card.dimensions)):
                self.get_logger().info(f"The model lacks {min(absent)}, so nobody sounds {mood}")
        self._interpreter = Interpreter(card.labels, self.settings, self.report)
        return AllVoices(self._interpreter, self._on_fault)

    def input_link(self) -> messages.Link[Result]:
        return messages.RESULT_LINK

    def retune(self, settings: InterpreterNodeSettings) -> None:
        self.host.saved.save(tuned_moods=settings.model_dump(include=set(TUNABLE)))
        with self.host.pipeline.lock:
            self.settings = settings
            if self._interpreter:
                self._interpreter.settings = settings

    def stop(self) -> None:
        with self.host.pipeline.lock:
            self._ask(lambda interpreter: interpreter.flush() + interpreter.forget())
            super().stop()

    def unload(self) -> None:
        super().unload()
        self._interpreter = None

    def forget_people(self) -> None:
        self._ask(Interpreter.forget)

    def tick(self) -> None:
        super().tick()
        now_ns, lock = self.host.gate.audio_now_ns, self.host.pipeline.lock
        # The inbox must not wait for the stages.
        if now_ns is not None and lock.acquire(blocking=False):
            try:
                self._ask(lambda interpreter: interpreter.advance(now_ns - LAG_NS))
            finally:
                lock.release()

    def on_result(self, result: Finding | Marker) -> None:
        if isinstance(result, Summary):
            self._summaries.publish(messages.to_summary(result))
        elif isinstance(result, MoodChange):
            self._moods.publish(messages.to_mood(result))
        if self._markers and isinstance(result, Summary | MoodChange):
            self._markers.follow(result)
        self._service.wake()

    def measures(self) -> dict[str, object]:
        return super().measures() | {
            "people": self._interpreter.people if self._interpreter else 0,
            "has_labels": self._has_labels,
            "waiting_calls": len(self._service.waiting),
            "summary_subscribers": self._summaries.get_subscription_count(),
            "mood_subscribers": self._moods.get_subscription_count(),
        }

    def _active_interpreter(self) -> Interpreter | None:
        return self._interpreter if self.slot.stage else None

    def _ask(self, question: Callable[[Interpreter], list[Finding]]) -> None:
        if interpreter := self._active_interpreter():
            for finding in question(interpreter):
                self.on_result(finding)

    def _on_fault(self, error: Exception) -> None:
        # Its text could hold something of a person.
        self.report(f"the interpreter failed with {type(error).__name__}", Fault.PLUGIN_FAILED)
