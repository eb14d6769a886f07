"""The scorecard's streams, each of which a worker plays through the pipeline.

Each takes a model's folder and a job.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from affect_sensing.analysis.conversations import Conversation, Interpreted
from affect_sensing.analysis.stretches import Stretch, per_estimate, per_mood, per_turn
from affect_sensing.audio.source import Block
from affect_sensing.conversation.labels import UNSURE
from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation import acoustics
from affect_sensing.evaluation.metrics import mean
from affect_sensing.evaluation.scorecard import signals
from affect_sensing.evaluation.scoring import clip_reading, longest_segment, pipeline_for
from affect_sensing.model.folder import read_card
from affect_sensing.stream import (
    NO_SAMPLES,
    SAMPLE_NS,
    SAMPLE_RATE,
    Estimate,
    Floats,
    Reading,
    rms,
    to_samples,
)
from affect_sensing.turns.silero import Silero

HALF_PAUSE = SAMPLE_RATE // 2
FAINT_TALK_DB = 25
FAINT_TALK_SECONDS = 3
CALM_SECONDS = 10
LOOPS = 10
PIECE_SECONDS = 5

_card = lru_cache(maxsize=2)(read_card)


@dataclass(frozen=True)
class Scene:
    """A clip, with the room, noise, music and other people's talk that can disturb it."""

    clip: Clip
    room: Path
    noise: Path
    music: Path
    talk: Sequence[Clip]
    seed: int


class FaintTalk(NamedTuple):
    """A clip's reading alone and amid faint talk, and the seconds by which its turn ends later."""

    alone: Reading | None
    amid: Reading | None
    delay: float


class Change(NamedTuple):
    """The valence of calm talk, and at the end of a sentence: alone, and straight after it."""

    calm: float
    alone: float
    after: float
    is_one_turn: bool


def damaged_samples(scene: Scene) -> dict[str, Floats]:
    """The clip under each kind of damage, by the name of its rows."""
    samples, seed = scene.clip.read(), scene.seed
    speech = signals.trim(samples)
    wet = acoustics.reverberate(
        np.pad(samples, (0, to_samples(0.2))), acoustics.read_room(scene.room)
    )
    noise, music = acoustics.read_noise(scene.noise), acoustics.read_noise(scene.music)
    return {
        "Room and noise": signals.mix(wet, noise, speech, 15, seed),
        "Speed and pitch times 1.3": acoustics.change_speed(samples, 1.3),
        "Clipping": acoustics.overdrive(samples, 20),
        "Whispering": acoustics.devoice(samples, np.random.default_rng(seed)),
        "Other talk 5 dB lower": signals.mix(
            samples, signals.steady_talk(scene.talk), speech, 5, seed
        ),
        "Music 10 dB lower": signals.mix(samples, music, speech, 10, seed),
    }


def damaged(model: Path, scene: Scene) -> dict[str, Reading | None]:
    """The clip's reading under each kind of damage."""
    return {kind: _read(model, samples) for kind, samples in damaged_samples(scene).items()}


def quieter(model: Path, clip: Clip) -> Reading | None:
    """The reading at a tenth of the amplitude, in 16 bits."""
    return _read(model, np.round(clip.read() * 0.1 * 32_768) / np.float32(32_768))


def short(model: Path, clip: Clip) -> Reading | None:
    """The reading of the loudest half second."""
    return _read(model, signals.loudest(clip.read(), 0.5))


def amid_faint_talk(model: Path, scene: Scene) -> FaintTalk:
    """Play the clip between silences, and again with faint talk before, under and after it."""
    samples = scene.clip.read()
    padded = np.pad(samples, to_samples(FAINT_TALK_SECONDS))
    if not (alone := _estimates(model, padded)):
        return FaintTalk(None, None, np.nan)
    scored = alone[longest_segment([round(each.end - each.start, 6) for each in alone])]
    talk, speech = signals.steady_talk(scene.talk), signals.trim(samples)
    amid = _estimates(model, signals.mix(padded, talk, speech, FAINT_TALK_DB, scene.seed))
    # The longest segment could be the faint talk's own, so take the one that holds most of ours.
    shared = [min(each.end, scored.end) - max(each.start, scored.start) for each in amid]
    if max(shared, default=0) <= 0:
        return FaintTalk(scored.reading, None, np.nan)
    match = amid[longest_segment(shared)]
    return FaintTalk(
        scored.reading, match.reading, _turn_end(amid, match) - _turn_end(alone, scored)
    )


