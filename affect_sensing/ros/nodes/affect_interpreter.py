"""The ``affect_interpreter`` node."""

from collections.abc import Callable

from affect_sensing_msgs import msg

from affect_sensing.conversation.interpreter import LAG_NS, Interpreter
from affect_sensing.conversation.moods import MOODS
from affect_sensing.conversation.words.model import load_text_model
from affect_sensing.live.all_voices import AllVoices
from affect_sensing.live.faults import Fault
from affect_sensing.model.folder import load_model
from affect_sensing.ros import messages, topics
from affect_sensing.ros.inputs.robot_state import RobotSpeaking
from affect_sensing.ros.inputs.transcripts import Transcripts
from affect_sensing.ros.nodes.affect_estimator import AffectEstimator
from affect_sensing.ros.nodes.audio_capture import AudioCapture
from affect_sensing.ros.nodes.diagnostics import Problem
from affect_sensing.ros.nodes.last_turn import LastTurnService
from affect_sensing.ros.nodes.stage_node import Host, StageNode
from affect_sensing.ros.parameters.settings import InterpreterNodeSettings
from affect_sensing.stream import Finding, Marker, MoodChange, Result, RobotSpeech, Summary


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
        topic = self.settings.transcript_topic
        self._transcripts = Transcripts(self, topic) if topic else None
        self._robot = self._find_robot() if topic else None
        if self._robot:
            self._robot.tell(lambda is_speaking, _time_ns: self._queue_robot_speech(is_speaking))
        self._service = LastTurnService(self, self._active_interpreter, reads_words=bool(topic))
        self._markers = None
        if self.settings.publish_markers:
            from affect_sensing.ros.nodes.rviz import RvizMarkers

            self._markers = RvizMarkers(self, self.settings.marker_frame, self._active_interpreter)
        self.restore_tuning()

    def create_stage(self) -> AllVoices:
        # A rule fits only its own model's estimates, so the estimator's choice counts if known.
        chooser = next((n for n in self.host.nodes if isinstance(n, AffectEstimator)), self)
        card = load_model(chooser.settings.model).card
        self._has_labels = card.labels is not None
        for mood, needed in MOODS.items():
            if card.dimensions and (absent := set(needed).difference(card.dimensions)):
                self.get_logger().info(f"The model lacks {min(absent)}, so nobody sounds {mood}")
        settings = self.settings
        self._interpreter = Interpreter(card.labels, settings, self.report, weights=card.words)
        if self._transcripts:
            text_model = load_text_model(settings.text_model, settings.text_model_options)
            self._interpreter.text_model = text_model
        return AllVoices(self._interpreter, self._on_fault)

    def start(self) -> None:
        super().start()
        if self._robot:  # The stage heard nothing while it was inactive.
            with self.host.inbox.lock:
                self._queue_robot_speech(self._robot.is_speaking)

    def input_link(self) -> messages.Link[Result]:
        return messages.RESULT_LINK

    def retune(self, settings: InterpreterNodeSettings) -> None:
        with self.host.pipeline.lock:
            super().retune(settings)
            if self._interpreter:
                self._interpreter.settings = settings

    def stop(self) -> None:
        with self.host.pipeline.lock:
            # The id goes too, as an inactive node misses the one that replaces it.
            self._ask(lambda interpreter: interpreter.flush() + interpreter.forget_with_ids())
            super().stop()

    def unload(self) -> None:
        super().unload()
        self._interpreter = None

    def forget_people(self) -> None:
        self._ask(Interpreter.forget_with_ids)

    def tick(self) -> None:
        super().tick()
        if (now_ns := self.host.gate.clock.now_ns) is not None:
            self.host.pipeline.if_idle(lambda: self._ask(lambda it: it.advance(now_ns - LAG_NS)))

    def on_result(self, result: Finding | Marker) -> None:
        if isinstance(result, Summary):
            self._summaries.publish(messages.to_summary(result))
        elif isinstance(result, MoodChange):
            self._moods.publish(messages.to_mood(result))
        if self._markers and isinstance(result, Summary | MoodChange):
            self._markers.follow(result)
        self._service.follow(result)

    def owes_answers(self) -> bool:
        return bool(self._service.unanswered)

    def problems(self) -> list[Problem]:
        return super().problems() + (self._transcripts.problems() if self._transcripts else [])

    def measures(self) -> dict[str, object]:
        own = {
            "people": self._interpreter.people if self._interpreter else 0,
            "has_labels": self._has_labels,
            "waiting_calls": len(self._service.waiting),
            "summary_subscribers": self._summaries.get_subscription_count(),
            "mood_subscribers": self._moods.get_subscription_count(),
        }
        return super().measures() | own | self._word_counts()

    def _word_counts(self) -> dict[str, object]:
        if not (self._transcripts and (interpreter := self._interpreter)):
            return {}
        return {
            "transcripts": self._transcripts.received,
            "transcripts_matched": interpreter.words.matcher.matched,
            "transcripts_unmatched": interpreter.words.matcher.unmatched,
            "transcripts_muted": interpreter.words.matcher.muted,
        }

    def _find_robot(self) -> RobotSpeaking | None:
        """The words are muted when the audio is."""
        if isinstance(first := self.host.nodes[0], AudioCapture):
            return first.robot
        return RobotSpeaking(self) if self.settings.mute_while_speaking else None

    def _queue_robot_speech(self, is_speaking: bool) -> None:
        self.host.pipeline.backlog.put(RobotSpeech(0, is_speaking))

    def _active_interpreter(self) -> Interpreter | None:
        return self._interpreter if self.slot.stage else None

    def _ask(self, question: Callable[[Interpreter], list[Finding]]) -> None:
        if interpreter := self._active_interpreter():
            for finding in question(interpreter):
                self.on_result(finding)

    def _on_fault(self, error: Exception) -> None:
        # Its text could hold something of a person.
        self.report(f"the interpreter failed with {type(error).__name__}", Fault.PLUGIN_FAILED)
