"""The turn stage with speakers told apart, and its settings."""

import math
from typing import Any

from pydantic import Field, field_validator

from affect_sensing.conversation.interpreter import LAG_NS
from affect_sensing.conversation.people import ForgettingSettings
from affect_sensing.conversation.voices.clustering import SpeakerClusters
from affect_sensing.conversation.voices.diarizer import Diarizer
from affect_sensing.conversation.voices.embedder import Embedder
from affect_sensing.errors import AffectError, unknown
from affect_sensing.stream import Audio, Floats, Speaker, Speech
from affect_sensing.support import registry
from affect_sensing.turns.taking import TurnIds, TurnSettings, TurnTaker

OFF, AUTO = "off", "auto"
BUILT_IN = "ge2e"


def speaker_choices() -> list[str]:
    return [OFF, AUTO, *registry.names("embedder")]


class SpeakerSettings(ForgettingSettings):
    speakers: str = Field(OFF, description="off, auto or an embedder plugin's name.")
    speakers_options: dict[str, Any] = Field({}, description="An option of the embedder plugin.")

    @field_validator("speakers", mode="before")
    @classmethod
    def _may_be_unquoted(cls, name: object) -> object:
        """YAML reads a bare off as false."""
        return OFF if name is False else name


class EmbedderError(AffectError):
    """A fault of the embedder, where the same stage also runs a detector."""


class _CheckedEmbedder:
    def __init__(self, settings: SpeakerSettings) -> None:
        if settings.speakers not in speaker_choices():
            raise AffectError(unknown("value of speakers", settings.speakers, speaker_choices()))
        self._name = name = BUILT_IN if settings.speakers == AUTO else settings.speakers
        self._plugin: Embedder = registry.create(
            "embedder", name, options=settings.speakers_options
        )
        self.threshold = float(getattr(self._plugin, "threshold", math.nan))
        if not 0 < self.threshold < 1:
            raise AffectError(f"the embedder '{name}' needs a threshold between 0 and 1")

    def embed(self, samples: Floats) -> Floats:
        try:
            return self._plugin.embed(samples)
        except Exception as error:  # A plugin can raise anything.
            raise EmbedderError(registry.describe_fault("embedder", self._name, error)) from error


class VoiceTurnTaker:
    """A ``TurnTaker`` and a ``Diarizer`` in a row. ``people`` outlasts a reset.

    It hears no ids from outside, as its own would come back to it that way.
    """

    def __init__(
        self,
        turns: TurnSettings,
        speakers: SpeakerSettings,
        people: SpeakerClusters,
        ids: TurnIds | None = None,
    ) -> None:
        self._people, self._taker = people, TurnTaker(turns)
        self._diarizer = Diarizer(_CheckedEmbedder(speakers), people, ids)

    @property
    def settings(self) -> TurnSettings:
        return self._taker.settings

    @settings.setter
    def settings(self, settings: TurnSettings) -> None:
        self._taker.settings = settings

    @property
    def due_ns(self) -> float:
        return min(self._taker.due_ns, self._diarizer.due_ns)

    def push(self, audio: Audio) -> list[Speech | Speaker]:
        # For long silences. It lags, so that only the diarizer's own times decide who is known.
        self._people.expire(audio.stamp_ns - LAG_NS)
        return self._hand_on(self._taker.push(audio))

    def flush(self) -> list[Speech | Speaker]:
        return self._hand_on(self._taker.flush())

    def reset(self) -> None:
        self._taker.reset()
        self._diarizer.reset()

    def forget_voices(self) -> None:
        self._taker.forget_voices()
        self._diarizer.forget_voices()

    def forget_prints(self) -> None:
        self._diarizer.forget_prints()

    def _hand_on(self, pieces: list[Speech]) -> list[Speech | Speaker]:
        return [result for speech in pieces for result in self._diarizer.push(speech)]