def after_calm_talk(model: Path, job: tuple[Sequence[Clip], Clip]) -> Change | None:
    """Play ten seconds of the calm clips and then the sentence, with no silence between them."""
    clips, calm = cycle(job[0]), NO_SAMPLES
    while len(calm) < to_samples(CALM_SECONDS):
        calm = np.concatenate([calm, signals.trim(next(clips).read())])
    calm, sentence = calm[-to_samples(CALM_SECONDS) :], signals.trim(job[1].read())
    alone = _estimates(model, np.pad(sentence, HALF_PAUSE))
    joined = _estimates(model, np.pad(np.concatenate([calm, sentence]), HALF_PAUSE))
    before = [each for each in joined if each.end <= CALM_SECONDS + HALF_PAUSE / SAMPLE_RATE]
    if not (alone and 0 < len(before) < len(joined)):
        return None
    return Change(
        calm=mean([each.valence.value for each in before]),
        alone=alone[-1].valence.value,
        after=joined[-1].valence.value,
        is_one_turn=joined[0].turn_id == joined[-1].turn_id,
    )


def looped(model: Path, clip: Clip) -> tuple[Reading | None, Reading | None]:
    """The second and the ninth estimate of the loudest second, looped, if one turn has both."""
    second = np.resize(signals.loudest(signals.trim(clip.read()), 1), SAMPLE_RATE)
    found = _estimates(model, np.tile(second, LOOPS))
    if len(found) < 9 or found[0].turn_id != found[8].turn_id:
        return None, None
    return found[1].reading, found[8].reading


def after_context(model: Path, job: tuple[Sequence[Clip], Sequence[Clip]]) -> list[Reading | None]:
    """Play the context and then the probes as one conversation, and read each probe."""
    context, probes = job
    bounds = [0]

    def blocks() -> Iterator[Block]:
        for clip in chain(context, probes):
            # In whole frames of the detector, so that every context frames a probe alike.
            samples = np.pad(clip.read(), HALF_PAUSE)
            samples = np.pad(samples, (0, -len(samples) % Silero.frame_length))
            bounds.append(bounds[-1] + len(samples) * SAMPLE_NS)
            yield Block(samples, SAMPLE_RATE)

    estimates = [r for r in pipeline_for(model).run(blocks()) if isinstance(r, Estimate)]
    owners = np.searchsorted(bounds, [estimate.segment.stamp_ns for estimate in estimates]) - 1
    return [
        clip_reading(estimates[at] for at in np.flatnonzero(owners == len(context) + index))
        for index in range(len(probes))
    ]


def heard_frames(model: Path, clip: Clip) -> tuple[Floats, list[Reading]]:
    """For each 20 ms, whether some estimate's segment holds it; and the estimates."""
    samples = clip.read()
    heard = np.zeros(len(samples) // signals.FRAME, np.float32)
    stretches = _estimates(model, samples)
    for stretch in stretches:
        heard[signals.frame_span(stretch.start, stretch.end)] = 1
    return heard, [stretch.reading for stretch in stretches]


def clip_speech_heard(model: Path, clip: Clip) -> tuple[float, int]:
    """How many frames of speech were heard, and of how many. With no marks, level tells."""
    (heard, _), speech = heard_frames(model, clip), signals.speech_frames(clip.read())
    return float(heard[speech].sum()), int(speech.sum())


def noise_estimates(model: Path, job: tuple[Path | None, float]) -> tuple[list[Reading], float]:
    """The estimates for a noise at a level in dBFS, or for silence; and its length in seconds."""
    path, level_db = job
    noise = np.zeros(30 * SAMPLE_RATE, np.float32) if path is None else acoustics.read_noise(path)
    found = _estimates(model, noise * (10 ** (level_db / 20) / rms(noise)))
    return [each.reading for each in found], len(noise) / SAMPLE_RATE


def sound_estimates(model: Path, path: Path) -> list[list[Reading]]:
    """The estimates for each piece of about five seconds of a sound, at its own level."""
    sound = acoustics.read_noise(path)
    pieces = np.array_split(sound, max(1, round(len(sound) / to_samples(PIECE_SECONDS))))
    return [[each.reading for each in _estimates(model, piece)] for piece in pieces]


def turn_label(model: Path, clip: Clip) -> tuple[str, float]:
    """The label of the clip's longest turn, and its confidence."""
    turns = per_turn(_interpret(model, clip.read()))
    longest = max(turns, key=lambda turn: turn.end - turn.start, default=None)
    return (longest.label or UNSURE, longest.label_confidence or 0.0) if longest else (UNSURE, 0.0)


def moods(model: Path, clips: Sequence[Clip]) -> list[str]:
    """The name of each mood that starts, with a second of silence between the clips."""
    samples = np.concatenate([np.pad(clip.read(), HALF_PAUSE) for clip in clips])
    return [each.mood for each in per_mood(_interpret(model, samples)) if each.mood]


def _interpret(model: Path, samples: Floats) -> Iterator[Interpreted]:
    return Conversation(_card(model)).run(pipeline_for(model).run_samples(samples))


def _read(model: Path, samples: Floats) -> Reading | None:
    return clip_reading(pipeline_for(model).run_samples(samples))


def _estimates(model: Path, samples: Floats) -> list[Stretch]:
    return list(per_estimate(pipeline_for(model).run_samples(samples)))


def _turn_end(estimates: Sequence[Stretch], one: Stretch) -> float:
    return max(each.end for each in estimates if each.turn_id == one.turn_id)
