"""Takes the figures of docs/text-models.md.

Usage: scripts/with-env python benchmarks/words/figures.py DATA [--split dev] [--only emobank]

DATA holds the files of recipes/words.yaml, and under text/ also emobank/emobank.csv,
goemotions/{dev,test}.tsv and brighter/test/. Choose on the dev split, and only report the test
split. The sentences beside this file are model-written and model-labelled.
"""

import argparse
import csv
import os
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median

from affect_sensing import Analyzer
from affect_sensing.audio.files import read_mono
from affect_sensing.conversation.words.model import TextModel, load_text_model
from affect_sensing.conversation.words.model_network import plain
from affect_sensing.evaluation.metrics import agreement, area_under_curve, mean, pearson
from affect_sensing.stream import SAMPLE_RATE
from affect_sensing.training.words.mistakes import with_word_errors
from affect_sensing.training.words.sources import read_emotions, read_texts

HERE = Path(__file__).parent
SAMPLE = HERE.parents[1] / "samples" / "conversation.flac"
# The grouping of GoEmotions' makers.
PLEASANT = {
    *("admiration", "amusement", "approval", "caring", "desire", "excitement", "gratitude"),
    *("joy", "love", "optimism", "pride", "relief"),
}
UNPLEASANT = {
    *("anger", "annoyance", "disappointment", "disapproval", "disgust", "embarrassment", "fear"),
    *("grief", "nervousness", "remorse", "sadness"),
}
LANGUAGES = ("chn", "deu", "esp", "ptbr", "rus")
LINES_A_LANGUAGE = 200
TWENTY_WORDS = (
    "I was hoping that we could go to the old harbour after lunch, if it is dry out all day."
)
COST_ROUNDS = 9

Figures = Iterator[tuple[str, float]]


@dataclass(frozen=True)
class Setting:
    model: TextModel
    text: Path
    split: str


def read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def emobank(setting: Setting) -> Figures:
    rows = read_rows(setting.text / "emobank" / "emobank.csv")
    rows = [row for row in rows if row["split"] == setting.split]
    said = [(row, setting.model.valence(plain(row["text"]))) for row in rows]
    said = [(row, each) for row, each in said if each.confidence]
    rated = [(float(row["V"]) - 3) / 2 for row, _ in said]
    scores = agreement([each.value for _, each in said], rated)
    yield "share with a value", len(said) / len(rows)
    yield from ((name, scores[name]) for name in ("r", "ccc", "hit_rate"))
    yield "confidence", mean([each.confidence for _, each in said])
    texts, random = [plain(row["text"]) for row, _ in said], Random(0)
    words = " ".join(texts).split()
    damaged = [setting.model.valence(with_word_errors(text, 0.1, words, random)) for text in texts]
    yield "r lost to word errors", scores["r"] - pearson([each.value for each in damaged], rated)


def goemotions(setting: Setting) -> Figures:
    """Comments whose emotions all lie in one group."""
    path = setting.text / "goemotions" / f"{setting.split}.tsv"
    comments = list(read_emotions(path, "goemotions"))
    groups = (
        [setting.model.valence(plain(text)) for text, names in comments if group.issuperset(names)]
        for group in (PLEASANT, UNPLEASANT)
    )
    yield "AUC", area_under_curve(*([e.value for e in each if e.confidence] for each in groups))


def requests(setting: Setting) -> Figures:
    said = list(map(setting.model.valence, (HERE / "requests.txt").read_text().splitlines()))
    yield "within 0.2 of zero", mean([abs(each.value) <= 0.2 for each in said])
    yield "confidence over 0.3", mean([each.confidence > 0.3 for each in said])


def negations(setting: Setting) -> Figures:
    rows = read_rows(HERE / "negations.csv")
    signs = [setting.model.valence(row["text"]).value * int(row["valence"]) for row in rows]
    yield "right sign", mean([sign > 0 for sign in signs])


def languages(setting: Setting) -> Figures:
    """BRIGHTER has no dev split, so its training split stands in."""
    folder = setting.text / "brighter" / ("test" if setting.split == "test" else "train")
    shares = []
    for name in LANGUAGES:
        texts = Random(0).sample(read_texts(folder / f"{name}.csv"), LINES_A_LANGUAGE)
        shares.append(mean([setting.model.valence(text).confidence > 0.3 for text in texts]))
        yield f"{name} over 0.3", shares[-1]
    yield "BRIGHTER over 0.3", mean(shares)
    unseen = [setting.model.valence(row["text"]) for row in read_rows(HERE / "languages.csv")]
    yield "unseen over 0.3", mean([each.confidence > 0.3 for each in unseen])


def cpu(setting: Setting) -> Figures:
    """In turn, as a shared machine's speed drifts."""
    analyzer, speech = Analyzer(), read_mono(SAMPLE)[8 * SAMPLE_RATE : 14 * SAMPLE_RATE]
    jobs = {
        "ms for 20 words": (lambda: [setting.model.valence(TWENTY_WORDS) for _ in range(4)], 4),
        "ms for 3 s of speech": (lambda: analyzer.analyze_array(speech, SAMPLE_RATE), 2),
    }
    costs = defaultdict(list)
    for name, (job, count) in list(jobs.items()) * COST_ROUNDS:
        began = time.process_time()
        job()
        costs[name].append(1000 * (time.process_time() - began) / count)
    yield from ((name, median(each)) for name, each in costs.items())


def resident_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def main() -> None:
    tests = {
        each.__name__: each for each in (emobank, goemotions, requests, negations, languages, cpu)
    }
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--text-model", default="default")
    parser.add_argument("--only", nargs="+", choices=tests, default=tests)
    arguments = parser.parse_args()

    def show(name: str, figure: float) -> None:
        print(f"{name}: {figure:.3f}", flush=True)

    voice = Analyzer()  # Memory is counted on top of a voice model's.
    voice.analyze_array(read_mono(SAMPLE)[: 3 * SAMPLE_RATE], SAMPLE_RATE)
    before = resident_mb()
    model = load_text_model(arguments.text_model)
    model.valence(" ".join([TWENTY_WORDS] * 10))
    show("memory, MB added", resident_mb() - before)
    for name in arguments.only:
        for measure, figure in tests[name](
            Setting(model, arguments.data / "text", arguments.split)
        ):
            show(f"{name}, {measure}", figure)


if __name__ == "__main__":
    main()
