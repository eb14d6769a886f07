"""How often a transcript reaches the right turn, when only its arrival says which that is.

The sample's three short turns are played in a random order to a Stream. Each turn's words arrive
at a random time from 0.5 s before its end to 3 s after, and for one turn in ten they never do.
"""

import argparse
from pathlib import Path

import numpy as np
import soundfile

from affect_sensing import Analyzer

SAMPLE = Path(__file__).parents[1] / "samples" / "conversation.flac"
RATE, CHUNK = 16_000, 1600
# Each turn's start and end in seconds, and texts of about its length.
TURNS = [
    (0.50, 1.75, ["Good morning, robot!", "What awful weather!", "Thanks a lot!"]),
    (3.05, 4.94, ["Could you please put that box down?", "My dear husband died last week."]),
    (6.24, 6.71, ["No!", "Great!", "Ugh!"]),
]
DELAYS, NEVER = (-0.5, 3.0), 0.1


def scene(count, spacing, *, is_gap, seed):
    """The audio, and each turn's end, text and arrival. ``spacing`` is a gap, or end to end."""
    random, speech = np.random.default_rng(seed), soundfile.read(SAMPLE, dtype="float32")[0]
    parts, said, end, text = [], [], 0.0, ""
    for _ in range(count):
        first, last, texts = TURNS[random.integers(len(TURNS))]
        pause = spacing if is_gap else spacing - (last - first)
        parts += [np.zeros(round(pause * RATE)), speech[round(first * RATE) : round(last * RATE)]]
        end += pause + last - first
        text = str(random.choice([each for each in texts if each != text]))
        said.append((end, text, None if random.random() < NEVER else end + random.uniform(*DELAYS)))
    audio = np.concatenate([*parts, np.zeros(12 * RATE)])
    return (audio + random.normal(0, 3e-4, len(audio))).astype(np.float32), said


def play(analyzer, audio, said):
    """Each turn's end, and its words' valence as last reported."""
    stream, turns = analyzer.stream(RATE, per="turn"), []
    due = sorted((arrival, text) for _, text, arrival in said if arrival is not None)
    for first in range(0, len(audio), CHUNK):
        while due and due[0][0] * RATE <= first + CHUNK / 2:
            turns += stream.add_words(due.pop(0)[1])
        turns += stream.feed(audio[first : first + CHUNK])
    return {turn.end: turn.words_valence.value for turn in turns}


def count_right(analyzer, said, found):
    """A transcript is right if its turn has just the valence that its text has alone."""
    sent = [(end, text) for end, text, arrival in said if arrival is not None]
    right = 0
    for end, text in sent:
        nearest = min(found, key=lambda each, end=end: abs(each - end))
        is_same = abs(found[nearest] - analyzer.analyze_text(text).value) < 1e-6
        right += is_same and abs(nearest - end) < 1
    return right, len(sent)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=300)
    parser.add_argument("--spacing", type=float, default=4.0, help="seconds between turns")
    parser.add_argument("--text-model", default="default")
    options = parser.parse_args()
    analyzer = Analyzer(text_model=options.text_model)
    for is_gap, name in ((True, "of silence between turns"), (False, "from end to end")):
        audio, said = scene(options.turns, options.spacing, is_gap=is_gap, seed=0)
        right, sent = count_right(analyzer, said, play(analyzer, audio, said))
        print(f"{options.spacing:g} s {name}: {right} of {sent} right, {right / sent:.1%}")


if __name__ == "__main__":
    main()
