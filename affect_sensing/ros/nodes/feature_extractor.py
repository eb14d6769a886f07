"""The ``feature_extractor`` node."""

from affect_sensing.live.pipeline import PerVoice
from affect_sensing.ros.messages import SPEECH_LINK, Link, features_link
from affect_sensing.ros.nodes.stage_node import StageNode
from affect_sensing.ros.parameters.settings import FeatureNodeSettings
from affect_sensing.stream import Features, Speech, TurnStart


class FeatureExtractor(StageNode[FeatureNodeSettings, Speech, TurnStart | Features]):
    NAME = "feature_extractor"
    settings_class = FeatureNodeSettings

    def create_stage(self) -> PerVoice[Speech, TurnStart | Features]:
        model = self.use_model(self.settings.model)
        on_fault = self.reporter("extractor", model.card.extractor.name)
        return PerVoice(lambda: model.create_segmenter(self.settings.step or None), on_fault)

    def input_link(self) -> Link[Speech]:
        return SPEECH_LINK

    def output_link(self) -> Link[TurnStart | Features]:
        return features_link(lambda: self.signature)
