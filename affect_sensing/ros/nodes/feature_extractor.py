"""The ``feature_extractor`` node."""

from affect_sensing_msgs import msg

from affect_sensing.live.voices import PerVoice
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Stage
from affect_sensing.ros import messages, topics
from affect_sensing.ros.nodes.orphans import OrphanedTurns
from affect_sensing.ros.nodes.stage_node import StageNode
from affect_sensing.ros.parameters.declaring import CommandLine
from affect_sensing.ros.parameters.settings import FeatureNodeSettings


class FeatureExtractor(StageNode):
    def __init__(self, command_line: CommandLine) -> None:
        super().__init__("feature_extractor", FeatureNodeSettings, command_line)
        self.signature = ""

    def create_stage(self) -> Stage:
        model = load_model(self.settings.model)
        self.signature = model.signature
        blame = self.blame("extractor", model.card.extractor.name)
        voices = PerVoice(lambda: model.create_segmenter(self.settings.step or None), blame)
        self.due_ns = voices.due_ns
        return voices

    def use_topics(self) -> None:
        publisher = self.advertise(msg.Features, topics.FEATURES, topics.STREAM)
        self.output = lambda event: publisher.publish(messages.to_features(event, self.signature))
        OrphanedTurns(self)
        self.subscribe_when_heard(msg.Speech, topics.SPEECH, messages.from_speech, by=publisher)
