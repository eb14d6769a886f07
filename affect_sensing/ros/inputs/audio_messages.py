"""The two packages called audio_common_msgs, and the pipeline's own audio in either."""

import array
from typing import Any

import numpy as np
from audio_common_msgs import msg

from affect_sensing.audio.channels import to_mono
from affect_sensing.audio.formats import MAX_MESSAGE_BYTES, read_chunk
from affect_sensing.ros import topics
from affect_sensing.ros.messages import Link, stamp_of, to_header
from affect_sensing.stream import SAMPLE_RATE, Audio, Cut, Marker

# mgonzs13/audio_common puts the format in every message. ros-drivers/audio_common sends bytes.
FORMAT_INSIDE = hasattr(msg, "AudioStamped")
Stamped = msg.AudioStamped if FORMAT_INSIDE else msg.AudioDataStamped
AUDIO_TYPES = (Stamped, msg.Audio if FORMAT_INSIDE else msg.AudioData)
Info = msg.AudioInfo


def audio_info() -> Any:
    # Floats, so that separate processes give exactly what one does.
    if FORMAT_INSIDE:
        return msg.AudioInfo(format=1, channels=1, rate=SAMPLE_RATE)
    return msg.AudioInfo(
        channels=1,
        sample_rate=SAMPLE_RATE,
        sample_format="F32LE",
        bitrate=32 * SAMPLE_RATE,
        coding_format="wave",
    )


def to_audio(audio: Audio | Marker) -> Any:
    """The frame is the voice's id. A marker has no samples, and its kind for a stamp."""
    if isinstance(audio, Marker):
        stamp_ns, data = int(audio.kind), b""
    else:
        stamp_ns, data = audio.stamp_ns, audio.samples.tobytes()
    message = Stamped(header=to_header(stamp_ns))
    message.header.frame_id = audio.voice_id
    if FORMAT_INSIDE:
        message.audio.info = audio_info()
        message.audio.info.chunk = len(data) // 4
        message.audio.audio_data.float32_data = array.array("f", data)
    else:
        message.audio.data = array.array("B", data)
    return message


def from_audio(message: Any) -> Audio | Marker:
    data = read_chunk(message).data
    if not data:
        return Marker(Cut(stamp_of(message.header)), message.header.frame_id)
    if len(data) > MAX_MESSAGE_BYTES["wave"]:
        raise ValueError(f"{len(data):,} bytes is over the limit")
    samples = to_mono(np.frombuffer(data, "<f4")[:, None], "0")
    return Audio(samples, stamp_of(message.header), message.header.frame_id)


AUDIO_LINK: Link[Audio] = Link(topics.AUDIO, Stamped, to_audio, from_audio)
