"""The ``affect_estimator`` node."""

import math
from typing import Any, cast

from affect_sensing_msgs import msg
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from affect_sensing.live.faults import Fault
from affect_sensing.live.pipeline import PerVoice
from affect_sensing.model.tracker import Tracker
from affect_sensing.ros import messages, topics
from affect_sensing.ros.nodes.diagnostics import Problem, node_name
from affect_sensing.ros.nodes.stage_node import Host, StageNode, wait_until
from affect_sensing.ros.parameters.settings import DISCOVERY_SECONDS, EstimatorNodeSettings
from affect_sensing.stream import (
    DIMENSIONS,
    SECOND_NS,
    Dimension,
    Estimate,
    Features,
    Marker,
    Result,
    TurnEnd,
    TurnStart,
)


class AffectEstimator(StageNode[EstimatorNodeSettings, TurnStart | Features, Result]):
    NAME = "affect_estimator"
    READS_SPEAKERS = True
    WAITS_FOR_READER = False
    settings_class = EstimatorNodeSettings

    def join(self, host: Host) -> None:
        super().join(host)
        self._model_name, self._delay = "", math.nan
        self._open_turns: dict[str, list[int]] = dict(host.saved.restored.get("open_turns", {}))
        """For each voice, the turn's id, its start and its latest stamp."""
        self._estimates = self.advertise(msg.Affect, topics.ESTIMATE, topics.RESULTS)
        self._turns = self.advertise(msg.Turn, topics.TURN, topics.LATCHED)
        self._topic: str = self._estimates.topic_name
        self.create_service(Trigger, topics.RESET, self._reset)
        is_alone = len(host.nodes) == 1
        self._resets = self.create_publisher(Empty, topics.FORGET, 10) if is_alone else None
        self._expressions = None
        if self.settings.publish_expression:
            from affect_sensing.ros.nodes.expressions import Expressions

            self._expressions = Expressions(self)

    def create_stage(self) -> PerVoice[TurnStart | Features, Result]:
        model = self.use_model(self.settings.model)
        self._model_name = model.card.name
        if self._expressions:
            self._expressions.rule = model.card.labels
        on_fault = self.reporter("estimator", model.card.estimator.name)
        stage = PerVoice(lambda: Tracker(model, self.settings), on_fault, flush_failed=True)
        self.get_logger().info(f"Publishing {self._topic} with the model '{self._model_name}'")
        return stage

    def input_link(self) -> messages.Link[TurnStart | Features]:
        return messages.features_link(lambda: self.signature)

    def output_link(self) -> messages.Link[Result]:
        return messages.RESULT_LINK

    def forget_people(self) -> None:
        for tracker in self.stage.copies.values() if self.stage else ():
            cast(Tracker, tracker).clear_memory()

    def start(self) -> None:
        if self._open_turns:
            self._end_predecessors_turns()
        super().start()

    def on_result(self, result: Result | Marker) -> None:
        if isinstance(result, TurnStart):
            self._open_turns[result.voice_id] = [result.turn_id, result.stamp_ns, result.stamp_ns]
            self._save_open_turns()
            self._turns.publish(messages.to_turn(result))
        elif isinstance(result, Estimate):
            self._estimates.publish(messages.to_affect(result))
            if not result.segment.end_of_turn:
                now_ns = self.get_clock().now().nanoseconds
                self._delay = (now_ns - result.segment.stamp_ns) / SECOND_NS
                self._open_turns[result.voice_id][-1] = result.segment.stamp_ns
                self._save_open_turns()
        elif isinstance(result, TurnEnd):
            self._turns.publish(messages.to_turn(result))
            self._open_turns.pop(result.voice_id, None)
            self._save_open_turns()
        if self._expressions:
            self._expressions.follow(result)
        super().on_result(result)

    def problems(self) -> list[Problem]:
        if self.count_publishers(self._topic) < 2:
            return super().problems()
        names = list(map(node_name, self.get_publishers_info_by_topic(self._topic)))
        if (own := self.get_fully_qualified_name()) in names:
            names.remove(own)
        if not names or any("_NODE_NAME_UNKNOWN_" in name for name in names):
            return super().problems()  # A node's name is discovered after its publisher.
        process = self.host.saved.other_process
        where = f" (process {process} on this machine)" if process else ""
        message = (
            f"another node also publishes {self._topic}: {', '.join(sorted(names))}{where}. "
            "If the package was started twice, stop one, or give each its own namespace"
        )
        return [*super().problems(), Problem(Fault.DUPLICATE, message)]

    def measures(self) -> dict[str, object]:
        return super().measures() | {
            "model": self._model_name,
            "voices": len(self.stage.copies) if self.stage else 0,
            "delay_s": self._delay,
            "estimate_subscribers": self._estimates.get_subscription_count(),
            "turn_subscribers": self._turns.get_subscription_count(),
        }

    def _save_open_turns(self) -> None:
        subscribers = self._turns.get_subscription_count()
        self.host.saved.save(open_turns=self._open_turns.copy(), turn_subscribers=subscribers)

    def _end_predecessors_turns(self) -> None:
        """End the turns of a process that was killed, once its subscribers have found this one."""
        expected = self.host.saved.restored["turn_subscribers"]
        wait_until(
            lambda: self._turns.get_subscription_count() >= expected or self.host.ending.is_due(),
            2 * DISCOVERY_SECONDS,
        )
        unknown = dict.fromkeys(DIMENSIONS, Dimension())
        for voice_id, (turn_id, start_ns, end_ns) in self._open_turns.copy().items():
            duration = (end_ns - start_ns) / SECOND_NS
            self.on_result(TurnEnd(end_ns, turn_id, duration, unknown, voice_id))
            self.wait_for_delivery()  # The topic keeps only its latest message.

    def _reset(self, _request: Any, response: Any) -> Any:
        with self.host.pipeline.lock:
            for node in self.host.nodes:
                node.forget_people()
        if self._resets:
            self._resets.publish(Empty())
        response.success, response.message = True, "The memory is cleared"
        return response
