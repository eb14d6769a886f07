"""The ``affect_estimator`` node."""

import math
from typing import Any

from affect_sensing_msgs import msg
from std_srvs.srv import Trigger

from affect_sensing.live.voices import PerVoice
from affect_sensing.model.folder import load_model
from affect_sensing.model.tracker import Tracker
from affect_sensing.pipeline import Stage
from affect_sensing.ros import messages, topics
from affect_sensing.ros.nodes.diagnostics import Health
from affect_sensing.ros.nodes.stage_node import StageNode
from affect_sensing.ros.parameters.declaring import CommandLine
from affect_sensing.ros.parameters.settings import EstimatorNodeSettings
from affect_sensing.stream import SECOND_NS, Estimate, Marker, Result, TurnStart


class AffectEstimator(StageNode):
    def __init__(self, command_line: CommandLine) -> None:
        super().__init__("affect_estimator", EstimatorNodeSettings, command_line)
        self.signature = self._model_name = ""
        self.output = self._publish
        self._trackers: dict[str, Tracker] = {}
        self._delay = math.nan
        self._estimates = self.advertise(msg.Affect, topics.ESTIMATE, topics.RESULTS)
        self._turns = self.advertise(msg.Turn, topics.TURN, topics.LATCHED)
        self.create_service(Trigger, topics.RESET, self._reset)
        self._expressions = None
        if self.settings.publish_expression:
            from affect_sensing.ros.nodes.expressions import Expressions

            self._expressions = Expressions(self)

    def create_stage(self) -> Stage:
        model = load_model(self.settings.model)
        self.signature, self._model_name = model.signature, model.card.name
        blame = self.blame("estimator", model.card.estimator.name)
        stage = PerVoice(lambda: Tracker(model, self.settings), blame, flush_failed=True)
        self._trackers = stage.stages
        name = self._estimates.topic_name
        self.get_logger().info(f"Publishing {name} with the model '{self._model_name}'")
        return stage

    def use_topics(self) -> None:
        self.subscribe_when_heard(
            msg.Features, topics.FEATURES, lambda m: messages.from_features(m, self.signature)
        )

    def health(self) -> Health:
        return (
            super()
            .health()
            .adding(
                model=self._model_name,
                voices=len(self._trackers),
                delay_s=self._delay,
                estimate_subscribers=self._estimates.get_subscription_count(),
                turn_subscribers=self._turns.get_subscription_count(),
            )
        )

    def _reset(self, _request: Any, response: Any) -> Any:
        with self.lock:
            for tracker in self._trackers.values():
                tracker.clear_memory()
        response.success, response.message = True, "The memory is cleared"
        return response

    def _publish(self, result: Result | Marker) -> None:
        expressions = self._expressions
        if isinstance(result, Marker):
            if expressions:
                expressions.obey(result)
        elif isinstance(result, Estimate):
            self._estimates.publish(messages.to_affect(result))
            if not result.segment.end_of_turn:
                now_ns = self.get_clock().now().nanoseconds
                self._delay = (now_ns - result.segment.stamp_ns) / SECOND_NS
            if expressions:
                expressions.publish(result)
        else:
            self._turns.publish(messages.to_turn(result))
            if expressions and isinstance(result, TurnStart):
                expressions.prepare(result.voice_id)
