"""Measures how often the example behaviour fires on acted emotions and in ordinary meetings.

Usage: scripts/with-env python benchmarks/upset.py DATA [--split dev] [--step SECONDS]

DATA holds the public corpora, as for ``affect-sensing scorecard``. Choose thresholds on the dev
split, which has the model's dev speakers and its training meetings. The test split has RAVDESS and
the other meetings, and is only for reporting.
"""

import argparse
import runpy
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.stats import chi2

from affect_sensing.audio.files import read_mono
from affect_sensing.cli.output import write_table
from affect_sensing.corpora.clips import Clip, read_corpus
from affect_sensing.corpora.readers.meetings import read_marks
from affect_sensing.evaluation.scorecard.data import TEST_MEETINGS
from affect_sensing.model.folder import load_model
from affect_sensing.pipeline import Pipeline
from affect_sensing.ros.messages import to_affect
from affect_sensing.stream import SAMPLE_RATE, SECOND_NS, Estimate
from affect_sensing.support.console import progress
from affect_sensing.support.workers import Workers

NODE = runpy.run_path(
    str(Path(__file__).parents[1] / "examples/upset_behaviour/upset_behaviour/node.py")
)
SETTINGS = {
    "recommended": {},
    "eager": {"valence_below": -0.3, "seconds": 2.0},
    "strict": {"intensity_above": -0.3},
}
UPSET = ("anger", "disgust", "fear", "sadness")
NOT_UPSET = ("neutral", "calm", "boredom", "happiness", "surprise")
CLIPS_AN_EPISODE = 4
HALF_PAUSE = SAMPLE_RATE // 2


def episodes(data: Path, split: str) -> list[list[Clip]]:
    """Clips of one speaker and emotion, in fours, as one alone holds too little speech."""
    groups = defaultdict(list)
    if split == "test":
        # By name, RAVDESS's four clips of normal strength come before its four strong ones.
        for clip in read_corpus(data / "ravdess", "ravdess").clips:
            groups["ravdess", clip.speaker, clip.emotion].append(clip)
    else:
        for corpus in load_model("default").card.training_data:
            for clip in read_corpus(data / corpus.name, corpus.name).clips:
                if clip.speaker in corpus.dev_speakers:
                    groups[corpus.name, clip.speaker, clip.emotion].append(clip)
    return [
        sorted(clips, key=lambda clip: clip.path.name)[first : first + CLIPS_AN_EPISODE]
        for clips in groups.values()
        for first in range(0, len(clips) - CLIPS_AN_EPISODE + 1, CLIPS_AN_EPISODE)
    ]


@cache
def pipeline(step: float | None) -> Pipeline:
    return Pipeline(load_model("default"), step=step)


def alarms(step: float | None, paths: Sequence[Path]) -> dict[str, list[int]]:
    """Play the files as one stream. For each setting, give the file in which each alarm fell."""
    pieces = [np.pad(read_mono(path), HALF_PAUSE) for path in paths]
    ends_ns = np.cumsum([len(piece) for piece in pieces]) * SECOND_NS // SAMPLE_RATE
    results = pipeline(step).run_samples(np.concatenate(pieces))
    estimates = [result for result in results if isinstance(result, Estimate)]
    found = {}
    for name, changes in SETTINGS.items():
        fires = partial(NODE["UpsetRule"]().fires, **NODE["THRESHOLDS"] | changes)
        stamps = [each.segment.stamp_ns for each in estimates if fires(to_affect(each))]
        found[name] = np.searchsorted(ends_ns, stamps).tolist()
    return found


def share_row(title: str, outcomes: Sequence[dict[str, list[int]]], clips: int) -> list[str]:
    """The share of episodes with an alarm within their first so many clips."""
    shares = (
        np.mean([any(at < clips for at in outcome[name]) for outcome in outcomes])
        for name in SETTINGS
    )
    return [title, f"{len(outcomes)} episodes", *(f"{share:.0%}" for share in shares)]


def meeting_row(outcomes: Sequence[dict[str, list[int]]], hours: float) -> list[str]:
    """Alarms an hour, with the one-sided 95% limit of a Poisson rate."""
    counts = (sum(len(outcome[name]) for outcome in outcomes) for name in SETTINGS)
    rates = (f"{n / hours:.0f} (under {chi2.ppf(0.95, 2 * n + 2) / 2 / hours:.0f})" for n in counts)
    return ["meetings, alarms an hour", f"{60 * hours:.1f} minutes", *rates]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--step", type=float, help="seconds between estimates")
    options = parser.parse_args()

    acted = episodes(options.data, options.split)
    recordings = {mark.path for mark in read_marks(options.data / "meetings")}
    meetings = [p for p in recordings if (p.stem in TEST_MEETINGS) == (options.split == "test")]
    jobs = [[clip.path for clip in clips] for clips in acted] + [[path] for path in meetings]
    with Workers() as workers:
        running = workers.map(partial(alarms, options.step), jobs)
        outcomes = list(progress(running, "Listening", len(jobs)))

    by_emotion = defaultdict(list)
    for clips, outcome in zip(acted, outcomes, strict=False):
        by_emotion[clips[0].emotion].append(outcome)
    rows = []
    for title, emotions in (("all upset", UPSET), ("all others", NOT_UPSET)):
        present = [name for name in emotions if name in by_emotion]
        rows += [share_row(name, by_emotion[name], CLIPS_AN_EPISODE) for name in present]
        together = [outcome for name in present for outcome in by_emotion[name]]
        rows.append(share_row(title, together, CLIPS_AN_EPISODE))
        rows += [share_row(f"{title}, by clip {clips}", together, clips) for clips in (1, 2)]
    hours = sum(len(read_mono(path)) for path in meetings) / SAMPLE_RATE / 3600
    rows.append(meeting_row(outcomes[len(acted) :], hours))
    write_table(["speech", "amount", *SETTINGS], rows)


if __name__ == "__main__":
    main()
