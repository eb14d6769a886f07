"""How often each mood starts: on acted episodes, on plain reading and in meetings."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from affect_sensing.conversation.moods import MOODS
from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.metrics import mean
from affect_sensing.evaluation.scorecard import streams
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.evaluation.scorecard.figure import Figure
from affect_sensing.evaluation.scorecard.player import Player
from affect_sensing.evaluation.scorecard.rows.emotions import CORPORA

CLIPS_IN_EPISODE = 4
FITTING = {"upset": ("anger", "disgust", "fear", "sadness"), "cheerful": ("happiness",)}


def episodes(clips: Iterable[Clip]) -> list[list[Clip]]:
    """Clips of one speaker and emotion, in fours, as one alone holds too little speech.

    By name, RAVDESS's four clips of normal strength come before its four strong ones.
    """
    return [
        alike[first : first + CLIPS_IN_EPISODE]
        for alike in _grouped(clips, lambda clip: (clip.speaker, clip.emotion))
        for first in range(0, len(alike) - CLIPS_IN_EPISODE + 1, CLIPS_IN_EPISODE)
    ]


def acted(player: Player, data: ScorecardData) -> Iterator[Figure]:
    for name, title in CORPORA.items():
        played = episodes((data.all_clips or data.clips)[name])
        outcomes = list(zip(played, player.play(streams.moods, played), strict=True))
        if data.is_test:
            yield from mood_rows(f"Moods, {title}", [(c[0].emotion, m) for c, m in outcomes])
        speakers = {clip.speaker for clip in data.clips[name]}
        own = [(c[0].emotion, moods) for c, moods in outcomes if c[0].speaker in speakers]
        yield from mood_rows(f"Moods, {title}, {data.split} speakers", own)


def mood_rows(group: str, outcomes: Sequence[tuple[str, Sequence[str]]]) -> Iterator[Figure]:
    """``outcomes`` has each episode's acted emotion, and the moods that started in it."""
    for mood, fitting in FITTING.items():
        hits = [mood in moods for emotion, moods in outcomes if emotion in fitting]
        alarms = [mood in moods for emotion, moods in outcomes if emotion not in fitting]
        yield Figure(f"{group}: {mood}, hits", mean(hits), "higher")
        yield Figure(f"{group}: {mood}, false alarms", mean(alarms), "lower")
    for wanted in FITTING["upset"]:
        if hits := ["upset" in moods for emotion, moods in outcomes if emotion == wanted]:
            yield Figure(f"{group}: upset, hits on {wanted}", mean(hits))


def plain(player: Player, data: ScorecardData) -> Iterator[Figure]:
    readers = _grouped(list(chain(*data.readers.values())), lambda clip: clip.speaker)
    meetings = [[Clip(path, "", {})] for path in sorted({mark.path for mark in data.meetings})]
    in_reading, in_meetings = (player.play(streams.moods, each) for each in (readers, meetings))
    for mood in MOODS:
        share = mean([mood in moods for moods in in_reading])
        yield Figure(f"Moods, readers: share of speakers who set off {mood}", share, "lower")
        starts = sum(moods.count(mood) for moods in in_meetings)
        yield Figure(f"Moods, meetings: starts of {mood}", starts, "lower")


def _grouped(clips: Iterable[Clip], key: Callable[[Clip], object]) -> list[list[Clip]]:
    groups = defaultdict(list)
    for clip in sorted(clips, key=lambda clip: clip.path.name):
        groups[key(clip)].append(clip)
    return list(groups.values())
