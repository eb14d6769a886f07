"""The ``turn_detector`` node."""

from affect_sensing_msgs import msg

from affect_sensing.live.voices import PerVoice, TurnNumbers
from affect_sensing.pipeline import Chain, Stage
from affect_sensing.ros import messages, topics
from affect_sensing.ros.nodes.stage_node import StageNode
from affect_sensing.ros.parameters.declaring import CommandLine
from affect_sensing.ros.parameters.settings import TurnNodeSettings
from affect_sensing.turns.taking import TurnTaker


class TurnDetector(StageNode):
    def __init__(self, command_line: CommandLine) -> None:
        super().__init__("turn_detector", TurnNodeSettings, command_line)
        self._numbers = TurnNumbers()

    def create_stage(self) -> Stage:
        blame = self.blame("detector", self.settings.detector)
        voices = PerVoice(lambda: TurnTaker(self.settings), blame)
        self.due_ns = voices.due_ns
        return Chain(voices, self._numbers)

    def use_topics(self) -> None:
        from affect_sensing.ros.inputs.audio_messages import Stamped, from_audio

        publisher = self.advertise(msg.Speech, topics.SPEECH, topics.STREAM)
        self.output = lambda speech: publisher.publish(messages.to_speech(speech))
        self.subscribe_when_heard(Stamped, topics.AUDIO, from_audio, by=publisher)
