"""The ``turn_detector`` node."""

from typing import cast

from rclpy.parameter import Parameter

from affect_sensing.live.pipeline import PerVoice
from affect_sensing.ros.messages import SPEECH_LINK, Link
from affect_sensing.ros.nodes.stage_node import Host, StageNode
from affect_sensing.ros.parameters.settings import TUNABLE, TurnNodeSettings
from affect_sensing.stream import Audio, Marker, Speech
from affect_sensing.turns.taking import TurnIds, TurnTaker


class TurnDetector(StageNode[TurnNodeSettings, Audio, Speech]):
    NAME = "turn_detector"
    READS_SPEAKERS = True
    settings_class = TurnNodeSettings

    def join(self, host: Host) -> None:
        super().join(host)
        self._ids = TurnIds(host.saved.restored.get("unused_turn_id", 0))
        tuned = host.saved.restored.get("tuned", {})
        self.set_parameters_atomically([Parameter(name, value=tuned[name]) for name in tuned])

    def create_stage(self) -> PerVoice[Audio, Speech]:
        on_fault = self.reporter("detector", self.settings.detector)
        return PerVoice(lambda: TurnTaker(self.settings, self._ids), on_fault)

    def input_link(self) -> Link[Audio]:
        from affect_sensing.ros.inputs.audio_messages import AUDIO_LINK

        return AUDIO_LINK

    def output_link(self) -> Link[Speech]:
        return SPEECH_LINK

    def retune(self, settings: TurnNodeSettings) -> None:
        self.host.saved.save(tuned=settings.model_dump(include=set(TUNABLE)))
        with self.host.pipeline.lock:
            self.settings = settings
            for taker in self.stage.every_copy() if self.stage else ():
                cast(TurnTaker, taker).settings = settings

    def on_result(self, result: Speech | Marker) -> None:
        if isinstance(result, Speech) and result.offset == 0:
            self.host.saved.save(unused_turn_id=self._ids.unused)
        elif isinstance(result, Marker) and result.kind.forgets:
            self._ids.forget(result.concerns)
        super().on_result(result)
