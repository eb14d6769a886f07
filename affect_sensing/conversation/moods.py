"""The rule for moods: speech that fits a mood fills a count of seconds, and other speech drains it.

It is all pure functions. To try settings on recorded results, give those to an ``Interpreter``.
"""

from dataclasses import dataclass

from pydantic import Field

from affect_sensing.settings import Settings
from affect_sensing.stream import Reading

MOODS = {"upset": ("valence", "intensity"), "cheerful": ("valence", "activation")}
"""Each mood, and the dimensions that a model needs for it."""


class MoodSettings(Settings):
    upset_valence_below: float = Field(
        -0.3, ge=-1, le=1, description="Speech sounds upset if its valence is below this."
    )
    upset_intensity_above: float = Field(
        -0.4, ge=-1, le=1, description="Upset speech also has an intensity above this."
    )
    upset_seconds: float = Field(
        2.0, ge=0.1, le=600, description="Seconds of upset speech that start the mood."
    )
    cheerful_valence_above: float = Field(
        0.4, ge=-1, le=1, description="Speech sounds cheerful if its valence is above this."
    )
    cheerful_activation_above: float = Field(
        0.1, ge=-1, le=1, description="Cheerful speech also has an activation above this."
    )
    cheerful_seconds: float = Field(
        2.5, ge=0.1, le=600, description="Seconds of cheerful speech that start the mood."
    )
    mood_timeout: float = Field(
        60.0, ge=1, le=86_400, description="Seconds without a person's speech that end their mood."
    )


@dataclass(frozen=True)
class MoodState:
    """One person's state for one mood."""

    count: float = 0.0
    """Seconds."""
    strength: float = 0.0
    """How far from 0 the valence of the counted speech is, on average."""
    active: bool = False
    changed_ns: int | None = None


def fits(mood: str, reading: Reading, settings: MoodSettings) -> bool:
    """Whether an estimate sounds like the mood. One with a NaN never does."""
    valence = reading["valence"].value
    if mood == "upset":
        is_strong = reading["intensity"].value > settings.upset_intensity_above
        return is_strong and valence < settings.upset_valence_below
    is_lively = reading["activation"].value > settings.cheerful_activation_above
    return is_lively and valence > settings.cheerful_valence_above


def follow(
    mood: str,
    state: MoodState,
    reading: Reading,
    seconds: float,
    stamp_ns: int,
    settings: MoodSettings,
) -> MoodState:
    """The state after an estimate that adds so many seconds of speech.

    The mood starts when the count is full, and ends when it is empty.
    """
    full: float = getattr(settings, f"{mood}_seconds")
    count, strength = min(state.count, full), state.strength
    if fits(mood, reading, settings):
        share = seconds / (count + seconds)
        strength += share * (min(abs(reading["valence"].value), 1.0) - strength)
        count = min(count + seconds, full)
        active = state.active or count >= full
    else:
        count = max(count - seconds, 0.0)
        active = state.active and count > 0
    changed_ns = state.changed_ns if active == state.active else stamp_ns
    return MoodState(count, strength, active, changed_ns)
