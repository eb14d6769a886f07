"""The transcripts that a bag holds, and when the robot spoke."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace

from affect_sensing.analysis.bags.storage import BOOL, Bag
from affect_sensing.analysis.transcripts import Arrivals
from affect_sensing.errors import AffectError, some_of, unknown
from affect_sensing.live.recognisers import EACH_VOICE, FINAL_TEXT, STRING, voice_of
from affect_sensing.stream import RobotSpeech, Transcript

# A String could hold anything, so it is taken unasked only under this name.
USUAL_NAME = "speech_to_text"


def transcript_topics(
    bag: Bag, audio_topic: str, name: str | None, warn: Callable[[str], None]
) -> list[str]:
    """The topics with this name. Without a name, those that can only be the audio's words."""
    usable = bag.topics(*FINAL_TEXT)
    voices = [topic for topic in usable if voice_of(topic)]
    if audio_topic.startswith(EACH_VOICE.partition("*")[0]):
        voices = [
            topic for topic in voices if topic == audio_topic.removesuffix("audio") + "speech"
        ]
    if name is not None:
        named = voices if name == EACH_VOICE else [t for t in usable if t == f"/{name.lstrip('/')}"]
        if not named:
            raise AffectError(unknown("transcript topic", name, usable))
        return named
    strings = bag.topics(STRING)
    others = [
        topic
        for topic in usable
        if not voice_of(topic) and (topic not in strings or topic.endswith(f"/{USUAL_NAME}"))
    ]
    if len(others) + bool(voices) > 1:
        warn(
            "the words are left out, as the bag has several transcript topics. "
            f"Choose one with --transcript-topic: {some_of([*others, *voices], 5)}"
        )
        return []
    return voices or others


class BagTranscripts:
    """Moves the messages from the recorder's clock to the audio's, and into ``arrivals``."""

    def __init__(
        self, bag: Bag, topics: list[str], speaking: str | None, arrivals: Arrivals
    ) -> None:
        # Each topic is the chosen audio's, so none needs a voice id.
        messages = bag.messages([*topics, *filter(None, [speaking])], [*FINAL_TEXT, BOOL])
        self._waiting = deque[Transcript | RobotSpeech](
            RobotSpeech(time_ns, message.data)
            if kind == BOOL
            else Transcript(time_ns, FINAL_TEXT[kind](message))
            for time_ns, kind, message in (messages if topics else ())
        )
        self._arrivals, arrivals.has_words = arrivals, bool(topics)
        self._offset_ns = 0

    def follow(self, arrival_ns: int, audio_ns: int) -> None:
        """The audio up to ``audio_ns`` was recorded at ``arrival_ns``."""
        self._offset_ns = audio_ns - arrival_ns
        self.hand_over(arrival_ns)

    def hand_over(self, until_ns: float) -> None:
        while self._waiting and self._waiting[0].stamp_ns <= until_ns:
            piece = self._waiting.popleft()
            self._arrivals.pieces.append(replace(piece, stamp_ns=piece.stamp_ns + self._offset_ns))
