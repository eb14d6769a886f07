"""Measures how well ``speakers:=auto`` tells people apart, and where it ends their turns.

Usage: scripts/with-env python benchmarks/speakers.py DATA [--split dev] [--scenes 40]

DATA holds the public corpora, as for ``affect-sensing scorecard``. Choose on the dev split, and
only report the test split. The readers have no test speakers, so their dev speakers stand in for
those, and the dev split leaves them out.
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from affect_sensing import Analyzer
from affect_sensing.audio.files import read_mono
from affect_sensing.cli.output import write_table
from affect_sensing.conversation.voices.clustering import SpeakerClusters
from affect_sensing.conversation.voices.diarizer import Diarizer
from affect_sensing.conversation.voices.ge2e import Ge2e
from affect_sensing.corpora.clips import Clip
from affect_sensing.evaluation import acoustics
from affect_sensing.evaluation.scorecard.data import ScorecardData
from affect_sensing.pipeline import Chain
from affect_sensing.stream import SAMPLE_RATE, SECOND_NS, Audio, Floats, Speaker, rms, to_samples
from affect_sensing.support.console import progress
from affect_sensing.turns.taking import TurnSettings, TurnTaker

TURNS = 12
PAUSE = 1.0
BREATH = 0.1
VISITORS, LULL = 4, 30.0
PURE = 0.8
NOISE_DB = 15
COST_SECONDS, COST_ROUNDS = 30, 7
SAMPLE = Path(__file__).parents[1] / "samples" / "conversation.flac"
Random = np.random.Generator


@dataclass(frozen=True)
class Span:
    """Somebody's speech, in seconds."""

    person: str
    start: float
    end: float

    def overlap(self, other: "Span") -> float:
        return max(0.0, min(self.end, other.end) - max(self.start, other.start))


@dataclass(frozen=True)
class Scene:
    samples: Floats
    truth: list[Span]


def find_turns(samples: Floats, by_voice: bool = True) -> list[Span]:
    """Each turn, with the id that it has when it ends."""
    taker = TurnTaker(TurnSettings())
    stage = Chain(taker, Diarizer(Ge2e(), SpeakerClusters(600))) if by_voice else taker
    turns, person = [], ""
    for piece in [*stage.push(Audio(samples, 0)), *stage.flush()]:
        if isinstance(piece, Speaker):
            person = piece.voice_id
        elif piece.end_of_turn:
            end = piece.stamp_ns / SECOND_NS
            turns.append(Span(person, end - piece.offset / SAMPLE_RATE, end))
    return turns


@cache
def read(path: Path) -> Floats:
    return read_mono(path)


