"""Tells the nearest speaker from faint talk in the background."""

import math
from collections.abc import Callable, Iterable

from affect_sensing.turns.levels import NO_LEVEL, Level, RecentLevels

# A speaker's level is that of their latest speech. It must be reached for longer than a bang lasts.
LEVEL_SECONDS = 4.0
BANG_SECONDS = 0.3

# Talk that stays this far below that level is faint, unless it is a word that trails off. Both are
# generous unless the speaker took over from a background, so that a lone speaker is not cut.
FAINT_DB: Level = (20.0, 14.0)
TRAILING_SECONDS = 0.44
BACKGROUND_FAINT_DB: Level = (15.0, 10.0)
BACKGROUND_TRAILING_SECONDS = 0.22

# A rise may be someone nearer, unless it follows no more than the soft start of a sentence.
RISE_DB = 9.0
SOFT_START_SECONDS = 0.6
# Its audio is held back meanwhile, so a rise is given up early if no frame comes near enough.
PEAK_DB = 13.0
PEAK_SECONDS = 0.3
MIN_RISE_SECONDS = 0.6
MAX_RISE_SECONDS = 0.9
# It takes over if a syllable of it is as far above the level as a background lies below it.
SYLLABLE_SECONDS = 0.22


class NearestSpeaker:
    """Follows the level of whoever has the turn, frame by frame, until it is reset at its end.

    ``count_frames`` turns seconds into frames.
    """

    def __init__(self, count_frames: Callable[[float], int]) -> None:
        self._count_frames = count_frames
        self._level_frames = count_frames(LEVEL_SECONDS)
        self._bang_frames = count_frames(BANG_SECONDS)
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
        self._since_near = 0
        self._faint: list[Level] = []
        self._faint_db = FAINT_DB
        self._trailing_frames = self._count_frames(TRAILING_SECONDS)
        self._soft_start_frames = self._count_frames(SOFT_START_SECONDS)

    def follow_faint_talk(self) -> None:
        """Give the turn to the faint talk that went on after the speaker had stopped."""
        faint = self._faint
        self.reset()
        self._soft_start_frames = 0
        self._add(faint)

    @property
    def frames_to_decide(self) -> int:
        """The fewest further frames in which someone nearer could take over."""
        return self._min_rise_frames - self.rise_frames

    def is_faint(self, level: Level, is_talk: bool) -> bool:
        """Take each frame, with whether the detector would continue a turn on it."""
        if is_talk and not _is_below(level, self._level, self._faint_db):
            self._since_near = 0
            self._faint.clear()
            return False
        self._since_near += 1
        if is_talk:
            self._faint.append(level)
        return self._since_near > self._trailing_frames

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
            self._add([level])
        return False

    def end_rise(self) -> None:
        """Count the rise, if there is one, as the present speaker's."""
        self._add(self._rise.frames)
        self._rise, self.rise_frames = RecentLevels(self._level_frames), 0

    def _add(self, levels: Iterable[Level]) -> None:
        for level in levels:
            self._levels.add(level)
        self._level = self._levels.reached(self._bang_frames)

    def _starts_rise(self, level: Level, speech_frames: int) -> bool:
        # Early in a turn, the allowance for a bang puts the level too low to judge a rise by.
        is_above = level[0] > self._levels.reached(1)[0] + RISE_DB
        return is_above and speech_frames >= self._soft_start_frames

    def _judge_rise(self) -> bool:
        before, after = self._levels.reached(1), self._rise.reached(self._syllable_frames)
        if self.frames_to_decide <= 0 and _is_below(before, after, BACKGROUND_FAINT_DB):
            self._faint_db = BACKGROUND_FAINT_DB
            self._trailing_frames = self._count_frames(BACKGROUND_TRAILING_SECONDS)
            self._levels = RecentLevels(self._level_frames)
            self.end_rise()
            return True
        has_peak = max(self._rise.frames)[0] >= before[0] + PEAK_DB
        if self.rise_frames >= (self._max_rise_frames if has_peak else self._peak_frames):
            self.end_rise()
        return False


def _is_below(level: Level, other: Level, margin_db: Level) -> bool:
    return level[0] < other[0] - margin_db[0] and level[1] < other[1] - margin_db[1]
