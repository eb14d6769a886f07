"""Each person's label and moods as markers for RViz."""

from collections.abc import Callable
from typing import Any

from builtin_interfaces.msg import Duration
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from affect_sensing.conversation.interpreter import Interpreter
from affect_sensing.conversation.moods import MOODS
from affect_sensing.ros import topics
from affect_sensing.ros.nodes.stage_node import AnyNode
from affect_sensing.stream import Finding
from affect_sensing.support.display import COLOURS, NO_ID, label_text
from affect_sensing.support.escaping import shortened

MAX_SHOWN = 8
MAX_NAME = 24
LIFETIME_SECONDS = 2
"""Markers are sent twice a second, so they vanish soon after the node does."""
LOWEST, SPACING, TEXT_HEIGHT = 1.0, 0.15, 0.1


class RvizMarkers:
    """A line of text for each of the latest people, above the origin of ``frame``.

    The lines are read from the node's stage, which ``interpreter`` gives while it is active. So
    a late id moves them, and whoever is forgotten there is gone here.
    """

    def __init__(
        self, node: AnyNode, frame: str, interpreter: Callable[[], Interpreter | None]
    ) -> None:
        self._pipeline, self._frame, self._interpreter = node.host.pipeline, frame, interpreter
        self._publisher = node.create_publisher(MarkerArray, topics.MARKERS, topics.RESULTS)
        self._people: list[str] = []
        self._lines: list[tuple[str, str]] = []
        node.host.inbox.on_tick.append(self._publish)

    def follow(self, finding: Finding) -> None:
        """The pipeline's lock is held."""
        others = [voice_id for voice_id in self._people if voice_id != finding.voice_id]
        self._people = [*others, finding.voice_id][-MAX_SHOWN:]
        self._read()

    def _read(self) -> None:
        interpreter = self._interpreter()
        lines = {who: _line(interpreter, who) for who in self._people} if interpreter else {}
        self._people = [who for who, line in lines.items() if line]
        self._lines = [line for _, line in sorted(lines.items()) if line]

    def _publish(self) -> None:
        self._pipeline.if_idle(self._read)
        markers = [self._marker(place, *line) for place, line in enumerate(self._lines)]
        clear = Marker(header=Header(frame_id=self._frame), action=Marker.DELETEALL)
        self._publisher.publish(MarkerArray(markers=[clear, *markers]))

    def _marker(self, place: int, text: str, colour: str) -> Any:
        red, green, blue = (byte / 255 for byte in bytes.fromhex(colour[1:]))
        marker = Marker(
            header=Header(frame_id=self._frame),  # A stamp of 0 asks for the latest transform.
            ns="affect",
            id=place,
            type=Marker.TEXT_VIEW_FACING,
            text=text,
            color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
            lifetime=Duration(sec=LIFETIME_SECONDS),
            frame_locked=True,
        )
        marker.pose.position.z, marker.scale.z = LOWEST + place * SPACING, TEXT_HEIGHT
        return marker


def _line(interpreter: Interpreter, voice_id: str) -> tuple[str, str] | None:
    """A person's text and its colour, if anything is known of them."""
    names = [mood for mood in MOODS if (voice_id, mood) in interpreter.moods]
    words = [f"mood {mood}" for mood in names]
    turn = interpreter.last_turn(voice_id)
    if turn and turn.voice_id == voice_id:
        names.append(turn.label)
        words.insert(0, label_text(turn))
    if not names:
        return None
    # RViz's font has few letters beyond ASCII.
    name = shortened(voice_id or NO_ID, MAX_NAME).encode("ascii", "backslashreplace").decode()
    return f"{name}: {', '.join(words)}", COLOURS.get(names[0], COLOURS["unsure"])
