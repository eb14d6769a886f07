"""The sounds that are played to the stages for one copy of some clips."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation.acoustics import trim_silence
from affect_sensing.stream import SAMPLE_RATE, Floats, to_samples
from affect_sensing.training.augmentation import DAMAGE, Surroundings, augment, draw_sound
from affect_sensing.training.recipe import AugmentationSettings

MAX_LEAD_SECONDS = 0.3
TAIL_SECONDS = 0.2
TRIM_CHANCE = 0.3
MAX_CLIPS_ALIKE = 4
SOUND_SECONDS = (1, 5)
# A segment gets the labels of what was heard this long before its end. A listener needs about that.
REACTION_SECONDS = 0.7


@dataclass(frozen=True)
class Take:
    """One clip, or several that are joined into a long turn, or a sound in a clip's place."""

    samples: Floats
    clips: Sequence[int]
    """The indices of the clips, in the order in which they are heard."""
    starts: Sequence[float] = (0.0,)
    """The second at which each clip starts."""
    speed: float = 1.0
    damage: dict[str, float] = field(default_factory=lambda: dict.fromkeys(DAMAGE, 0.0))

    def locate(self, start: float, end: float) -> tuple[int, float, float]:
        """For a segment's seconds, the clip that labels it, and its seconds in that clip."""
        at = max(0, int(np.searchsorted(self.starts, end - REACTION_SECONDS)) - 1)
        first, last = (max(0.0, second - self.starts[at]) * self.speed for second in (start, end))
        return self.clips[at], first, last


def augmented_takes(
    clips: Sequence[Clip],
    settings: AugmentationSettings,
    random: np.random.Generator,
    around: Surroundings,
) -> Iterator[Take]:
    """Each clip once, with changes of its own or shared with the rest of its turn."""
    for turn in _plan_turns(clips, settings.long_turn, random):
        pieces = [clips[index].read() for index in turn]
        if len(pieces) > 1 or (not clips[turn[0]].traces and random.random() < TRIM_CHANCE):
            pieces = [trim_silence(piece) for piece in pieces]
        # A varying lead moves the segment boundaries, and lets noise be heard before the speech.
        lead = to_samples(random.uniform(0, MAX_LEAD_SECONDS))
        clean = np.pad(np.concatenate(pieces), (lead, to_samples(TAIL_SECONDS)))
        samples, damage = augment(clean, settings, random, around)
        speed = len(clean) / len(samples)
        starts = np.cumsum([lead, *map(len, pieces[:-1])]) / SAMPLE_RATE / speed
        yield Take(samples, turn, starts.tolist(), speed, damage)
        if random.random() < settings.not_speech:
            sound = draw_sound(around, to_samples(random.uniform(*SOUND_SECONDS)), random)
            samples, damage = augment(sound, settings, random, replace(around, talkers=()))
            yield Take(samples, turn[:1], damage=damage | {"not_speech": 1.0})


def _plan_turns(
    clips: Sequence[Clip], chance: float, random: np.random.Generator
) -> Iterator[list[int]]:
    """A long turn is a few clips of one emotion, and then a few of any one emotion.

    With both lasting emotion and changes in them, a turn's length says nothing of its labels.
    """
    joined = []
    for index, clip in enumerate(clips):
        if clip.traces or random.random() >= chance:
            yield [index]
        else:
            joined.append(index)
    shuffled = sorted(random.permutation(joined).tolist(), key=lambda i: clips[i].emotion)
    stretches = []
    for _, group in groupby(shuffled, key=lambda i: clips[i].emotion):
        alike = list(group)
        while alike:
            count = random.integers(MAX_CLIPS_ALIKE) + 1
            stretches.append(alike[:count])
            del alike[:count]
    order = random.permutation(len(stretches)).tolist()
    for first in range(0, len(order), 2):
        yield [index for at in order[first : first + 2] for index in stretches[at]]
