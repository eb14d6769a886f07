"""Tells the nearest speaker from faint talk in the background."""

import math
from collections.abc import Callable

from affect_sensing.turns.levels import NO_LEVEL, Level, RecentLevels

# A speaker's level is that of their latest speech. It must be reached for longer than a bang lasts.
LEVEL_SECONDS = 4.0
BANG_SECONDS = 0.3

# Talk that stays this far below that level is faint, unless it is a word that trails off. Both are
# generous until a background has been heard, so that a lone speaker is not cut.
FAINT_DB: Level = (20.0, 14.0)
TRAILING_SECONDS = 0.44
BACKGROUND_FAINT_DB: Level = (16.0, 10.0)
BACKGROUND_TRAILING_SECONDS = 0.22

# A quiet person who waits for their turn is no background. So the level outlasts a turn only if
# the speaker talked over a background, and briefly, as a distant person may have an answer.
MEMORY_SECONDS = 3.0

# A rise may be someone nearer, unless it follows no more than the soft start of a sentence.
RISE_DB = 9.0
SOFT_START_SECONDS = 0.6
# Its audio is held back meanwhile, so a rise is given up early if no frame comes near enough.
PEAK_DB = 14.0
PEAK_SECONDS = 0.3
MIN_RISE_SECONDS = 0.6
MAX_RISE_SECONDS = 0.9
# It takes over if a syllable of it is this far above the level. Further still, it shows that the
# talk before it was a background, and not the same person before they raised their voice.
SYLLABLE_SECONDS = 0.22
NEARER_DB: Level = (16.0, 10.0)
SURELY_NEARER_DB: Level = (18.0, 12.0)


class NearestSpeaker:
    """Follows the level of whoever has the turn, frame by frame.

    ``count_frames`` turns seconds into frames, and a pause of ``end_frames`` ends a turn.
    """

    def __init__(self, count_frames: Callable[[float], int], end_frames: int) -> None:
        self._count_frames = count_frames
        self._memory_frames = end_frames + count_frames(
            BACKGROUND_TRAILING_SECONDS + MEMORY_SECONDS
        )
        self._level_frames = count_frames(LEVEL_SECONDS)
        self._bang_frames = count_frames(BANG_SECONDS)
        self._soft_start_frames = count_frames(SOFT_START_SECONDS)
        self._peak_frames = count_frames(PEAK_SECONDS)
        self._min_rise_frames = count_frames(MIN_RISE_SECONDS)
        self._max_rise_frames = count_frames(MAX_RISE_SECONDS)
        self._syllable_frames = count_frames(SYLLABLE_SECONDS)
        self.reset()

    def reset(self) -> None:
        self._levels = RecentLevels(self._level_frames)
        self._level = NO_LEVEL
        self._rise = RecentLevels(self._level_frames)
        self.rise_frames = 0
        """How many of the latest frames may yet prove to be someone nearer."""
        self.has_background = False
        """Whether the speaker talked over faint talk. If not, the turn's end should reset this."""
        self._since_near = 0
        self._faint_db = FAINT_DB
        self._trailing_frames = self._count_frames(TRAILING_SECONDS)

    @property
    def frames_to_decide(self) -> int:
        """The fewest further frames in which someone nearer could take over."""
        return self._min_rise_frames - self.rise_frames

    def is_faint(self, level: Level, is_talk: bool) -> bool:
        """Take each frame, with whether the detector would continue a turn on it."""
        if not self._levels.frames:
            return False
        if is_talk and not _is_below(level, self._level, self._faint_db):
            self._since_near = 0
            return False
        self._since_near += 1
        is_faint = self._since_near > self._trailing_frames
        if self._since_near >= self._memory_frames:
            self.reset()
        return is_faint

    def is_nearer(self, level: Level, is_talk: bool, speech_frames: int) -> bool:
        """Then take each frame of a turn, which has had so many of speech.

        True means that the rise, up to this frame, is someone nearer.
        """
        is_near = is_talk and not self._since_near
        is_loud = is_near and level[0] > self._level[0] + RISE_DB > -math.inf
        if self.rise_frames or (is_loud and self._starts_rise(level, speech_frames)):
            self.rise_frames += 1
            if is_near:
                self._rise.add(level)
            return self._judge_rise()
        if is_near:
            self._levels.add(level)
            self._level = self._levels.reached(self._bang_frames)
        return False

    def end_rise(self) -> None:
        """Count the rise, if there is one, as the present speaker's."""
        for level in self._rise.frames:
            self._levels.add(level)
        self._level = self._levels.reached(self._bang_frames)
        self._rise, self.rise_frames = RecentLevels(self._level_frames), 0

    def _starts_rise(self, level: Level, speech_frames: int) -> bool:
        # Early in a turn, the allowance for a bang puts the level too low to judge a rise by.
        is_above = level[0] > self._levels.reached(1)[0] + RISE_DB
        return is_above and speech_frames >= self._soft_start_frames

    def _judge_rise(self) -> bool:
        before, after = self._levels.reached(1), self._rise.reached(self._syllable_frames)
        if self.frames_to_decide <= 0 and _is_below(before, after, NEARER_DB):
            if _is_below(before, after, SURELY_NEARER_DB):
                self._expect_background()
            self._levels = RecentLevels(self._level_frames)
            self.end_rise()
            return True
        has_peak = max(self._rise.frames)[0] >= before[0] + PEAK_DB
        if self.rise_frames >= (self._max_rise_frames if has_peak else self._peak_frames):
            self.end_rise()
        return False

    def _expect_background(self) -> None:
        self.has_background, self._faint_db = True, BACKGROUND_FAINT_DB
        self._trailing_frames = self._count_frames(BACKGROUND_TRAILING_SECONDS)


def _is_below(level: Level, other: Level, margin_db: Level) -> bool:
    return level[0] < other[0] - margin_db[0] and level[1] < other[1] - margin_db[1]
