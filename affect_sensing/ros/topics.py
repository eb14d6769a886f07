"""The topics' names and qualities of service."""

from rclpy.exceptions import InvalidTopicNameException
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.validate_topic_name import validate_topic_name

from affect_sensing.errors import AffectError

ESTIMATE = "affect/estimate"
TURN = "affect/turn"
AUDIO = "affect/audio"
AUDIO_INFO = "affect/audio_info"
SPEECH = "affect/speech"
FEATURES = "affect/features"
RESULT = "affect/result"
SUMMARY = "affect/summary"
MOOD = "affect/mood"
MARKERS = "affect/markers"
SPEAKER = "affect/speaker"
FORGET = "affect/forget"
VOICE_ID = "affect/voice_id"
ROBOT_SPEAKING = "robot_speaking"
DIAGNOSTICS = "/diagnostics"
RESET = "affect/reset"
LAST_TURN = "affect/last_turn"
CHAIN = (AUDIO, SPEECH, FEATURES, ESTIMATE)
"""What each node up to the estimator publishes when it has a process of its own."""

# All reliable, and all keeping only the latest, so that a stalled subscriber holds nothing up.
RESULTS = QoSProfile(depth=100)
STREAM = QoSProfile(depth=1000)
LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def check_topic_name(topic: str) -> None:
    try:
        validate_topic_name(topic)
    except InvalidTopicNameException:
        raise AffectError(f"'{topic}' is not a valid name for a topic") from None
