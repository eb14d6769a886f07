"""A bag's topics and messages. Only this file imports rosbags."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path, PosixPath
from typing import Any
from urllib.parse import quote

from rosbags.interfaces import Connection
from rosbags.rosbag2 import Reader
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from affect_sensing.errors import AffectError, first_line
from affect_sensing.live.recognisers import CANDIDATES, LIVE_SPEECH, STRING, TRANSCRIPTION

BARE, STAMPED, INFO, WITH_FORMAT, STAMPED_WITH_FORMAT = (
    f"audio_common_msgs/msg/{name}"
    for name in ("AudioData", "AudioDataStamped", "AudioInfo", "Audio", "AudioStamped")
)
BYTE_TYPES = (BARE, STAMPED)
AUDIO_TYPES = (*BYTE_TYPES, WITH_FORMAT, STAMPED_WITH_FORMAT)
BOOL = "std_msgs/msg/Bool"
SPEAKER = "affect_sensing_msgs/msg/Speaker"
# Humble's bags hold no definitions, and the two audio_common packages give one name two layouts.
STANDARD = {
    "builtin_interfaces/msg/Time": "int32 sec; uint32 nanosec",
    "std_msgs/msg/Header": "builtin_interfaces/Time stamp; string frame_id",
    BOOL: "bool data",
    STRING: "string data",
    SPEAKER: "std_msgs/Header header; string voice_id",
}
# Only as far as the words, since the later fields differ between releases.
RECOGNISERS = {
    LIVE_SPEECH: "std_msgs/Header header; string incremental; string final",
    TRANSCRIPTION: "string text",
    CANDIDATES: "string[] transcript",
}
ROS_DRIVERS = {
    BARE: "uint8[] data",
    STAMPED: "std_msgs/Header header; AudioData audio",
    INFO: "uint8 channels; uint32 sample_rate; string sample_format; uint32 bitrate; "
    "string coding_format",
}
MGONZS13 = {
    BARE: "float32[] float32_data; int32[] int32_data; int16[] int16_data; int8[] int8_data; "
    "uint8[] uint8_data",
    INFO: "int32 format; int32 channels; int32 rate; int32 chunk",
    WITH_FORMAT: "AudioData audio_data; AudioInfo info",
    STAMPED_WITH_FORMAT: "std_msgs/Header header; Audio audio",
}


class _UriSafePath(PosixPath):
    # rosbags formats the path into an SQLite URI, where #, ? and % would be syntax.
    def __format__(self, _specification: str) -> str:
        return quote(bytes(self))


class _EqualToAll:  # noqa: PLW1641
    def __eq__(self, _other: object) -> bool:
        return True


ANY_QOS: Any = _EqualToAll()


class Bag:
    """An open bag. Times are the recorder's, in nanoseconds."""

    def __init__(self, path: Path) -> None:
        path.stat()
        with _faults_of_storage():
            self._reader = Reader(_UriSafePath(path))
            self._reader.open()
        self._connections = [each for each in self._reader.connections if each.msgcount]

    def close(self) -> None:
        self._reader.close()

    def topics(self, *types: str) -> list[str]:
        """The topics that have messages, of these types or else of any."""
        return sorted({c.topic for c in self._connections if c.msgtype in types or not types})

    def count(self, topic: str) -> int:
        return sum(each.msgcount for each in self._connections if each.topic == topic)

    def messages(
        self, topics: Sequence[str], types: Sequence[str]
    ) -> Iterator[tuple[int, str, Any]]:
        """Each message with its time and its type, in the order of recording."""
        # rosbags would pass over storage whose QoS or type hash is not that of metadata.yaml,
        # which people edit to play a bag on another distribution.
        wanted = [
            connection._replace(ext=ANY_QOS, digest="")
            for connection in self._connections
            if connection.topic in topics and connection.msgtype in types
        ]
        with _faults_of_storage():
            # Given no connections, rosbags would read them all.
            for connection, time_ns, data in self._reader.messages(wanted) if wanted else ():
                yield time_ns, connection.msgtype, _deserialize(connection, data)


@contextmanager
def _faults_of_storage() -> Iterator[None]:
    try:
        yield
    except AffectError:
        raise
    except Exception as error:  # Damage shows as the error of any parser or decompressor below.
        system = error.__cause__ or error
        if isinstance(system, OSError) and system.filename:
            raise system from None
        raise AffectError(
            f"the bag is cut short, damaged or not from rosbag2 ({first_line(error).rstrip('.')})"
        ) from None


def _deserialize(connection: Connection, data: bytes) -> Any:
    types = _types(connection.msgtype in (WITH_FORMAT, STAMPED_WITH_FORMAT))
    try:
        if connection.msgtype in RECOGNISERS:
            layout = types.get_msgdef(connection.msgtype)
            read = layout.deserialize_cdr_le if data[1] else layout.deserialize_cdr_be
            return read(data[4:], 0, layout.cls, types)[0]
        return types.deserialize_cdr(data, connection.msgtype)
    except Exception:  # As above.
        raise AffectError(
            f"a message on {connection.topic} is not a known layout of {connection.msgtype}. "
            "If the bag is compressed, give its folder"
        ) from None


@cache
def _types(format_inside: bool) -> Typestore:
    store = get_typestore(Stores.EMPTY)
    audio = MGONZS13 if format_inside else ROS_DRIVERS
    for name, fields in (STANDARD | RECOGNISERS | audio).items():
        store.register(get_types_from_msg(fields.replace("; ", "\n"), name))
    return store
