"""Writes bags as a recorder would, with the message definitions that the live tests use."""

from functools import cache

import numpy as np
from helpers import ROOT
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from affect_sensing.live.recognisers import CANDIDATES, LIVE_SPEECH, STRING, TRANSCRIPTION

SECOND = 10**9
EPOCH = 1_700_000_000 * SECOND
PORTAUDIO = {"float32": 1, "int32": 2, "int16": 8, "int8": 16, "uint8": 32}
INTERFACES = ROOT / "scripts" / "interfaces"
RECOGNISERS = LIVE_SPEECH, TRANSCRIPTION, CANDIDATES


@cache
def store(package="audio_common_msgs"):
    types = get_typestore(Stores.ROS2_HUMBLE)
    for file in (INTERFACES / package / "msg").iterdir():
        types.register(get_types_from_msg(file.read_text(), f"audio_common_msgs/msg/{file.stem}"))
    for name in RECOGNISERS:
        types.register(get_types_from_msg((INTERFACES / f"{name}.msg").read_text(), name))
    speaker = (ROOT / "affect_sensing_msgs" / "msg" / "Speaker.msg").read_text()
    types.register(get_types_from_msg(speaker, "affect_sensing_msgs/msg/Speaker"))
    return types


def make(name, *fields, package="audio_common_msgs"):
    return store(package).types[name if "/" in name else f"audio_common_msgs/msg/{name}"](*fields)


def header(stamp):
    time = make("builtin_interfaces/msg/Time", *divmod(stamp, SECOND))
    return make("std_msgs/msg/Header", time, "microphone")


def info(rate=16_000, channels=1, coding="wave", at=0.0, topic="/audio/audio_info"):
    message = make("AudioInfo", channels, rate, "S16LE", 0, coding)
    return [(EPOCH + round(at * SECOND), topic, message)]


def speaking(at, value, topic="/robot_speaking"):
    return [(EPOCH + round(at * SECOND), topic, make("std_msgs/msg/Bool", value))]


def speaker(at, name, since, topic="/affect/speaker"):
    message = make("affect_sensing_msgs/msg/Speaker", header(EPOCH + round(since * SECOND)), name)
    return [(EPOCH + round(at * SECOND), topic, message)]


def voice_id(at, name):
    return [(EPOCH + round(at * SECOND), "/affect/voice_id", make("std_msgs/msg/String", name))]


def transcript(at, text, kind, topic="/speech_to_text", partial=""):
    time = EPOCH + round(at * SECOND)
    fields = {
        STRING: [text],
        LIVE_SPEECH: [header(time), partial, text, 0.9, "en_GB"],
        TRANSCRIPTION: [text, 2.0, 0.3],
        CANDIDATES: [[text, "not that"], np.array([0.9, 0.1], np.float32)],
    }
    return [(time, topic, make(kind, *fields[kind]))]


def audio(data, *, layout="AudioDataStamped", rate=16_000, size=1600, at=0.0, topic="/audio/audio"):
    """A message for every ``size`` rows of ``data``, each recorded when its last was captured."""
    messages = []
    for first in range(0, len(data), size):
        chunk = data[first : first + size]
        stamp = EPOCH + round((at + first / rate) * SECOND)
        if layout.startswith("AudioData"):
            message = make("AudioData", np.frombuffer(chunk.tobytes(), np.uint8))
            message = make(layout, header(stamp), message) if "Stamped" in layout else message
        else:
            message = _with_format(chunk, rate, header(stamp) if "Stamped" in layout else None)
        messages.append((stamp + round(len(chunk) / rate * SECOND), topic, message))
    return messages


def _with_format(chunk, rate, stamp):
    other = {"package": "mgonzs13_audio_common_msgs"}
    arrays = [chunk.ravel() if chunk.dtype == kind else np.zeros(0, kind) for kind in PORTAUDIO]
    form = PORTAUDIO[chunk.dtype.name], chunk.size // len(chunk), rate, len(chunk)
    parts = make("AudioData", *arrays, **other), make("AudioInfo", *form, **other)
    message = make("Audio", *parts, **other)
    return make("AudioStamped", stamp, message, **other) if stamp else message


def record(folder, messages, storage="MCAP", compression="NONE"):
    writer = Writer(folder, version=8, storage_plugin=StoragePlugin[storage])
    writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for time, topic, message in sorted(messages, key=lambda each: each[0]):
            kind = message.__msgtype__
            is_other = kind.endswith(("/Audio", "/AudioStamped"))
            types = store("mgonzs13_audio_common_msgs") if is_other else store()
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=types)
            writer.write(connections[topic], time, types.serialize_cdr(message, kind))
    return folder
