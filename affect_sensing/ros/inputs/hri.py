"""The names and messages of ROS4HRI (REP-155)."""

import re

from hri_msgs.msg import Expression, IdsList

from affect_sensing.live.recognisers import ANONYMOUS

__all__ = ["ANONYMOUS", "TRACKED", "Expression", "IdsList", "is_valid_id", "voice_topic"]

TRACKED = "/humans/voices/tracked"


def is_valid_id(voice_id: str) -> bool:
    """Whether the id can be part of a topic's name."""
    return bool(re.fullmatch(r"[A-Za-z_]\w{0,127}", voice_id, re.ASCII)) and "__" not in voice_id


def voice_topic(voice_id: str, name: str) -> str:
    return f"/humans/voices/{voice_id}/{name}"
