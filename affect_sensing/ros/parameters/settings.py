"""Each node's parameters."""

from typing import Any

from pydantic import Field

from affect_sensing.audio.source import CaptureSettings
from affect_sensing.conversation.moods import MoodSettings
from affect_sensing.conversation.people import ConversationSettings
from affect_sensing.conversation.voices.stage import SpeakerSettings
from affect_sensing.model.folder import ModelSettings
from affect_sensing.model.tracker import MemorySettings
from affect_sensing.settings import Settings
from affect_sensing.turns.taking import TurnSettings

# DDS participants announce themselves every three seconds.
DISCOVERY_SECONDS = 3.5


class NodeSettings(Settings):
    autostart: bool = Field(True, description="False: the node waits for a lifecycle manager.")
    max_delay: float = Field(
        3.0, ge=0.1, le=3600, description="Seconds after which audio in the queue is dropped."
    )


class CaptureNodeSettings(NodeSettings, CaptureSettings):
    publish_audio: bool = Field(
        False, description="Whether to publish the audio while composed, for anyone to hear."
    )
    discovery_wait: float = Field(
        DISCOVERY_SECONDS, ge=0, le=3600, description="Seconds that a file waits for subscribers."
    )
    subscriber_timeout: float = Field(
        5.0, ge=0, le=3600, description="Seconds more that a file waits if it has no subscriber."
    )


class TurnNodeSettings(NodeSettings, TurnSettings, SpeakerSettings):
    pass


class FeatureNodeSettings(NodeSettings, ModelSettings):
    step: float = Field(
        0.0, ge=0, le=10, description="Seconds between estimates, from 0.25. 0 for the model's own."
    )


class EstimatorNodeSettings(NodeSettings, ModelSettings, MemorySettings):
    publish_expression: bool = Field(
        False, description="Whether to publish each voice's ROS4HRI expression."
    )


class InterpreterNodeSettings(NodeSettings, ModelSettings, ConversationSettings):
    transcript_topic: str = Field(
        "", description="Where a speech recogniser publishes its words. Empty for no words."
    )
    text_model: str = Field(
        "default", description="What rates the words: a plugin's name or a text model's folder."
    )
    text_model_options: dict[str, Any] = Field({}, description="An option of the text model.")
    mute_while_speaking: bool = Field(
        True, description="With composed:=false, whether the robot's own words are left out."
    )
    publish_markers: bool = Field(
        False, description="Whether to publish each person's label and moods for RViz."
    )
    marker_frame: str = Field(
        "base_link", min_length=1, description="The frame above whose origin the markers stand."
    )


NODE_SETTINGS: dict[str, type[NodeSettings]] = {
    "audio_capture": CaptureNodeSettings,
    "turn_detector": TurnNodeSettings,
    "feature_extractor": FeatureNodeSettings,
    "affect_estimator": EstimatorNodeSettings,
    "affect_interpreter": InterpreterNodeSettings,
}
ALL_PARAMETERS = frozenset(name for kind in NODE_SETTINGS.values() for name in kind.model_fields)
ROS_PARAMETERS = frozenset({"use_sim_time", "qos_overrides", "start_type_description_service"})
TUNABLE = frozenset(
    {"start_threshold", "continue_threshold", "min_level_db", *MoodSettings.model_fields}
)
"""What can be changed while the nodes run. Nothing that could expose the voice belongs here."""