@cache
def read_trimmed(path: Path) -> Floats:
    """Without the silence around it, and at one level, so that only the voice shows a change."""
    samples, frame = read(path), to_samples(0.02)
    powers = samples[: len(samples) // frame * frame].reshape(-1, frame).var(axis=1)
    loud = np.flatnonzero(powers > powers.max() / 10**2.5)
    trimmed = samples[loud[0] * frame : (loud[-1] + 1) * frame]
    return trimmed * np.float32(0.03 / rms(trimmed))


def stage_scene(clips: Sequence[Clip], people: int, pause: float, random: Random) -> Scene:
    """Equal numbers of each person's clips, in a random order or by turns."""
    chosen = random.choice(sorted({clip.speaker for clip in clips}), people, replace=False)
    own = [[clip for clip in clips if clip.speaker == person] for person in chosen]
    orders = [random.permutation(len(each)) for each in own]
    turns = [divmod(turn, people) for turn in range(TURNS)]
    script = [own[who][orders[who][nth % len(own[who])]] for nth, who in turns]
    if pause == PAUSE and random.random() < 0.5:
        script = [script[at] for at in random.permutation(TURNS)]
    reader = read if pause == PAUSE else read_trimmed
    return join(script, [np.pad(reader(clip.path), to_samples(pause / 2)) for clip in script])


def stage_visits(clips: Sequence[Clip], random: Random) -> Scene:
    """One person after another has all their turns, with a lull before each person."""
    script, pieces = [], []
    for person in random.choice(sorted({clip.speaker for clip in clips}), VISITORS, replace=False):
        own = [clip for clip in clips if clip.speaker == person]
        for nth, at in enumerate(random.permutation(len(own))[: TURNS // VISITORS]):
            script.append(own[at])
            pieces.append(np.pad(read(own[at].path), (to_samples(PAUSE if nth else LULL), 0)))
    return join(script, pieces)


def join(script: Sequence[Clip], pieces: Sequence[Floats]) -> Scene:
    edges = np.cumsum([0, *map(len, pieces)]) / SAMPLE_RATE
    truth = [Span(clip.speaker, *edges[at : at + 2]) for at, clip in enumerate(script)]
    return Scene(np.concatenate(pieces), truth)


def in_a_room(scene: Scene, data: ScorecardData, random: Random) -> Scene:
    """One room and one noise for everybody, which hides what their own microphones gave away."""
    room = acoustics.read_room(data.rooms[random.integers(len(data.rooms))])
    noise = acoustics.read_noise(data.noises[random.integers(len(data.noises))])
    pieces = [scene.samples[to_samples(span.start) : to_samples(span.end)] for span in scene.truth]
    levelled = np.concatenate([piece * np.float32(0.02 / rms(piece)) for piece in pieces])
    wet = acoustics.reverberate(levelled, room)
    return Scene(acoustics.add_noise(wet, noise, NOISE_DB, random), scene.truth)


def seconds_by_person(turn: Span, truth: Sequence[Span]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for span in truth:
        seconds[span.person] += turn.overlap(span)
    return seconds


def share_right(turns: Sequence[Span], truth: Sequence[Span]) -> float:
    """With the best one-to-one match of ids to people. Speech without an id is wrong."""
    ids = sorted({"", *(turn.person for turn in turns)})
    table = np.zeros((len(ids), len({span.person for span in truth})))
    for turn in turns:
        table[ids.index(turn.person)] += list(seconds_by_person(turn, truth).values())
    named = table[1:]
    return float(named[linear_sum_assignment(-named)].sum() / max(table.sum(), 1e-9))


def turn_row(title: str, scenes: Sequence[Scene]) -> list[str]:
    row = [title]
    for by_voice in (False, True):
        found = [find_turns(scene.samples, by_voice) for scene in scenes]
        lengths, are_pure = [], []
        for turns, scene in zip(found, scenes, strict=True):
            for turn in turns:
                seconds = seconds_by_person(turn, scene.truth).values()
                lengths.append(turn.end - turn.start)
                are_pure.append(max(seconds) >= PURE * sum(seconds) > 0)
        row += [str(len(lengths)), f"{np.average(are_pure, weights=lengths):.1%}"]
    rights = [share_right(turns, scene.truth) for turns, scene in zip(found, scenes, strict=True)]
    return [*row, f"{np.mean(rights):.1%}"]


def meetings(data: ScorecardData) -> list[Scene]:
    marks = defaultdict(list)
    for mark in data.meetings:
        marks[mark.path].append(Span(mark.speaker, mark.start, mark.end))
    return [Scene(read(path), truth) for path, truth in marks.items()]


def groups(data: ScorecardData) -> dict[str, list[Clip]]:
    readers = {"readers": [*data.readers["children"], *data.readers["adults"]]}
    return (readers if data.is_test else {}) | {n: data.clips[n] for n in ("ravdess", "nemo")}


def scenes_of(clips: Sequence[Clip], people: int, pause: float, count: int) -> Iterator[Scene]:
    return (stage_scene(clips, people, pause, np.random.default_rng(n)) for n in range(count))


def mean_share_right(scenes: Iterable[Scene]) -> str:
    shares = [share_right(find_turns(scene.samples), scene.truth) for scene in scenes]
    return f"{np.mean(shares):.1%} ± {100 * np.std(shares) / len(shares) ** 0.5:.1f}"


def identity_row(title: str, clips: Sequence[Clip], data: ScorecardData, count: int) -> list[str]:
    row, random = [title], np.random.default_rng(0)
    for people, has_room in ((1, False), (2, False), (4, False), (1, True), (2, True)):
        is_main = people <= 2 and not has_room
        scenes = scenes_of(clips, people, PAUSE, count if is_main else count // 2)
        heard = (in_a_room(scene, data, random) if has_room else scene for scene in scenes)
        row.append(mean_share_right(heard))
    visits = (stage_visits(clips, np.random.default_rng(n)) for n in range(count // 2))
    return [*row, mean_share_right(visits)]


def cost_rows() -> list[list[str]]:
    """All five stages on unbroken speech, flat out. The rounds alternate, to share any load."""
    speech = np.resize(read(SAMPLE)[to_samples(8.0) : to_samples(15.4)], to_samples(COST_SECONDS))
    analyzers = {name: Analyzer(speakers=name) for name in ("off", "auto")}
    rounds = defaultdict(list)
    for _ in range(COST_ROUNDS):
        for name, analyzer in analyzers.items():
            began = time.process_time()
            analyzer.analyze_array(speech, SAMPLE_RATE)
            rounds[name].append(1000 * (time.process_time() - began) / COST_SECONDS)
    return [[name, f"{np.median(times):.2f}"] for name, times in rounds.items()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--scenes", type=int, default=40, help="for one and for two people")
    options = parser.parse_args()
    data, count = ScorecardData(options.data, options.split), max(options.scenes, 4)

    identities, turns = [], [turn_row("meetings", meetings(data))]
    for name, clips in progress(groups(data).items(), "Listening", len(groups(data))):
        identities.append(identity_row(name, clips, data, count))
        for people, title in ((2, "two by turns"), (1, "one alone")):
            scenes = list(scenes_of(clips, people, BREATH, count // 4))
            turns.append(turn_row(f"{name}, {title}", scenes))
    scene_titles = ["one", "two", "four", "one in a room", "two in a room", "four visitors"]
    write_table(["speech right", *scene_titles], identities)
    write_table(["no pauses", "off: turns", "pure", "auto: turns", "pure", "speech right"], turns)
    write_table(["speakers", "ms of CPU for a second of speech"], cost_rows())


if __name__ == "__main__":
    main()
