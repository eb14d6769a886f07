"""The ``turn_detector`` node."""

from typing import cast

from affect_sensing_msgs import msg

from affect_sensing.conversation.interpreter import LAG_NS
from affect_sensing.conversation.voices.clustering import SpeakerClusters
from affect_sensing.conversation.voices.stage import OFF, EmbedderError, VoiceTurnTaker
from affect_sensing.live.faults import Fault
from affect_sensing.live.pipeline import PerVoice
from affect_sensing.pipeline import Stage
from affect_sensing.ros import topics
from affect_sensing.ros.messages import SPEECH_LINK, Link, to_speaker
from affect_sensing.ros.nodes.stage_node import Host, StageNode
from affect_sensing.ros.parameters.settings import TurnNodeSettings
from affect_sensing.stream import Audio, Marker, Speaker, Speech
from affect_sensing.turns.taking import TurnIds, TurnTaker


class TurnDetector(StageNode[TurnNodeSettings, Audio, Speech]):
    NAME = "turn_detector"
    READS_SPEAKERS = True
    settings_class = TurnNodeSettings

    def join(self, host: Host) -> None:
        super().join(host)
        self._ids = TurnIds(host.saved.restored.get("unused_turn_id", 0))
        named = host.saved.restored.get("named_speakers", 0)
        self._people = SpeakerClusters(self.settings.forget_after, named)
        # Within one process, the pipeline carries the ids.
        self._speakers = None
        if self.settings.speakers != OFF and self is host.nodes[-1]:
            self._speakers = self.advertise(msg.Speaker, topics.SPEAKER, topics.STREAM)
        self.restore_tuning()

    def create_stage(self) -> PerVoice[Audio, Speech]:
        return PerVoice(self._create_taker, self._on_fault)

    def input_link(self) -> Link[Audio]:
        from affect_sensing.ros.inputs.audio_messages import AUDIO_LINK

        return AUDIO_LINK

    def output_link(self) -> Link[Speech]:
        return SPEECH_LINK

    def retune(self, settings: TurnNodeSettings) -> None:
        with self.host.pipeline.lock:
            super().retune(settings)
            for taker in self.stage.every_copy() if self.stage else ():
                cast(TurnTaker, taker).settings = settings

    def stop(self) -> None:
        with self.host.pipeline.lock:
            super().stop()
            self.forget_people()

    def forget_people(self) -> None:
        self._people.clear()
        for taker in self.stage.every_copy() if self.stage else ():
            if isinstance(taker, VoiceTurnTaker):
                taker.forget_prints()

    def tick(self) -> None:
        """Voice prints also expire while no audio comes."""
        super().tick()
        if len(self._people) and (now_ns := self.host.gate.clock.now_ns) is not None:
            self.host.pipeline.if_idle(lambda: self._people.expire(now_ns - LAG_NS))

    def measures(self) -> dict[str, object]:
        return super().measures() | {"voice_prints": len(self._people)}

    def on_result(self, result: Speech | Speaker | Marker) -> None:
        if isinstance(result, Speaker):
            self.host.saved.save(named_speakers=self._people.named)
            if self._speakers:
                self._speakers.publish(to_speaker(result))
            return
        if isinstance(result, Speech) and result.offset == 0:
            self.host.saved.save(unused_turn_id=self._ids.unused)
        elif isinstance(result, Marker) and result.kind.forgets:
            self._ids.forget(result.concerns)
        super().on_result(result)

    def _create_taker(self) -> Stage[Audio, Speech]:
        if self.settings.speakers == OFF:
            return TurnTaker(self.settings, self._ids)
        taker = VoiceTurnTaker(self.settings, self.settings, self._people, self._ids)
        return cast(Stage[Audio, Speech], taker)  # The pipeline takes ids past the later stages.

    def _on_fault(self, error: Exception) -> None:
        if isinstance(error, EmbedderError):
            self.report(str(error), Fault.PLUGIN_FAILED)
        else:
            self.reporter("detector", self.settings.detector)(error)
