"""What speech recognisers publish, for the live nodes and for bags."""

import re
from collections.abc import Callable
from typing import Any

STRING = "std_msgs/msg/String"
LIVE_SPEECH = "hri_msgs/msg/LiveSpeech"
TRANSCRIPTION = "whisper_msgs/msg/Transcription"
CANDIDATES = "speech_recognition_msgs/msg/SpeechRecognitionCandidates"
FINAL_TEXT: dict[str, Callable[[Any], str]] = {
    LIVE_SPEECH: lambda message: message.final,
    TRANSCRIPTION: lambda message: message.text,
    CANDIDATES: lambda message: next(iter(message.transcript), ""),  # The likeliest is first.
    STRING: lambda message: message.data,
}
"""By a message's type, how to get its words. A partial result has none."""

ANONYMOUS = "anonymous_speaker"
"""What ROS4HRI calls a voice that it does not tell from others."""
EACH_VOICE = "/humans/voices/*/speech"
"""Stands for the topics of all ROS4HRI voices."""


def voice_of(topic: str) -> str:
    """The ROS4HRI voice whose words the topic has, or "" if they may be anybody's."""
    match = re.fullmatch(EACH_VOICE.replace("*", "([^/]+)"), topic)
    return match[1] if match else ""
